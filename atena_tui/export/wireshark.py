"""A display's packets as a Wireshark filter.

A readable filter is drafted from the conditions and then run, with Wireshark's meaning, on the whole
capture. Packets that it gets wrong, or that Wireshark might read otherwise, are named by frame number.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not, passes
from atena_models.engine.display_filter.fragments import datagrams_of
from atena_models.engine.display_filter.grammar import FilterSyntaxError, Parser, Test
from atena_models.engine.display_filter.meaning import Typed, condition_of, meaning_of
from atena_models.engine.display_filter.payloads import is_search
from atena_models.engine.display_filter.wire import capture_of, wire_of
from atena_models.engine.operations import Filter
from atena_parsers.column import Mask, Rows
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table
from atena_tui.export.numbering import frame_numbers
from atena_tui.export.subject import Statement
from atena_tui.export.wireshark_terms import HEADER_FIELD, both, either, negated, options, respelled, search

LONGEST_FILTER = 100_000  # Linux allows 128 KiB for one argument
_SHORT = 200
_ABOVE_IP = re.compile("tcp|udp|icmp|dns")
_ROW_ATTRIBUTES = {
    "src_ip": ("host", "src_ip"),
    "dst_ip": ("host", "dst_ip"),
    "src_port": ("port", "src_port"),
    "dst_port": ("port", "dst_port"),
    "transport": ("transport",),
}


@dataclass(frozen=True)
class WiresharkFilter(Statement):
    gist: str = ""  # the nearest filter that names no frames

    @property
    def brief(self) -> str:
        """One line for a person to read."""
        if self.exact and len(self.text) <= _SHORT:
            return self.text
        if self.gist:
            return f"{self.gist}  (approximate)"
        return "(too long to print; it is in --json)" if self.exact else "(no equivalent)"


@dataclass(frozen=True)
class _Spelled(AllOf):
    """A typed test that Wireshark reads as it stands."""

    text: str = ""


def wireshark_filter(
    table: Table, conditions: tuple[Condition, ...], hidden_by: tuple[Condition, ...] = ()
) -> WiresharkFilter:
    """A filter for the rows that meet all of `conditions` and `hidden_by`."""
    if not table.is_network:
        raise AtenaError(f"{table.provenance.name} is not network traffic, so it has no Wireshark filter")
    own = passes(table, AllOf(conditions))
    conditions += tuple(hiding for hiding in hidden_by if (own & ~passes(table, hiding)).any())
    return _Translation(table, conditions).statement()


class _Translation:
    def __init__(self, table: Table, conditions: tuple[Condition, ...]) -> None:
        self._table, self._conditions = table, conditions
        self._masks = [passes(table, condition) for condition in conditions]
        self._wanted = self._all_but(None)
        self._selections: dict[str, Mask | None] = {}
        self._is_capture = capture_of(table) is not None

    def statement(self) -> WiresharkFilter:
        if not self._is_capture:
            note = (
                "No exact equivalent: a log has no packets. This is the nearest filter for a capture of it."
            )
            return self._approximate(note)
        if not self._wanted.any():
            return WiresharkFilter("!frame")
        if self._table.provenance.left_out:  # a draft cannot be tested on the packets that were not read
            return self._by_frames("frame", np.arange(0), np.arange(0))
        text = both(self._narrowed(self._draft(from_headers=True))) or "frame"
        selected = self._selected(text)
        if selected is None:
            text, selected = "frame", np.ones(len(self._table), np.bool_)
        elif len(wire_of(self._table).fragments):
            selected = passes(self._table, condition_of(self._table, text))
        doubtful = self._doubtful(text) if text != "frame" else np.zeros_like(selected)
        extra = np.flatnonzero((selected | doubtful) & ~self._wanted)
        missing = np.flatnonzero((~selected | doubtful) & self._wanted)
        is_right = not len(extra) and not len(missing) and not self._meets_other_records(text)
        if is_right and len(text) <= LONGEST_FILTER:
            return WiresharkFilter(text, gist=text)
        return self._by_frames(text, extra, missing)

    def _by_frames(self, draft: str, extra: Rows, missing: Rows) -> WiresharkFilter:
        if self._numbers is None:
            where = "in a part of a capture" if self._table.provenance.left_out else "across several files"
            return self._approximate(f"No exact equivalent {where}; export the packets as pcapng.")
        patched = both([draft, *[negated(self._frames(extra))] * bool(len(extra))])
        patched = either([patched, *[self._frames(missing)] * bool(len(missing))])
        listed = self._frames(np.flatnonzero(self._wanted))
        is_clearer = len(patched) < max(len(listed), _SHORT) and len(missing) < self._wanted.sum()
        text = patched if is_clearer and draft != "frame" and not self._meets_other_records(draft) else listed
        if len(text) > LONGEST_FILTER:
            return self._approximate("No exact equivalent is short enough; export the packets as pcapng.")
        note = "No readable filter is exact, so this one names frames and fits this file only."
        return WiresharkFilter(text, True, note, self._gist())

    def _approximate(self, note: str) -> WiresharkFilter:
        gist = self._gist()
        return WiresharkFilter(gist, False, note if gist else "No exact equivalent, nor a near one.", gist)

    def _gist(self) -> str:
        return both(self._narrowed(self._draft(from_headers=False)))

    def _all_but(self, place: int | None) -> Mask:
        mask = np.ones(len(self._table), np.bool_)
        for other in (found for index, found in enumerate(self._masks) if index != place):
            mask &= other
        return mask

    def _selected(self, text: str) -> Mask | None:
        """Without reassembly, which drafting does not need. None if the filter is refused."""
        if text not in self._selections:
            self._selections[text] = None
            with suppress(FilterSyntaxError):
                condition = condition_of(self._table, text, reassembles=False)
                self._selections[text] = passes(self._table, condition)
        return self._selections[text]

    def _draft(self, *, from_headers: bool) -> list[str]:
        said = (self._said(c, self._all_but(place), from_headers) for place, c in enumerate(self._conditions))
        return list(dict.fromkeys(filter(None, said)))

    def _said(self, condition: Condition, context: Mask, from_headers: bool) -> str | None:
        """The condition as nearly as it can be said for the rows of `context`. Some parts may be left out."""
        say = partial(self._said, context=context, from_headers=from_headers)
        match condition:
            case _Spelled():
                return condition.text
            case Typed():
                return say(Parser(condition.expression, partial(self._typed_test, from_headers)).parse())
            case Not(part):
                return (text := say(part)) and negated(text)
            case AllOf(parts):
                return both(list(dict.fromkeys(filter(None, map(say, parts)))))
            case AnyOf(parts):
                texts = [text for text in map(say, parts) if text]
                return either(texts) if len(texts) == len(parts) else None
            case Filter():
                return self._best_option(condition, context, from_headers)

    def _typed_test(self, from_headers: bool, test: Test) -> Condition:
        name = test.field.text
        if self._is_capture and is_search(test):
            # Wireshark's regular expressions are not quite RE2's.
            is_exact = HEADER_FIELD.fullmatch(name) and test.relation != "matches"
            return _Spelled((), search(test) if is_exact or not from_headers else "")
        is_renumbered = name.lower() == "frame.number" and not self._keeps_numbers
        if HEADER_FIELD.fullmatch(name) and name not in self._table.attributes and not is_renumbered:
            return _Spelled((), respelled(test))
        return meaning_of(self._table, test, reassembles=False)

    def _best_option(self, condition: Filter, context: Mask, from_headers: bool) -> str | None:
        if condition.attr == "number" and not self._keeps_numbers:
            return None
        is_negated = condition.cmp.startswith("!")
        ways = options(self._table, condition, from_headers=from_headers)
        truth = passes(self._table, condition) ^ is_negated if ways else context
        best, fewest = None if self._is_capture else next(iter(ways), None), len(context) + 1
        for way in ways:
            if fewest and (selected := self._selected(way)) is not None:
                # Rows in excess may yet be narrowed away, so a row that is lost weighs more.
                lost = int(np.count_nonzero(context & truth & ~selected))
                excess = int(np.count_nonzero(context & selected & ~truth))
                mistakes = lost + excess if is_negated else 2 * lost + bool(excess)
                if best is None or mistakes < fewest:
                    best, fewest = way, mistakes
        return negated(best) if best and is_negated else best

    def _narrowed(self, parts: list[str]) -> list[str]:
        """Add what all the wanted rows have in common, for as long as that sheds other rows."""
        selected = self._selected(both(parts) or "frame")
        if selected is None or not self._wanted.any() or not (extra := selected & ~self._wanted).any():
            return parts
        kept = selected & self._wanted
        masks = {text: self._selected(text) for text in self._traits()}
        common = {text: mask for text, mask in masks.items() if mask is not None and not (kept & ~mask).any()}
        while common and extra.any():
            left = {text: np.count_nonzero(extra & mask) for text, mask in common.items()}
            text = min(left, key=lambda found: left[found])
            if left[text] == np.count_nonzero(extra):
                break
            parts, extra = [*parts, text], extra & common.pop(text)
        return parts

    def _traits(self) -> list[str]:
        """Tests that the first wanted row passes."""
        row, traits = np.array([self._wanted.argmax()]), ["!icmp", "!icmpv6", "!arp"]
        for source, attrs in reversed(_ROW_ATTRIBUTES.items()):
            if value := self._table.column_at(source, row).texts()[0].as_py():
                for attr in attrs:
                    traits += options(self._table, Filter(attr, "==", value), from_headers=True)[:2]
        return [*traits, "tcp.len > 0", "tcp.len == 0"]

    def _doubtful(self, text: str) -> Mask:
        """Rows on which Wireshark may judge the filter otherwise."""
        wire, doubtful = wire_of(self._table), np.zeros_like(self._wanted)
        doubtful[wire.unclear] = True
        nests = wire.nested
        if _ABOVE_IP.search(text):
            datagrams = datagrams_of(self._table)
            doubtful[datagrams.overlapping] = True
            nests += datagrams.elsewhere.nested
        for nested in nests:
            inner = wire_of(nested.table)
            doubtful[nested.owners[inner.unclear]] = True
            if len(inner.fragments) and not nested.is_quoted:  # the tunnel itself is fragmented
                doubtful[wire.fragments] = doubtful[nested.owners[inner.fragments]] = True
        return doubtful

    @cached_property
    def _numbers(self) -> Rows | None:
        """Wireshark's number for each row, and then one past its last frame."""
        return frame_numbers(self._table)

    @property
    def _keeps_numbers(self) -> bool:
        return not self._is_capture or (self._numbers is not None and not self._has_other_records)

    @property
    def _has_other_records(self) -> bool:
        return self._numbers is not None and self._numbers[-1] != len(self._table) + 1

    def _meets_other_records(self, text: str) -> bool:
        """Wireshark lists some pcapng blocks that are not packets, and these could pass a negation."""
        return ("!" in text or "frame" in text) and self._has_other_records

    def _frames(self, rows: Rows) -> str:
        assert self._numbers is not None
        numbers = self._numbers[rows]
        starts = np.flatnonzero(np.diff(numbers, prepend=-1) != 1)[:LONGEST_FILTER]
        stops = np.flatnonzero(np.diff(numbers, append=-1) != 1)[:LONGEST_FILTER]
        spans = zip(numbers[starts].tolist(), numbers[stops].tolist(), strict=True)
        return f"frame.number in {{{', '.join(f'{a}..{b}' if b > a else str(a) for a, b in spans)}}}"
