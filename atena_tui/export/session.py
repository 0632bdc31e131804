"""A session as JSON for scripts and as plain text for people."""

from dataclasses import replace
from typing import Any, TextIO

from atena_models.agents.agent import Finding
from atena_models.exploration.exploration import Exploration, Step
from atena_parsers.text import printable
from atena_tui.export.tables import write_text

PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = ("number", "src_ip", "dst_ip", "dst_port", "protocol", "length", "info")


def session_record(exploration: Exploration) -> dict[str, Any]:
    return {
        "agent": exploration.agent.name,
        "seed": exploration.seed,
        "rows": len(exploration.table),
        "hidden": {"rows": exploration.hidden_rows, "operations": list(map(str, exploration.exclusions))},
        "weights": vars(exploration.scorer.model.weights),
        "warnings": list(exploration.table.provenance.warnings),
        "steps": [step_record(step) for step in exploration.steps],
        "findings": [finding_record(finding) for finding in exploration.findings()],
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


def finding_record(finding: Finding) -> dict[str, Any]:
    return {name: value for name, value in vars(finding).items() if name != "conditions"}


def write_heading(exploration: Exploration, out: TextIO) -> None:
    table = exploration.table
    out.write(
        printable(f"{table.provenance.name}: {len(table):,} rows, agent {exploration.agent.name}") + "\n"
    )


def write_step(step: Step, out: TextIO) -> None:
    parts = ", ".join(f"{name} {value:.2f}" for name, value in step.reward.components.items())
    out.write(f"\n{step.number:>2}. {printable(str(step.operation))}\n    {step.caption}\n")
    out.write(f"    reward {step.reward.total:.2f} ({parts})\n")
    if step.operation.verb != "back":
        sheet = step.node.display.sheet
        if sheet.table.is_network:
            sheet = replace(sheet, columns=_PREVIEW_COLUMNS)
        write_text(sheet, out, limit=PREVIEW_ROWS, indent="      ")


def write_findings(exploration: Exploration, out: TextIO) -> None:
    for number, finding in enumerate(exploration.findings(), 1):
        out.write(f"\nFinding {number} ({finding.severity}): {printable(finding.summary)}\n")
