"""The kinds of incident that a scenario can hold."""

from atena_models.scenarios.incidents import exploits, floods, scans, sweeps
from atena_models.scenarios.incidents.plot import IncidentKind

_ANY = 2_000_000
_HOST_FOUND = "some address answered"
_SERVICE_FELL = "the target stopped serving"
_NEVER_SHOWN = "never shown: the target does not answer such packets"

CATALOGUE = {
    "port_scan": IncidentKind("Port scan", "an open port answered", scans.port_scan, range(30, 400_000)),
    "os_fingerprinting": IncidentKind(
        "OS fingerprinting", "the target answered the probes", scans.os_fingerprinting, range(30, 400)
    ),
    "ping_sweep": IncidentKind("Ping sweep", _HOST_FOUND, sweeps.ping_sweep, range(30, 150_000)),
    "arp_sweep": IncidentKind("ARP sweep", _HOST_FOUND, sweeps.arp_sweep, range(40, 10_000)),
    "tcp_sweep": IncidentKind("TCP sweep", _HOST_FOUND, sweeps.tcp_sweep, range(30, 150_000)),
    "syn_flood": IncidentKind("SYN flood", _SERVICE_FELL, floods.syn_flood, range(150, _ANY)),
    "udp_flood": IncidentKind("UDP flood", _NEVER_SHOWN, floods.udp_flood, range(200, _ANY)),
    "icmp_flood": IncidentKind("ICMP flood", _SERVICE_FELL, floods.icmp_flood, range(200, _ANY)),
    "http_flood": IncidentKind("HTTP flood", _SERVICE_FELL, floods.http_flood, range(300, _ANY)),
    "slow_http": IncidentKind("Slow HTTP", _SERVICE_FELL, floods.slow_http, range(200, 20_000), 20),
    "reflection": IncidentKind("Reflection flood", _NEVER_SHOWN, floods.reflection, range(100, _ANY)),
    "exploit": IncidentKind(
        "Exploit with call-back", "a shell followed", exploits.exploit, range(30, 900), 10
    ),
}
KINDS = tuple(CATALOGUE)
