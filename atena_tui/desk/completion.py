"""What could come next in a half-typed operation or Wireshark filter."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.display_filter import field_names
from atena_models.engine.operations import AGGREGATES, BARE_NAME, COMPARISONS, name_text, term_text
from atena_models.engine.selection import Selection
from atena_models.engine.syntax import GRAMMAR
from atena_models.engine.tokens import tokens
from atena_parsers.column import NULL
from atena_parsers.errors import AtenaError
from atena_parsers.schema import ALIASES
from atena_tui.desk.desk import Desk
from atena_tui.desk.paths import Completion

MOST = 40
_NAME = rf'(?:"[^"]*"|{BARE_NAME})'
_STEM = r'("[^"]*|[^\s,"]*)'
_COMPARISON = "|".join(sorted(COMPARISONS, key=len, reverse=True))


def complete_operation(desk: Desk, typed: str) -> list[Completion]:
    selection = desk.current.display.selection

    def ending(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(rf"\s*{pattern}", typed, re.IGNORECASE)

    if found := ending(r"(\w*)"):
        return _words(typed, found[1], {verb: usage for verb, (usage, _, _) in GRAMMAR.items()})
    if found := ending(rf"(?:filter|group|neighbors|group\s+{_NAME}\s+\w+)\s+{_STEM}") or ending(
        rf"facet\s+(?:{_NAME}\s*,\s*)*{_STEM}"
    ):
        return _words(typed, found[1], dict.fromkeys(map(name_text, selection.table.attributes), ""))
    if found := ending(rf"filter\s+({_NAME})\s*({_COMPARISON})\s+(.*)"):
        return _values(selection, found[1].strip('"'), typed, found[3], words="contains" in found[2])
    if found := ending(rf"(filter|group)\s+{_NAME}\s+(\S*)"):
        options = COMPARISONS if found[1].lower() == "filter" else AGGREGATES
        return _words(typed, found[2], dict.fromkeys(options, ""))
    return []


def complete_filter(desk: Desk, typed: str) -> list[Completion]:
    """For Wireshark's syntax: field names, and the values that a field has in this display."""
    selection = desk.current.display.selection
    if found := re.search(r"([\w.]+)\s*(?:==|!=)\s*([\w.:]*)$", typed):
        plain = _values(selection, found[1], typed, found[2], words=False)
        return [completion for completion in plain if re.fullmatch(r"[\w.:]+", completion.label)]
    if found := re.search(r"(?:^|[(!&|]|\b(?:and|or|not)\s)\s*([a-zA-Z_][\w.-]*)$", typed):
        names = sorted(name for name in field_names(selection.table) if re.fullmatch(r"[\w.-]+", name))
        return _words(typed, found[1], {name: ALIASES.get(name, "") for name in names})
    return []


def _words(typed: str, stem: str, hints: dict[str, str]) -> list[Completion]:
    before = typed.removesuffix(stem)
    return [Completion(f"{before}{word} ", word, hints[word]) for word in _matching(hints, stem)]


def _matching(words: Iterable[str], stem: str) -> list[str]:
    stem = stem.strip('"').casefold()
    holding = [word for word in words if stem in word.casefold()]
    return sorted(holding, key=lambda word: not word.strip('"').casefold().startswith(stem))[:MOST]


def _values(selection: Selection, name: str, typed: str, stem: str, *, words: bool) -> list[Completion]:
    """The commonest values that hold what was typed. Those that start with it come first."""
    try:
        attribute = selection.table.resolve(name)
    except AtenaError:
        return []
    if words:
        found = tokens(selection, attribute, words=True)
        dictionary, codes, counts = found.dictionary, found.codes, found.counts
    else:
        column = selection.sampled(attribute)
        dictionary, (codes, counts) = column.dictionary, np.unique(column.codes, return_counts=True)
    texts, wanted = dictionary.texts(codes), stem.strip("\"'").encode(errors="replace").decode()
    places = np.asarray(pc.find_substring(texts, wanted, ignore_case=True).fill_null(-1))
    order = np.lexsort((-counts, places != 0))
    order = order[(places[order] >= 0) & (codes[order] != NULL)][:MOST]
    terms = map(term_text, texts.take(pa.array(order)).to_pylist())
    is_exact = len(selection.sample) == len(selection) and attribute not in selection.table.either_end
    hints = [f"{count:,} of {len(selection):,}" if is_exact else "" for count in counts[order]]
    before = typed.removesuffix(stem)
    return [Completion(before + term, term, hint) for term, hint in zip(terms, hints, strict=True)]
