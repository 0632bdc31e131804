"""The kinds of incident that a scenario can hold."""

from atena_models.scenarios.incidents import (
    exploits,
    floods,
    forgery,
    guessing,
    impersonation,
    implants,
    scans,
    sweeps,
    tunnels,
    web,
)
from atena_models.scenarios.incidents.plot import IncidentKind

_ANY = 2_000_000
_HOST_FOUND = "some address answered"
_SERVICE_FELL = "the target stopped serving"
_LOGGED_IN = "a login was accepted"
_CARRIED = "the other end answered"
_NEVER_SHOWN = "never shown: the target does not answer such packets"

CATALOGUE = {
    "port_scan": IncidentKind("Port scan", "an open port answered", scans.port_scan, range(30, 400_000)),
    "os_fingerprinting": IncidentKind(
        "OS fingerprinting", "the target answered the probes", scans.os_fingerprinting, range(30, 400)
    ),
    "ping_sweep": IncidentKind("Ping sweep", _HOST_FOUND, sweeps.ping_sweep, range(30, 150_000)),
    "arp_sweep": IncidentKind("ARP sweep", _HOST_FOUND, sweeps.arp_sweep, range(40, 10_000)),
    "tcp_sweep": IncidentKind("TCP sweep", _HOST_FOUND, sweeps.tcp_sweep, range(30, 150_000)),
    "udp_sweep": IncidentKind("UDP sweep", _HOST_FOUND, sweeps.udp_sweep, range(30, 100_000)),
    "syn_flood": IncidentKind("SYN flood", _SERVICE_FELL, floods.syn_flood, range(150, _ANY)),
    "ack_flood": IncidentKind("ACK or RST flood", _NEVER_SHOWN, floods.ack_flood, range(150, _ANY)),
    "udp_flood": IncidentKind("UDP flood", _NEVER_SHOWN, floods.udp_flood, range(200, _ANY)),
    "icmp_flood": IncidentKind("ICMP flood", _SERVICE_FELL, floods.icmp_flood, range(200, _ANY)),
    "http_flood": IncidentKind("HTTP flood", _SERVICE_FELL, floods.http_flood, range(600, _ANY)),
    "slow_http": IncidentKind("Slow HTTP", _SERVICE_FELL, floods.slow_http, range(200, 20_000), 20),
    "reflection": IncidentKind("Reflection flood", _NEVER_SHOWN, floods.reflection, range(100, _ANY)),
    "malformed_packets": IncidentKind(
        "Malformed packets", _NEVER_SHOWN, forgery.malformed_packets, range(15, 5000)
    ),
    "exploit": IncidentKind(
        "Exploit with call-back", "a shell followed", exploits.exploit, range(30, 900), 10
    ),
    "password_guessing": IncidentKind(
        "Password guessing", _LOGGED_IN, guessing.password_guessing, range(80, 200_000)
    ),
    "password_spraying": IncidentKind(
        "Password spraying", _LOGGED_IN, guessing.password_spraying, range(100, 30_000)
    ),
    "arp_spoofing": IncidentKind(
        "ARP spoofing",
        "the target's traffic went through the attacker",
        impersonation.arp_spoofing,
        range(15, 6000),
        10,
    ),
    "dhcp_starvation": IncidentKind(
        "DHCP starvation",
        "the server stopped offering addresses",
        impersonation.dhcp_starvation,
        range(40, 50_000),
    ),
    "rogue_dhcp": IncidentKind(
        "Rogue DHCP server", "a client took the rogue lease", impersonation.rogue_dhcp, range(20, 300), 10
    ),
    "name_poisoning": IncidentKind(
        "Name poisoning",
        "a victim tried to log in to the attacker",
        impersonation.name_poisoning,
        range(20, 1500),
        10,
    ),
    "dns_spoofing": IncidentKind(
        "DNS spoofing", "the victim went to the attacker's server", forgery.dns_spoofing, range(15, 600), 10
    ),
    "session_hijacking": IncidentKind(
        "Session hijacking",
        "the server answered the forged data",
        forgery.session_hijacking,
        range(15, 600),
        30,
    ),
    "dns_tunnel": IncidentKind("DNS tunnel", _CARRIED, tunnels.dns_tunnel, range(30, 200_000)),
    "icmp_tunnel": IncidentKind("ICMP tunnel", _CARRIED, tunnels.icmp_tunnel, range(30, 100_000)),
    "generated_domains": IncidentKind(
        "Generated domains",
        "a name resolved and its server was contacted",
        tunnels.generated_domains,
        range(30, 10_000),
    ),
    "dns_enumeration": IncidentKind(
        "DNS enumeration", "a guessed name exists", tunnels.dns_enumeration, range(60, 100_000)
    ),
    "beaconing": IncidentKind("Beaconing", _CARRIED, implants.beaconing, range(30, 8000), 60),
    "exfiltration": IncidentKind(
        "Exfiltration", "the data was sent", implants.exfiltration, range(100, _ANY)
    ),
    "spam": IncidentKind("Spam run", "a mail server accepted a message", implants.spam, range(150, 50_000)),
    "lateral_movement": IncidentKind(
        "Lateral movement",
        "a peer gave administrator access",
        implants.lateral_movement,
        range(100, 8000),
        10,
    ),
    "injection": IncidentKind(
        "Web injection", "the server accepted the probes and returned data", web.injection, range(60, 50_000)
    ),
    "directory_guessing": IncidentKind(
        "Directory guessing", "a guessed path exists", web.directory_guessing, range(80, 200_000)
    ),
    "redirect_chain": IncidentKind(
        "Redirect chain", "a program was downloaded", web.redirect_chain, range(80, 1500), 20
    ),
}
KINDS = tuple(CATALOGUE)
