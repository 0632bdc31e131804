"""The words of an answer. They are the same in every drill, so the form gives nothing away."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from atena_models.scenarios import CATALOGUE
from atena_models.scenarios.truth import FAILED, SUCCEEDED, UNKNOWN
from atena_parsers.errors import AtenaError

NONE, OTHER = "none", "other"
TITLES = {name: kind.title for name, kind in CATALOGUE.items()} | {
    OTHER: "Another kind of attack",
    NONE: "No incident",
}
OUTCOME_TITLES = {SUCCEEDED: "It succeeded", FAILED: "It failed", UNKNOWN: "The data does not show"}

_SWEEP, _FLOOD = ("port probes", "sweep"), ("flood", "service fails")
# Each family's kinds, each with the events that it can have. Alphabetical, to hint at no order.
FAMILIES: dict[str, dict[str, tuple[str, ...]]] = {
    "Scan or sweep": {
        "port_scan": ("ping", "scan", "service probes"),
        "os_fingerprinting": ("fingerprinting probes", "scan"),
        "ping_sweep": _SWEEP,
        "arp_sweep": _SWEEP,
        "tcp_sweep": ("service probes", "sweep"),
        "udp_sweep": ("sweep",),
        "dns_enumeration": ("guessing names",),
    },
    "Denial of service": {
        "syn_flood": _FLOOD,
        "ack_flood": ("flood",),
        "udp_flood": ("flood",),
        "icmp_flood": _FLOOD,
        "http_flood": _FLOOD,
        "slow_http": ("connections held open", "service fails"),
        "reflection": ("flood",),
        "malformed_packets": ("flood",),
        "dhcp_starvation": ("lease requests", "pool exhausted"),
    },
    "Break-in": {
        "exploit": ("bind shell", "call-back", "download", "exploit", "scan", "upload"),
        "password_guessing": ("guessing", "login"),
        "password_spraying": ("guessing", "login"),
        "lateral_movement": ("discovery", "program copied", "remote logins", "service started"),
    },
    "Web attack": {
        "injection": ("data returned", "probing"),
        "directory_guessing": ("guessing paths", "pages fetched"),
        "redirect_chain": ("check-ins", "download", "landing page", "redirects"),
    },
    "Impersonation": {
        "arp_spoofing": ("interception", "look-up", "poisoning"),
        "rogue_dhcp": ("forged name answers", "lease taken", "rogue offer"),
        "name_poisoning": ("credentials captured", "forged answers"),
        "dns_spoofing": ("forged name answers", "landing page"),
        "session_hijacking": ("forged segments",),
    },
    "Infected machine": {
        "beaconing": ("check-ins",),
        "dns_tunnel": ("tunnel",),
        "icmp_tunnel": ("tunnel",),
        "generated_domains": ("controller found", "failed look-ups"),
        "exfiltration": ("collection", "upload"),
        "spam": ("mailing",),
    },
}
FAMILY_OF = {kind: family for family, kinds in FAMILIES.items() for kind in kinds}
EVENTS_OF = {kind: events for kinds in FAMILIES.values() for kind, events in kinds.items()}

EVENTS = {
    "bind shell": "the attacker connects to a shell on the victim",
    "call-back": "the victim connects back to the attacker",
    "check-ins": "the victim reports to its controller",
    "collection": "data is gathered from machines on the site",
    "connections held open": "requests are begun and never finished",
    "controller found": "a name resolves and its server is contacted",
    "credentials captured": "a victim logs in to the attacker",
    "data returned": "the server gives up data",
    "discovery": "peers are probed for services",
    "download": "the victim fetches a program",
    "exploit": "a service is sent a malicious request",
    "failed look-ups": "made-up names are looked up",
    "fingerprinting probes": "odd packets test the victim's stack",
    "flood": "packets or requests pour in",
    "forged answers": "the attacker answers local name queries",
    "forged name answers": "the attacker answers DNS queries",
    "forged segments": "the attacker writes into someone else's connection",
    "guessing": "logins are tried",
    "guessing names": "a word list is tried against a zone",
    "guessing paths": "a word list is tried against a web server",
    "interception": "traffic passes through the attacker",
    "landing page": "the victim reaches the hostile page",
    "lease requests": "many addresses are asked for",
    "lease taken": "a client accepts the rogue offer",
    "login": "a login is accepted",
    "look-up": "the attacker asks for the victims' MACs",
    "mailing": "mail goes to many servers",
    "pages fetched": "the paths that exist are read",
    "ping": "the attacker checks that the victim is up",
    "poisoning": "forged ARP packets are sent",
    "pool exhausted": "the server stops offering addresses",
    "port probes": "ports are tried on the hosts that answered",
    "probing": "hostile parameters are tried",
    "program copied": "a program is written to a peer",
    "redirects": "the browser is sent from site to site",
    "remote logins": "the attacker logs in to peers",
    "rogue offer": "a second DHCP server makes an offer",
    "scan": "a host's ports are tried",
    "service fails": "the victim stops serving",
    "service probes": "open ports are asked what they run",
    "service started": "a program is run on a peer",
    "sweep": "a range of addresses is tried",
    "tunnel": "data travels inside another protocol",
    "upload": "data or a program is pushed",
}

_OTHER_NAMES = {
    "no_attack": NONE,
    "benign": NONE,
    "arp_poisoning": "arp_spoofing",
    "arp_scan": "arp_sweep",
    "amplification": "reflection",
    "brute_force": "password_guessing",
    "c2": "beaconing",
    "dga": "generated_domains",
    "drive_by": "redirect_chain",
    "llmnr_poisoning": "name_poisoning",
    "slowloris": "slow_http",
    "smurf": "reflection",
    "sql_injection": "injection",
    "web_dos": "http_flood",
}


def roles(kind: str | None) -> tuple[str, str]:
    """Who counts as the attacker and as the victims, for the kind that the trainee has in mind."""
    if FAMILY_OF.get(kind or "") == "Infected machine":
        return "the far end; if none shows, the infected machine", "the infected machine"
    if kind == "arp_spoofing":
        return "a MAC or an address", "the hosts and the gateway that were lied about"
    if kind in ("dns_spoofing", "session_hijacking"):
        return "the MAC that sent the forgeries", "the hosts that were deceived"
    if kind == "redirect_chain":
        return "the hostile servers", "the machine that browsed"
    is_range = kind == "rogue_dhcp" or (kind or "").endswith("sweep")
    return "addresses or MACs, or: forged", "the subnet or range" if is_range else "addresses, or a subnet"


def kind_named(text: str) -> str:
    titled = {title: name for name, title in TITLES.items()}
    return _named(text, "kind", TITLES, titled | _OTHER_NAMES)


def event_named(text: str) -> str:
    return _named(text, "event", EVENTS, {})


def outcome_named(text: str) -> str:
    return _named(text, "outcome", OUTCOME_TITLES, {"success": SUCCEEDED, "failure": FAILED})


def _named(text: str, noun: str, names: Collection[str], others: Mapping[str, str]) -> str:
    known = {_bare(name): name for name in names} | {_bare(other): name for other, name in others.items()}
    if name := known.get(_bare(text)):
        return name
    close = get_close_matches(_bare(text), known, n=1, cutoff=0.75)
    hint = f"did you mean {known[close[0]]}?" if close else f"choose from {', '.join(names)}"
    raise AtenaError(f"no {noun} named {text!r}; {hint}")


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
