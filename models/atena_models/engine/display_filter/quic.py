"""Wireshark decrypts QUIC's Initial packets and finds TLS in them. A filter that needs this is refused."""

from dataclasses import dataclass

import numpy as np

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not, passes
from atena_models.engine.display_filter.frames import meets
from atena_models.engine.display_filter.grammar import Test, Token
from atena_models.engine.display_filter.wire import capture_of
from atena_models.engine.operations import Filter
from atena_parsers import events
from atena_parsers.column import Mask, Rows
from atena_parsers.table import Table


@dataclass(frozen=True)
class _OfTls(AnyOf):
    field: Token


def unsure_in_quic(test: Test, meaning: Condition) -> Condition:
    is_tls = test.field.text.lower().partition(".")[0] in ("tls", "ssl")
    return _OfTls((meaning,), test.field) if is_tls else meaning


def refuse_if_unsure(table: Table, condition: Condition, rows: Rows) -> None:
    """`tcp && tls` and `tls || quic` need no decryption, and neither do rows without QUIC."""
    if capture_of(table) and (field := _tls_field(condition)):
        initials = rows[passes(table, Filter("event", "==", events.QUIC_INITIAL), rows)]
        if (_may_be(True, table, condition, initials) & _may_be(False, table, condition, initials)).any():
            raise field.error(f"TLS inside QUIC is not decrypted; write tcp && {field.text}")


def _tls_field(condition: Condition) -> Token | None:
    match condition:
        case _OfTls():
            return condition.field
        case Not(part):
            return _tls_field(part)
        case AllOf(parts) | AnyOf(parts):
            return next(filter(None, map(_tls_field, parts)), None)
    return None


def _may_be(answer: bool, table: Table, condition: Condition, initials: Rows) -> Mask:
    match condition:
        case _OfTls():
            return np.ones(len(initials), np.bool_)
        case Not(part):
            return _may_be(not answer, table, part, initials)
        case AllOf(parts) | AnyOf(parts) if parts:
            join = np.all if isinstance(condition, AllOf) == answer else np.any
            return np.asarray(join([_may_be(answer, table, part, initials) for part in parts], axis=0))
    return np.asarray(meets(table, condition, initials) == answer)
