"""Which columns play which role: by the user's word, by name, and then by the look of their values."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import partial

from atena_parsers.errors import AtenaError
from atena_parsers.logs import looks
from atena_parsers.logs.aliases import ROLES, SIDE_WORDS, is_alias, key
from atena_parsers.logs.endpoints import SERVICES
from atena_parsers.logs.fields import Field, quoted
from atena_parsers.logs.protocols import is_protocol
from atena_parsers.logs.records import unnamed
from atena_parsers.schema import ALIASES, ATTRIBUTES

Roles = dict[str, list[Field]]  # best first; a later field fills the rows that the earlier leave empty
_Test = Callable[[str], bool]

SETTABLE = (*ATTRIBUTES, "event", "name", "transport", "outcome", "action")
_ENDS = {f"{side}_{thing}": (side, thing) for thing in ("ip", "port", "mac") for side in ("src", "dst")}
_TRANSLATED = {"nat", "translated", "xlate", "post", "trans", "tran", "next", "gateway", "mask", "net"}


def _is_port(text: str) -> bool:
    return looks.is_number(text) or text in SERVICES


_END_LOOKS: dict[str, _Test] = {"ip": looks.is_host, "port": looks.is_port, "mac": looks.is_mac}
_LOOKS: dict[str, _Test] = {
    **{role: _END_LOOKS[thing] for role, (_, thing) in _ENDS.items()},
    **dict.fromkeys(("number", "stream", "length"), looks.matches(r"\d[\d.,\s]*(e[-+]?\d+| ?[KMG])?")),
    **dict.fromkeys(("protocol", "transport"), is_protocol),
    **dict.fromkeys(("src_port", "dst_port"), _is_port),
    "time": looks.matches(r".*\d.*"),
    "name": looks.is_host,
    "flags": looks.matches(r"[.UAPRSFCE]+|0x[0-9a-f]+|((SYN|ACK|FIN|RST|PSH|URG)\W*)+"),
    "state": looks.matches(r"S[0-3FH]|REJ|RST[OR]|RSTOS0|RSTRH|SHR|OTH"),
    "http_method": looks.matches(r"GET|POST|HEAD|PUT|DELETE|OPTIONS|CONNECT|PATCH"),
    "http_status": looks.matches(r"[1-5]\d\d(\.0)?"),
    "command": looks.matches(r"[a-z]{3,4}"),
    "cipher": looks.matches(r"(TLS|SSL)\w+"),
    "direction": looks.matches(r"to_(client|server)"),
    "action": looks.matches(r"[a-z_ -]+"),
}


def choose_roles(fields: list[Field], chosen: Mapping[str, str]) -> Roles:
    given = _given(fields, chosen)
    taken = {field for role in given if role in ATTRIBUTES for field in given[role]}
    free = [field for field in fields if field not in taken]
    roles = {role: _needed(_named(role, free if role in ATTRIBUTES else fields)) for role in ROLES} | given
    roles["application"] = list(_named("application", fields))  # each may hold no protocol's name
    if "protocol" in given:
        roles["application"] = []
    if not roles["http_method"] and "name" not in given:
        # Elsewhere these name the device that wrote the log, or a Windows domain.
        roles["name"] = [
            field for field in roles["name"] if key(field.name) not in ("host", "hostname", "domain")
        ]
    if any(key(field.name) == "udpstream" for field in fields) and "stream" not in given:
        roles["stream"] = []  # tshark numbers TCP and UDP apart, so the two would collide
    _guess(roles, free, set(given))
    return {role: found for role, found in roles.items() if found}


def is_network(roles: Roles) -> bool:
    """Names alone do not tell: letters have addresses, and ships have ports."""
    seen = {role for role in _ENDS.keys() & roles.keys() if roles[role][0].looks(_LOOKS[role])}
    has_pair = any({f"src_{thing}", f"dst_{thing}"} <= seen for thing in _END_LOOKS)
    has_service = "dst_port" in seen and bool({"src_ip", "dst_ip", "protocol"} & roles.keys())
    return has_pair or has_service or {"src_ip", "dst_ip", "protocol"} <= roles.keys()


def is_by_position(roles: Roles) -> bool:
    """Whether only their order tells the source from the destination."""
    names = [field.name for field in roles.get("src_ip", ())]
    return bool(names) and not (
        is_alias(names[0]) or _names_end(names[0], "src", "ip") or any(_named("src_ip", roles["src_ip"]))
    )


def _given(fields: list[Field], chosen: Mapping[str, str]) -> Roles:
    by_name = {key(field.name): field for field in reversed(fields)} | {field.name: field for field in fields}
    given = {}
    for typed, name in chosen.items():
        role = ALIASES.get(typed.lower(), typed.lower())
        if role not in SETTABLE:
            raise AtenaError(f"--map: no attribute named {quoted(typed)}; choose from {', '.join(SETTABLE)}")
        field = by_name.get(name) or by_name.get(key(name))
        if name and field is None:
            names = [field.name for field in fields]
            hints = ", ".join(map(quoted, get_close_matches(name, names) or names[:20]))
            raise AtenaError(f"--map {role}: no column named {quoted(name)}; there is {hints}")
        given[role] = [field] if name and field else []
    return given


def _named(role: str, fields: list[Field]) -> Iterator[Field]:
    """The fields that have one of the role's names, best first."""
    aliases = ROLES[role]
    ranked = []
    for field in fields:
        # An end may be nested under any key: flow.tuple.src_ip.
        parts = field.name.split(".")[-8:] if role in _ENDS else []
        for depth, name in enumerate([field.name, *(".".join(parts[at:]) for at in range(1, len(parts)))]):
            rank, is_trusted = aliases.get(key(name), (None, False))
            if rank is not None and (is_trusted or (not depth and field.looks(_LOOKS[role]))):
                is_mac = role.endswith("_ip") and field.looks(looks.is_mac, 1)  # Wireshark's Source Address
                ranked.append((is_mac, depth, rank, field.name, field))
                break
    ranked.sort(key=lambda entry: entry[:4])
    # Ends further down are those of something else: a tunnel, a quoted packet, the flow of an alert.
    return (field for _, depth, *_, field in ranked if depth <= ranked[0][1])


