"""A session as JSON for scripts and as plain text for people."""

from dataclasses import replace
from typing import Any, TextIO

from atena_models.agents.agent import Finding
from atena_models.engine.sheet import Sheet
from atena_models.exploration.exploration import Exploration, Step
from atena_models.words.phrases import counted
from atena_parsers.text import printable
from atena_tui.clock import Clock
from atena_tui.export.findings import facts, filter_of, hidden_words, verdict
from atena_tui.export.tables import clipped, write_text

PREVIEW_ROWS = 5
_LONGEST_LINE = 600
_PREVIEW_COLUMNS = ("number", "src_ip", "dst_ip", "dst_port", "protocol", "length", "info")


def session_record(exploration: Exploration) -> dict[str, Any]:
    return {
        "agent": exploration.agent.name,
        "seed": exploration.seed,
        "rows": len(exploration.table),
        "rows_not_read": exploration.table.provenance.left_out,
        "hidden": {"rows": exploration.hidden_rows, "operations": list(map(str, exploration.exclusions))},
        "weights": vars(exploration.scorer.model.weights),
        "warnings": list(exploration.table.provenance.warnings),
        "steps": [step_record(step) for step in exploration.steps],
        "findings": [finding_record(exploration, finding) for finding in exploration.findings()],
    }


def step_record(step: Step) -> dict[str, Any]:
    operation = step.operation
    return {
        "operation": str(operation),
        "op": operation.verb,
        **{name: value for name, value in vars(operation).items() if name != "of" or value is not None},
        "rows": len(step.node.display),
        "caption": step.caption,
        "reward": {"total": step.reward.total, **step.reward.components},
    }


def finding_record(exploration: Exploration, finding: Finding) -> dict[str, Any]:
    record = {name: value for name, value in vars(finding).items() if name != "conditions"}
    found = filter_of(exploration, finding)
    return record | {
        "wireshark": (found and found.text) or None,
        "wireshark_exact": bool(found and found.exact),
    }


def preview(exploration: Exploration, step: Step) -> Sheet:
    """A step's display without its lesser columns."""
    sheet = exploration.sheet_of(step.node.display)
    return replace(sheet, columns=_PREVIEW_COLUMNS) if sheet.table.is_network else sheet


def _line(text: str) -> str:
    return clipped(printable(text), _LONGEST_LINE) + "\n"


def write_heading(exploration: Exploration, out: TextIO) -> None:
    table = exploration.table
    whole = f" of {len(table) + table.provenance.left_out:,}" * bool(table.provenance.left_out)
    rows = f"{len(table):,}{whole} rows" if whole else counted(len(table), "row")
    parts = rows, hidden_words(exploration), f"agent {exploration.agent.name}"
    out.write(_line(f"{table.provenance.name}: {', '.join(filter(None, parts))}"))


def write_step(exploration: Exploration, step: Step, out: TextIO) -> None:
    parts = ", ".join(f"{name} {value:.2f}" for name, value in step.reward.components.items())
    out.write("\n" + _line(f"{step.number:>2}. {step.operation}") + _line(f"    {step.caption}"))
    out.write(f"    reward {step.reward.total:.2f} ({parts})\n")
    if step.operation.verb != "back":
        write_text(preview(exploration, step), out, limit=PREVIEW_ROWS, indent="      ")


def write_findings(exploration: Exploration, out: TextIO, clock: Clock) -> None:
    findings = exploration.findings()
    out.write(f"\n{verdict(exploration, findings)}\n")
    for number, finding in enumerate(findings, 1):
        out.write("\n" + _line(f"Finding {number} ({finding.severity}): {finding.summary}"))
        pairs = facts(exploration, finding, clock)
        if found := filter_of(exploration, finding):
            pairs.append(("Wireshark", found.brief))
        out.writelines(_line(f"    {name:<10} {value}") for name, value in pairs)
