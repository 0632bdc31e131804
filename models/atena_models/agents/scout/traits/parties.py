"""What sort of hosts and services each talk is between, and whom else they talk to."""

import ipaddress

import numpy as np

from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits.scales import Named, Numbers, scaled
from atena_models.engine.grouping import paired, partners
from atena_parsers import events
from atena_parsers.addresses import GROUP_ADDRESS_PATTERN, within
from atena_parsers.column import joined
from atena_parsers.conversations import FIRST_UNPRIVILEGED_PORT

_PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "fc00::/7", "fe80::/10")


def services(talks: Talks) -> Named:
    transport, port = talks.keys["transport"], talks.keys["service_port"].numbers()
    for outcome in (events.ACCEPTED, events.REFUSED, events.UNANSWERED):
        yield outcome, talks.keys["outcome"].holds(outcome)
    yield "tcp", transport.holds(events.TCP)
    yield "udp", transport.holds(events.UDP)
    yield "icmp", transport.holds(events.ICMP, events.ICMPV6)
    yield "arp", transport.holds(events.ARP)
    yield "low_port", (port > 0) & (port < FIRST_UNPRIVILEGED_PORT)
    yield "high_port", port >= FIRST_UNPRIVILEGED_PORT
    client_port = sum(end.numbers() for end in talks.table.ends_at("port", talks.first)) - port
    yield "from_low_port", (port > 0) & (client_port < FIRST_UNPRIVILEGED_PORT)


def addresses(talks: Talks) -> Named:
    both = joined(talks.keys["client"], talks.keys["server"]).compacted()
    (client, server), keys = np.split(both.codes, 2), both.dictionary.address_keys
    private = np.any([within(keys, ipaddress.ip_network(network)) for network in _PRIVATE], axis=0)
    everyone = both.dictionary.matches(GROUP_ADDRESS_PATTERN)
    yield "private_client", private.take(client)
    yield "private_server", private.take(server)
    yield "to_everyone", everyone.take(server)
    yield "to_itself", client == server
    # A second gateway for one client is what a successful ARP spoof leaves behind.
    user, gateway = (
        talks.keys["client"],
        talks.keys["server_mac"].null_unless(~(private | everyone).take(server)),
    )
    yield "client_gateways", scaled(partners(user, gateway).take(user.codes) - 1, 2)
    yield "gateway_clients", scaled(partners(gateway, user).take(gateway.codes), 30)


def neighbourhood(talks: Talks) -> Named:
    client, server, port, domain = (talks.keys[k] for k in ("client", "server", "service_port", "domain"))
    fan_in, fan_out = partners(server, client), partners(client, server)
    yield "server_fan_in", scaled(fan_in.take(server.codes) - 1, 200)
    yield "client_fan_out", scaled(fan_out.take(client.codes) - 1, 1000)
    yield "server_fan_out", scaled(fan_out.take(server.codes), 200)
    yield "server_ports", scaled(partners(server, port).take(server.codes) - 1, 200)
    yield "port_clients", scaled(partners(port, client).take(port.codes) - 1, 50)
    yield "port_servers", scaled(partners(port, server).take(port.codes) - 1, 200)
    for side, host in (("client", client), ("server", server)):
        yield f"{side}_macs", scaled(partners(host, talks.keys[f"{side}_mac"]).take(host.codes) - 1, 3)
    yield "domain_clients", scaled(partners(domain, client).take(domain.codes) - 1, 50)


def call_backs(talks: Talks, start: Numbers) -> Named:
    """A connection that goes the other way from an earlier one between the same two hosts."""
    client, server = talks.keys["client"], talks.keys["server"]
    pairs, count = paired(joined(client, server), joined(server, client))
    own, reverse = np.split(pairs, 2)
    connects = talks.keys["transport"].holds(events.TCP) & talks.keys["outcome"].holds(events.ACCEPTED)
    earliest = np.full(count, np.inf)
    np.minimum.at(earliest, own[connects], start[connects])
    yield "calls_back", connects & (client.codes != server.codes) & (earliest.take(reverse) <= start)
