"""What a filter's term means for an attribute, and which dictionary values it matches."""

import csv
import ipaddress
import math
import operator
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.operations import ORDERINGS, Filter
from atena_parsers.addresses import Network, key_of, spelled, within
from atena_parsers.column import NULL, Dictionary, Kind, Mask
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

_OPERATORS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARROW_ORDERINGS = {"<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_CASELESS = ("protocol", "transport", "event", "outcome", "name", "domain")


def canonical(table: Table, typed: Filter) -> Filter:
    """The filter as the table spells it: `ip.src == FE80::0:1` becomes `src_ip == fe80::1`."""
    attr, cmp, term = table.resolve(typed.attr), typed.cmp, typed.term
    if term is None and cmp not in ("==", "!="):
        raise AtenaError(f'null goes with == and != only; for the word, write {attr} {cmp} "null"')
    if term is None or "contains" in cmp or table.kind(attr) not in (Kind.ADDRESS, Kind.LABEL):
        return Filter(attr, cmp, term)
    dictionary = table.ends(attr)[0].dictionary
    if cmp == "in":
        return Filter(attr, cmp, join_list([_spelled(table, attr, dictionary, t) for t in split_list(term)]))
    return Filter(attr, cmp, _spelled(table, attr, dictionary, term))


def _spelled(table: Table, attr: str, dictionary: Dictionary, term: str) -> str:
    """A term that the table holds just as it was typed is never respelled."""
    if dictionary.kind is Kind.ADDRESS or (table.is_network and attr.endswith("mac")):
        usual = spelled(term)
        return term if usual == term or _code(dictionary, term) else usual
    if table.is_network and attr in _CASELESS and not _code(dictionary, term):
        index = pc.index(pc.utf8_lower(dictionary.values), _encodable(term).lower()).as_py()
        return str(dictionary.values[index]) if index > 0 else term
    return term


def split_list(term: str) -> list[str]:
    """The items of an `in` term: comma-separated, in double quotes where they hold a comma."""
    try:
        items = next(csv.reader([term.removeprefix("{").removesuffix("}")], skipinitialspace=True))
    except csv.Error as error:
        raise AtenaError(f"cannot read the list {term!r}: {error}") from None
    return [item.strip() for item in items]


def join_list(items: list[str]) -> str:
    return ",".join('"' + i.replace('"', '""') + '"' if re.search('[,"{}\r\n]', i) else i for i in items)


def subnet(term: str) -> Network | None:
    if "/" in term:
        with suppress(ValueError):
            return ipaddress.ip_network(term, strict=False)
    return None


def matching(dictionary: Dictionary, condition: Filter) -> Mask:
    """Which values pass, with any negation left out: `!=` gives the same answer as `==`."""
    cmp, term = condition.cmp, condition.term
    if term is None:
        return _mask(dictionary.values.is_null())
    term = _encodable(term)
    if "contains" in cmp:
        is_text = pa.types.is_string(dictionary.values.type)
        texts = dictionary.values if is_text else dictionary.texts(np.arange(len(dictionary)))
        return _mask(pc.match_substring(texts, term))
    if cmp in ORDERINGS:
        return _compared(dictionary, condition.attr, cmp, term)
    return _among(dictionary, condition.attr, split_list(term) if cmp == "in" else [term])


def _among(dictionary: Dictionary, attr: str, terms: list[str]) -> Mask:
    if dictionary.kind in (Kind.NUMBER, Kind.TIME):
        numbers = [number_of(dictionary, attr, term) for term in terms]
        return np.asarray(np.isin(dictionary.numbers, numbers) & (np.arange(len(dictionary)) != NULL))
    mask = _mask(pc.is_in(dictionary.values, pa.array(terms, dictionary.values.type)))
    if dictionary.kind is Kind.ADDRESS:
        for network in filter(None, map(subnet, terms)):
            mask |= within(dictionary.address_keys, network)
    return mask


def _compared(dictionary: Dictionary, attr: str, cmp: str, term: str) -> Mask:
    if dictionary.kind in (Kind.NUMBER, Kind.TIME):
        mask: Mask = _OPERATORS[cmp](dictionary.numbers, number_of(dictionary, attr, term))
        mask[NULL] = False
        return mask
    if dictionary.kind is Kind.ADDRESS:
        try:
            address = ipaddress.ip_address(term)
        except ValueError:
            raise AtenaError(f"{attr} {cmp} needs an IP address, not {term!r}") from None
        family = within(dictionary.address_keys, ipaddress.ip_network((address, 0), strict=False))
        return family & _OPERATORS[cmp](dictionary.address_keys, key_of(address))  # type: ignore[no-any-return]
    return _mask(pc.call_function(_ARROW_ORDERINGS[cmp], [dictionary.values, pa.scalar(term)]))


def number_of(dictionary: Dictionary, attr: str, term: str) -> int | float:
    """The term on the scale of `dictionary.numbers`."""
    if dictionary.kind is Kind.TIME:
        return _nanoseconds(dictionary.values.type, attr, term)
    with suppress(ValueError):
        return int(term, 16 if term.lower().startswith("0x") else 10)
    with suppress(ValueError):
        if not math.isnan(number := float(term)):
            return number
    raise AtenaError(f"{attr} holds numbers, and {term!r} is not one")


def _nanoseconds(time_type: pa.DataType, attr: str, term: str) -> int:
    if re.fullmatch(r"-?[0-9]{1,10}(\.[0-9]*)?", term):
        return int(Decimal(term) * 10**9)
    if pa.types.is_duration(time_type):
        raise AtenaError(f"{attr} holds seconds from the start, and {term!r} is not a number")
    zoned = re.search(r"[T ].*(Z|[+-][0-9:]+)$", term) is not None
    if zoned and time_type.tz is None:
        raise AtenaError(f"{attr} has no time zone in this file; write {term!r} without one")
    try:
        return int(pa.scalar(term).cast(pa.timestamp("ns", "UTC" if zoned else None)).value)
    except pa.ArrowInvalid:
        raise AtenaError(f"{attr} holds times; write {term!r} like 2024-05-31T14:30:00") from None


def _code(dictionary: Dictionary, term: str) -> int:
    return max(int(pc.index(dictionary.values, _encodable(term)).as_py()), NULL)


def _encodable(term: str) -> str:
    """Arrow refuses the lone surrogates that stand for undecodable bytes on a command line."""
    return term.encode(errors="replace").decode()


def _mask(booleans: Any) -> Mask:
    return np.array(booleans.fill_null(False), np.bool_)