def _needed(candidates: Iterator[Field]) -> list[Field]:
    """The first candidate, and each later one that fills more rows."""
    fields = list(candidates)
    if len(fields) < 2:
        return fields
    needed, filled = [], None
    for field in fields:
        if field.is_filled.any() if filled is None else (field.is_filled & ~filled).any():
            needed.append(field)
            filled = field.is_filled if filled is None else filled | field.is_filled
            if filled.all():
                break
    return needed or fields[:1]


def _guess(roles: Roles, fields: list[Field], settled: set[str]) -> None:
    """Fill the roles that no alias named."""

    def unused(test: _Test, share: float = 0.9) -> list[Field]:
        used = {field for role in (*ATTRIBUTES, "application") for field in roles[role]}
        return [field for field in fields if field not in used and field.sample and field.looks(test, share)]

    def offer(role: str, candidates: Callable[[], list[Field]]) -> None:
        if not roles[role] and role not in settled:
            roles[role] = candidates()[:1]

    def sided(side: str, thing: str) -> list[Field]:
        named = [field for field in fields if _names_end(field.name, side, thing)]
        test = looks.is_endpoint if thing == "ip" else _END_LOOKS[thing]
        return [field for field in unused(test) if field in named] if named else []

    for role, end in _ENDS.items():
        offer(role, partial(sided, *end))
    by_key = {key(field.name): field for field in fields}
    if roles["protocol"] and {"source", "destination"} <= by_key.keys():  # Wireshark, with short host names
        offer("src_ip", lambda: [by_key["source"]])
        offer("dst_ip", lambda: [by_key["destination"]])
    is_unnamed = bool(fields) and fields[0].name == unnamed(0)
    if not roles["src_ip"] and not roles["dst_ip"] and len(ends := unused(looks.is_endpoint)) > 1:
        ports = _ports_beside(ends, unused(looks.is_port), fields)
        if is_unnamed or ports or unused(_is_protocol_name):
            for role, found in zip(_ENDS, [*ends[:2], *ports], strict=False):
                offer(role, [found].copy)
    if roles["src_ip"] and len(bare := [field for field in fields if key(field.name) == "port"]) == 2:
        offer("src_port", lambda: bare[:1])
        offer("dst_port", lambda: bare[1:])
    if is_network({role: found for role, found in roles.items() if found}):
        offer("time", lambda: unused(looks.is_time) or unused(looks.matches(r"1\d{9}(\d{3}|\.\d+)?")))
        offer("protocol", lambda: unused(_is_protocol_name))


def _is_protocol_name(text: str) -> bool:
    return not looks.is_number(text) and is_protocol(text)


def _names_end(name: str, side: str, thing: str) -> bool:
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    return bool(words & SIDE_WORDS[side]) and not words & _TRANSLATED and (thing != "port" or "port" in words)


def _ports_beside(ends: list[Field], ports: list[Field], fields: list[Field]) -> list[Field]:
    """Two columns of numbers that follow one address each, or follow both and hold a client's port."""
    source, destination = (fields.index(end) for end in ends[:2])
    places = (source + 1, destination + 1) if destination > source + 1 else (destination + 1, destination + 2)
    found = [fields[place] for place in places if place < len(fields) and fields[place] in ports]
    has_high_port = any(
        float(text) >= 1024 * 16 for field in found for text in field.sample if looks.is_port(text)
    )
    return found if len(found) == 2 and (has_high_port or destination > source + 1) else []
