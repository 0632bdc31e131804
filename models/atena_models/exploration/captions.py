"""One plain sentence for a display, computed from its rows."""

import numpy as np

from atena_models.engine.conditions import describe_all
from atena_models.engine.display import Display
from atena_models.engine.grouping import Groups
from atena_models.engine.itemsets import Itemsets
from atena_models.engine.operations import Back, Distribution, Filter, Open, Operation, Superset, Where
from atena_models.engine.selection import Selection
from atena_models.rewards.interestingness import divergences
from atena_models.words import phrases
from atena_models.words.part import Part
from atena_models.words.phrases import Names, commonest, counted, rows_of, share
from atena_models.words.stories import stories
from atena_parsers.column import NULL, Column
from atena_parsers.text import printable

STORY_SHARE = 0.5  # of a display's rows, for one story to stand for them
NOTABLE_EXCESS = 0.05
RARE_SHARE = 0.01


def caption(display: Display, operation: Operation | None = None, names: Names | None = None) -> str:
    """After a filter it tells of the rows that were kept; otherwise, of how they are shown."""
    selection, names = display.selection, names or {}
    if isinstance(operation, Back):
        grouped = f" by {' and '.join(display.grouping.keys)}" if display.grouping else ""
        shown = rows_of(selection) if display.sets is None else counted(len(display.sets), "set")
        words = f"Back to {shown}{grouped}"
    elif display.is_empty:
        words = "No rows match" if display.sets is None else "No set was found"
    elif display.sets is not None:
        words = _of_sets(display.sets, operation)
    elif display.groups is not None and not isinstance(operation, Filter | Where | Open):
        words = _of_groups(display, display.groups, names)
    else:
        words = _of_traffic(selection, names) if selection.table.is_network else _of_rows(selection)
    return printable(words + ".")


def _of_sets(sets: Itemsets, operation: Operation | None) -> str:
    superlative = {Distribution: "nearest", Superset: "smallest"}.get(type(operation))
    itemset = sets[0 if superlative else int(sets.sizes.argmax())]
    predicates, size = describe_all(itemset.conditions), counted(itemset.size, "row")
    return f"{counted(len(sets), 'set')}; the {superlative or 'largest'}, {predicates}, has {size}"


def _of_groups(display: Display, groups: Groups, names: Names) -> str:
    keys = display.grouping.keys
    everything = [groups.table.column(key) for key in keys]
    columns = [column for column in everything if (column.codes != column.codes[0]).any()] or everything

    def label(group: int) -> str:
        return " / ".join(phrases.value(c.dictionary.text(c.codes[group]), names) for c in columns)

    opening = f"{rows_of(display.selection)} in {counted(len(groups), 'group')} by {' and '.join(keys)}"
    if display.grouping.aggregates:
        name = groups.table.shown[-1]
        measure = groups.table.column(name)
        top = int(measure.sort_keys().argmax())
        if (text := measure.dictionary.text(measure.codes[top])) is not None:
            return f"{opening}; {label(top)} has the highest {name}, {_figure(measure, top, text)}"
    if len(groups) > 3 and groups.sizes.min() == groups.sizes.max():
        return f"{opening}, with {groups.sizes[0]:,} each"
    largest = np.argsort(-groups.sizes, kind="stable")[:3]
    shares = ", ".join(f"{label(group)} {share(groups.sizes[group], len(display))}" for group in largest)
    rarest = int(groups.sizes.argmin())
    size = int(groups.sizes[rarest])
    if len(groups) > len(largest) and size < RARE_SHARE * len(display) and (groups.sizes == size).sum() <= 2:
        shares += f"; as few as {size:,} for {label(rarest)}"
    return f"{opening}: {shares}"


def _figure(measure: Column, group: int, text: str) -> str:
    number = measure.dictionary.values[measure.codes[group]].as_py() if text[-1:].isdigit() else text
    return f"{round(number, 2):,}" if isinstance(number, int | float) else phrases.value(text, {})


def _of_traffic(selection: Selection, names: Names) -> str:
    part = Part(selection.table, selection.rows)
    story = next(stories(part, names), None)
    if story is not None and len(story.rows) >= STORY_SHARE * len(part):
        return str(story)
    source, destination = selection.table.ends_at("host", selection.rows)
    hosts = int(np.count_nonzero((source.counts + destination.counts)[1:]))
    protocol, rows = commonest(part["protocol"])
    mostly = f"; {share(rows, len(part))} {phrases.value(protocol, {})}" if rows else ""
    among = f" among {counted(hosts, 'address')}" if hosts else ""
    return f"{rows_of(selection)}{among}{part.span}{mostly}"


def _of_rows(selection: Selection) -> str:
    if selection is selection.whole:
        return f"{rows_of(selection)} and {counted(len(selection.table.shown), 'column')}"
    opening = f"{rows_of(selection)}, {share(len(selection), len(selection.whole))} of all"
    filtered = {condition.attr for condition in selection.conditions if isinstance(condition, Filter)}
    excess, words = max(
        (_excess(selection, a) for a in divergences(selection) if a not in filtered), default=(0, "")
    )
    return f"{opening}; {words}" if excess >= NOTABLE_EXCESS else opening


def _excess(selection: Selection, attr: str) -> tuple[float, str]:
    """The value whose share here most exceeds its share of the whole."""
    here, overall = selection.counts(attr), selection.whole.counts(attr)
    excesses = here / len(selection) - overall / len(selection.whole)
    code = int(excesses.argmax())
    text = "empty" if code == NULL else phrases.value(selection.table.column(attr).dictionary.text(code), {})
    shares = share(here[code], len(selection)), share(overall[code], len(selection.whole))
    return float(excesses[code]), f"{attr} is {text} in {shares[0]} of them, against {shares[1]} overall"
