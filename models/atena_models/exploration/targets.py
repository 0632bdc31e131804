"""The rows that an analyst wants to steer toward: those of a list of indicators, or of alerts."""

import ipaddress
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.terms import matching, subnet
from atena_models.words.phrases import counted
from atena_parsers.addresses import MAC_PATTERN, spelled
from atena_parsers.column import Dictionary, Kind, Mask, Rows
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, open_inputs
from atena_parsers.table import Table

LARGEST_LIST_BYTES = 32 * 2**20
_ALERT_LOG = re.compile(r"\s*(\{|\[\s*\{|#separator)")
_FANGS = {
    r"\s?[\[({]\s?(?:\.|dot)\s?[\])}]\s?|\\\.": ".",
    r"[\[({](:|/|://)[\])}]": r"\1",
    r"^[a-z]+://(?:[^/@]*@)?([^/?#\s]*)\S*": r"\1",
}
_NAME = re.compile(r"(?![\d.]+$)[\w-]+(\.[\w-]+)*")
_NETWORK_ATTRIBUTES: tuple[str, ...] = ("host", "mac", "name")


@dataclass(frozen=True)
class Targets:
    rows: Rows
    summary: str  # how many rows matched, and what was passed over


def read_targets(path: Path, whole: Selection) -> Targets:
    """Match a file of indicators, a Suricata eve.json or a Zeek notice.log against the rows."""
    if path.is_dir():
        raise AtenaError(f"{path} is a folder; the targets are one file")
    (source,) = open_inputs([path])
    if _ALERT_LOG.match(_text(source.head(4096))):
        # The log readers take time to import.
        from atena_models.exploration.alerts import alerted

        mask, count = alerted(source, whole.table)
        what, remark = counted(count, "alert"), ""
    else:
        mask, count, remark = _listed(source, whole.table)
        what = counted(count, "indicator")
    rows = whole.rows[mask[whole.rows]]
    if hidden := np.count_nonzero(mask) - len(rows):
        remark += f"; {hidden:,} more are hidden as known-good"
    return Targets(rows, f"targets: {len(rows):,} of {counted(len(whole), 'row')} matched {what}{remark}")


def _text(raw: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""


def _listed(source: Input, table: Table) -> tuple[Mask, int, str]:
    if source.size > LARGEST_LIST_BYTES:
        raise AtenaError(f"{source.name} is over {LARGEST_LIST_BYTES >> 20} MiB, too large for indicators")
    lines = (line.strip() for line in _text(source.file.read()).splitlines())
    written = {number: line for number, line in enumerate(lines, 1) if line and not line.startswith("#")}
    found = {number: indicator(line) for number, line in written.items()}
    if table.is_network:
        attrs, indicators = _NETWORK_ATTRIBUTES, set(filter(None, found.values()))
        terms, unread = indicators, [number for number, term in found.items() if term is None]
    else:  # any value of any text column can be a lead
        attrs = tuple(attr for attr in table.shown if table.kind(attr) not in (Kind.NUMBER, Kind.TIME))
        indicators, unread = {line.lower() for line in written.values()}, []
        terms = indicators | {term for term in found.values() if term and re.search("[.:]", term)}
    if not indicators:
        raise AtenaError(f"{source.name} holds no address, subnet or name, and is no eve.json or notice.log")
    mask = np.zeros(len(table), np.bool_)
    for attr in attrs:
        ends = table.ends(attr)
        wanted = _wanted(ends[0].dictionary, attr, terms)
        for end in ends:
            mask |= wanted.take(end.codes)
    remark = f"; skipped {counted(len(unread), 'line')} with none, first line {unread[0]}" if unread else ""
    return mask, len(indicators), remark


def indicator(line: str) -> str | None:
    """The address, subnet, MAC or name that a line starts with, refanged and as tables spell it."""
    line = line.lower().lstrip("\"'-• \t").removeprefix("* ")
    for pattern, replacement in _FANGS.items():
        line = re.sub(pattern, replacement, line[:2000])
    word = re.split(r"""[\s,;#"'|]""", line)[0]
    if re.fullmatch(MAC_PATTERN, word):
        return spelled(word)
    if network := subnet(word):
        return str(network)
    if re.fullmatch(r"[\d.]+/\d+", word):
        return None  # a subnet with a slip in it is not one host
    host = re.sub(r"^\[(.*)\](:\d+)?$|^([^:]*):\d+$", r"\1\3", word.partition("/")[0])
    host = host.removeprefix("*").strip(".")
    with suppress(ValueError):
        return str(ipaddress.ip_address(host))
    # A bare word is taken for a name only alone on its line, and only if it is not a file's hash.
    is_name = _NAME.fullmatch(host) and ("." in host or (word == line and len(host) < 32))
    return host if is_name else None


def _wanted(dictionary: Dictionary, attr: str, terms: Iterable[str]) -> Mask:
    """The values that are a term, lie in one's subnet, or are a name under one."""
    terms = sorted(terms)
    values = pc.utf8_rtrim(pc.utf8_lower(dictionary.values.cast(pa.string())), ".")
    wanted = np.array(pc.is_in(values, pa.array(terms, pa.string())), np.bool_)
    domains = pa.array([term for term in terms if "." in term and _NAME.fullmatch(term)], pa.string())
    while len(domains) and dictionary.kind is not Kind.PROSE and values.null_count < len(values):
        values = pc.struct_field(pc.extract_regex(values, r"^[^.]*\.(?P<parent>.{1,253})$"), "parent")
        wanted |= np.asarray(pc.is_in(values, domains), np.bool_)
    if dictionary.kind is Kind.ADDRESS:
        for network in filter(subnet, terms):
            wanted |= matching(dictionary, Filter(attr, "in", network))
    return wanted
