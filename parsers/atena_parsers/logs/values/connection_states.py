"""The state that Zeek or Argus gives a connection, as what the client sent and how that was taken."""

import re

from atena_parsers import events
from atena_parsers.logs.values.tcp_flags import answer_outcome, flag_bits, flow_event

_STATES = {
    # Zeek
    **dict.fromkeys(("S0", "SH", "RSTOS0"), (events.SYN, events.UNANSWERED)),
    **dict.fromkeys(("S1", "S2", "S3", "SF", "RSTO", "RSTR"), (events.DATA, events.ACCEPTED)),
    "REJ": (events.SYN, events.REFUSED),
    **dict.fromkeys(("RSTRH", "SHR", "OTH"), (None, None)),
    # Argus
    **dict.fromkeys(("REQ", "INT"), (events.SYN, events.UNANSWERED)),
    **dict.fromkeys(("CON", "EST", "FIN", "CLO"), (events.DATA, events.ACCEPTED)),
    "ACC": (events.SYN, events.ACCEPTED),
    **dict.fromkeys(("RST", "TIM", "ECO", "ECR", "URP", "URH"), (None, None)),
}
_FLAGS_OF_BOTH = re.compile(r"([FSRPAUEC]*)_([FSRPAUEC]*)")  # Argus: S_RA


def is_state(text: str) -> bool:
    return text.upper() in _STATES or bool(_FLAGS_OF_BOTH.fullmatch(text.upper()))


def state_event(text: str) -> str | None:
    """Only for TCP."""
    if found := _FLAGS_OF_BOTH.fullmatch(text.upper()):
        return flow_event(flag_bits(found[1]) or 0)
    return _STATES.get(text.upper(), (None, None))[0]


def state_outcome(text: str) -> str | None:
    if found := _FLAGS_OF_BOTH.fullmatch(text.upper()):
        sent, answered = (flag_bits(flags) or 0 for flags in found.groups())
        if not answered:
            return events.UNANSWERED if flow_event(sent) == events.SYN else None
        return answer_outcome(answered) or events.ACCEPTED
    return _STATES.get(text.upper(), (None, None))[1]
