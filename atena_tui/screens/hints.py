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
    keys = [("Space", "play on")] * bool(assistant.steps_left)
    keys += [("f", "findings")] * bool(assistant.findings)
    keys += [("s", "next steps")] * bool(assistant.suggestions)
    on_a_value = [("=", "keep"), ("-", "drop"), ("b", "group")]
    keys += [("Enter", "open"), *(on_a_value if view.node.display.sets is None else [("[ ]", "sort")])]
    keys += [("u", "back")] * (view.node.parent is not None)
    keys += [("/", "filter"), (":", "operation"), *[(".", "step"), ("r", "why")] * is_assisted]
    return [*keys, ("m", "mark"), ("e", "export"), ("Tab", "pane"), ("q", "quit")]
