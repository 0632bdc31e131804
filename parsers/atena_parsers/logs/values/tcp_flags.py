"""TCP flags in each notation that logs use."""

import re
from collections.abc import Callable

from atena_parsers import events
from atena_parsers.column import Column
from atena_parsers.logs.column_tools import by_value
from atena_parsers.logs.fields import Field

_BITS = {
    "FIN": events.FIN_BIT,
    "SYN": events.SYN_BIT,
    "RST": events.RST_BIT,
    "PSH": events.PSH_BIT,
    "ACK": events.ACK_BIT,
    "URG": events.URG_BIT,
}


def flag_bits(text: str, base: int = 10) -> int | None:
    """From `18`, `0x012`, `SYN, ACK`, `...A..S.` or `SA`. `base` is that of a bare number."""
    if re.fullmatch("0x[0-9a-fA-F]{1,8}", text):
        return int(text, 16)
    if re.fullmatch(r"\d{1,4}" if base == 10 else "[0-9a-f]{1,2}", text):
        return int(text, base)
    if re.fullmatch(rf"(?i)(\W*+({'|'.join(_BITS)}))++\W*", text):
        text = text.upper()
    if words := set(re.findall(r"\b[A-Z]{3}\b", text)) & _BITS.keys():
        return sum(_BITS[word] for word in words)
    if re.fullmatch(r"[.·* NCEUAPRSF]+", text):
        return sum(bit for word, bit in _BITS.items() if word[0] in text)
    return None


def of_flags(field: Field, read: Callable[[int], str | None]) -> Column:
    base = 16 if field.name.endswith(("_ts", "_tc")) else 10  # Suricata leaves out the 0x

    def read_text(text: str) -> str | None:
        bits = flag_bits(text.removesuffix(".0"), base)
        return None if bits is None else read(bits)

    return by_value(field.texts, read_text)


def flow_event(bits: int) -> str | None:
    """The event of a flow, whose flags are those of all its packets. Some exporters leave out ACK."""
    opened_and_closed = bits & events.SYN_BIT and bits & events.FIN_BIT
    if opened_and_closed or (bits & events.PSH_BIT and bits & events.ACK_BIT):
        return events.DATA
    if bits & events.SYN_BIT:
        bits &= ~events.RST_BIT
    if bits == events.FIN_BIT:
        return events.FIN
    return events.of_tcp_flags(bits, has_payload=False) if bits else None


def answer_outcome(bits: int) -> str | None:
    """The outcome of a flow, from the flags of all that the server sent."""
    if bits & events.SYN_BIT:
        return events.ACCEPTED
    return events.REFUSED if bits & events.RST_BIT and not bits & events.PSH_BIT else None
