"""Which columns play which role: by the user's word, by name, and then by the look of their values."""

from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches

from atena_parsers.errors import AtenaError
from atena_parsers.logs.fields import Field, Roles
from atena_parsers.logs.mapping.aliases import ENDS, ROLES, is_alias, key
from atena_parsers.logs.mapping.guesses import Guesses, names_end
from atena_parsers.logs.records import quoted
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.connection_states import is_state
from atena_parsers.logs.values.ports import SERVICES
from atena_parsers.logs.values.protocols import is_protocol
from atena_parsers.schema import ALIASES, ATTRIBUTES

SETTABLE = (*ATTRIBUTES, "event", "name", "transport", "outcome", "action")


def _is_port(text: str) -> bool:
    return patterns.is_number(text) or text.lower() in SERVICES


# What the values of a role look like, for the names that are not trusted alone.
_TESTS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("src_ip", "dst_ip"), patterns.is_host),
    **dict.fromkeys(("src_mac", "dst_mac"), patterns.is_mac),
    **dict.fromkeys(
        ("number", "stream", "length", "bytes_out", "bytes_back"),
        patterns.matches(r"\d[\d.,\s]*(e[-+]?\d+| ?[KMG])?"),
    ),
    **dict.fromkeys(("protocol", "transport"), is_protocol),
    **dict.fromkeys(("src_port", "dst_port"), _is_port),
    "time": patterns.matches(r".*\d.*"),
    "name": patterns.is_host,
    "flags": patterns.matches(r"[. UAPRSFCE]+|0x[0-9a-f]+|((SYN|ACK|FIN|RST|PSH|URG)\W*)+"),
    "state": is_state,
    "http_method": patterns.matches(r"GET|POST|HEAD|PUT|DELETE|OPTIONS|CONNECT|PATCH"),
    "http_status": patterns.matches(r"[1-5]\d\d(\.0)?"),
    "command": patterns.matches(r"[a-z]{3,4}"),
    "cipher": patterns.matches(r"(TLS|SSL)\w+"),
    "direction": patterns.matches(r"to_(client|server)"),
    "action": patterns.matches(r"[a-z_ -]+"),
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
    guesses = Guesses(roles, free, given)
    guesses.fill_ends()
    if is_network(_filled(roles)):
        guesses.fill_time_and_protocol()
    return _filled(roles)


def _filled(roles: Roles) -> Roles:
    return {role: found for role, found in roles.items() if found}


def is_network(roles: Roles) -> bool:
    """Names alone do not tell: letters have addresses, and ships have ports."""
    seen = {role for role in ENDS.keys() & roles.keys() if roles[role][0].looks(_TESTS[role])}
    has_pair = any({f"src_{thing}", f"dst_{thing}"} <= seen for thing in ("ip", "port", "mac"))
    has_service = "dst_port" in seen and bool({"src_ip", "dst_ip", "protocol", "packets_back"} & roles.keys())
    return has_pair or has_service or {"src_ip", "dst_ip", "protocol"} <= roles.keys()


def is_by_position(roles: Roles) -> bool:
    """Whether only their order tells the source from the destination."""
    if not (sources := roles.get("src_ip")):
        return False
    name = sources[0].name
    return not (is_alias(name) or names_end(name, "src", "ip") or any(_named("src_ip", sources)))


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
        parts = field.name.split(".")[-8:] if role in ENDS else []
        for depth, name in enumerate([field.name, *(".".join(parts[at:]) for at in range(1, len(parts)))]):
            rank, is_trusted = aliases.get(key(name), (None, False))
            if rank is not None and (is_trusted or (not depth and field.looks(_TESTS[role]))):
                is_mac = role.endswith("_ip") and field.looks(
                    patterns.is_mac, 1
                )  # Wireshark's Source Address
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
