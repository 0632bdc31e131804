"""The keys worth naming in the footer now, the most useful first."""

from atena_tui.desk.view import View
from atena_tui.screens.assistant import Assistant
from atena_tui.screens.panes import Panes


def key_hints(panes: Panes, assistant: Assistant, view: View, *, is_assisted: bool) -> list[tuple[str, str]]:
    if assistant.is_playing:
        return [("Space", "pause"), ("< >", "speed"), ("r", "why"), ("q", "quit")]
    if panes.focused is panes.insight:
        return [("r", "reward"), ("v", "vector"), ("a", "agent"), ("n p", "display"), ("Esc", "table")]
    if panes.focused is not panes.table:
        deed = "show the evidence" if panes.focused is panes.findings else "go"
        return [("↑↓", "choose"), ("Enter", deed), ("z", "zoom"), ("Tab", "pane"), ("Esc", "table")]
    is_sets = view.node.display.sets is not None
    applies = {
        ("Space", "play on"): assistant.steps_left,
        ("f", "findings"): assistant.findings,
        ("s", "next steps"): assistant.suggestions,
        ("Enter", "open"): True,
        ("u", "back"): view.node.parent is not None,
        ("/", "filter"): True,
        ("=", "keep"): not is_sets,
        ("b", "group"): not is_sets,
        ("-", "drop"): not is_sets,
        ("[ ]", "sort"): is_sets,
        (":", "operation"): True,
        ("c", "conversation"): view.grid.lists_rows and view.grid.sheet.table.is_network,
        (".", "step"): is_assisted,
        ("r", "why"): is_assisted,
    }
    keys = [hint for hint, is_wanted in applies.items() if is_wanted]
    return [*keys, ("m", "mark"), ("e", "export"), ("Tab", "pane"), ("q", "quit")]
