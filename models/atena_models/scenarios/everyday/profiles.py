"""What each sort of network does all day."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from atena_models.scenarios.everyday import chatter, machines, realtime, services, web
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.record import Budget

Activity = Callable[[Site, Budget], None]


@dataclass(frozen=True, eq=False)
class Profile:
    clients: tuple[int, int]
    servers: tuple[int, int]
    bulk: Mapping[Activity, float]  # drawn by weight until the site has its packets
    chatter: Mapping[Activity, float]  # each happens with its chance, and is small


_SHELLS = services.logins_to("ssh", "ssh", "ssh", "ftp", "ftp", "telnet", "rdp")
_MAIL = services.logins_to("smtp", "smtp", "pop", "imap")
_FILES = services.logins_to("smb")
_PORTALS = services.logins_to("http basic", "http form")
_DATABASES = services.logins_to("mysql", "postgres", "ldap")

_PERSONAL: dict[Activity, float] = {
    web.browsing: 14,
    web.streaming: 1.2,
    web.download: 1,
    web.upload: 0.8,
    realtime.call: 2.5,
    realtime.messenger: 1,
    realtime.vpn: 0.4,
    machines.speed_test: 0.4,
}
_DEVICE: dict[Activity, float] = {
    web.app_polling: 0.5,
    web.push_channel: 0.6,
    web.dead_server: 0.3,
    web.blocked_ipv6: 0.12,
    realtime.messenger: 0.25,
    chatter.arp_refresh: 0.8,
    chatter.multicast_dns: 0.4,
    chatter.ssdp: 0.35,
    chatter.neighbour_discovery: 0.35,
    chatter.time_sync: 0.3,
    chatter.stray_lookups: 0.45,
    chatter.reverse_lookups: 0.2,
    chatter.lookups: 0.3,
    chatter.stuck_lookup: 0.12,
    web.advert_redirects: 0.2,
    services.ping: 0.15,
    services.traceroute: 0.05,
    machines.loopback: 0.05,
}
_LINK: dict[Activity, float] = {
    chatter.arp_refresh: 0.9,
    chatter.arp_for_the_absent: 0.45,
    chatter.gratuitous_arp: 0.2,
    chatter.second_addresses: 0.15,
    chatter.dhcp: 0.25,
    chatter.local_names: 0.3,
    chatter.group_membership: 0.35,
    chatter.spanning_tree: 0.2,
    chatter.device_broadcasts: 0.3,
    machines.device_search: 0.15,
    machines.telemetry: 0.12,
}
_UPKEEP: dict[Activity, float] = {
    services.monitoring: 0.5,
    services.syslog: 0.25,
    machines.large_datagrams: 0.15,
    services.mail_polling: 0.15,
    chatter.time_sync: 0.5,
    chatter.reputation_lookups: 0.15,
    chatter.reverse_lookups: 0.3,
    web.dead_server: 0.35,
    _SHELLS: 0.4,
    _MAIL: 0.25,
    _PORTALS: 0.25,
}

ONE_DEVICE = Profile((1, 1), (1, 1), _PERSONAL, _DEVICE)
HOME = Profile(
    (2, 14),
    (1, 2),
    _PERSONAL | {realtime.game: 0.6, realtime.file_sharing: 1.2, realtime.camera: 0.3},
    _DEVICE | _LINK,
)
OFFICE = Profile(
    (5, 120),
    (2, 10),
    _PERSONAL
    | {_FILES: 3, _SHELLS: 1, _MAIL: 1, _DATABASES: 0.7, services.domain_logons: 2, services.backup: 1}
    | {services.dns_server: 1, services.web_server: 1, services.software_rollout: 0.4, realtime.camera: 0.2},
    _DEVICE | _LINK | _UPKEEP | {services.domain_logons: 0.4},
)
SERVER_FARM = Profile(
    (2, 30),
    (2, 25),
    {services.web_server: 10, services.dns_server: 3, services.api_client: 2, services.backup: 1.5}
    | {machines.unpooled_clients: 3, services.monitoring: 1}
    | {_DATABASES: 3, _MAIL: 1.5, _SHELLS: 1.2, web.download: 0.5, realtime.vpn: 0.5},
    _UPKEEP
    | {services.crawler: 0.3, chatter.arp_refresh: 0.6, chatter.gratuitous_arp: 0.2, web.app_polling: 0.3},
)
PLANT = Profile(
    (1, 6),
    (1, 4),
    {machines.device_polling: 5, machines.telemetry: 3, services.monitoring: 2, machines.unpooled_clients: 1}
    | {machines.large_datagrams: 1, realtime.camera: 0.5, services.ping: 1, services.traceroute: 0.5},
    _LINK | _UPKEEP,
)
PROFILES = {ONE_DEVICE: 3.0, HOME: 3.0, OFFICE: 3.0, SERVER_FARM: 1.8, PLANT: 0.9}

# Anything may be all that a short capture holds.
EXCERPTS = tuple(
    dict.fromkeys(activity for profile in PROFILES for activity in (*profile.bulk, *profile.chatter))
)
