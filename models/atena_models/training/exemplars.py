"""Sessions that show what coherent steps look like: the shipped model-written ones, or a team's own."""

from collections.abc import Iterator
from pathlib import Path

from atena_models.agents.catalog import find_agent
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.saved import SavedSession
from atena_models.scenarios import Scenario, generate
from atena_models.training.datasets import training_seeds
from atena_models.words.phrases import commonest
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

SCENARIOS_A_SCRIPT = 6
# Model-written. Braces stand for facts of the scenario that a script is played on: the commonest
# protocol and sender, and the commonest client, server, protocol, port and event of its incident.
SCRIPTS = (
    """group protocol; back; group src_ip; back; group dst_ip; filter dst_ip == {server}; group src_ip;
    back; back; back""",
    """group src_ip; group dst_ip; back; back; group protocol; filter protocol == {protocol}; group dst_port;
    back; group src_ip""",
    """group protocol; back; group src_ip sum length; back; filter host == {client}; group event; back;
    group outcome; filter outcome == accepted; group service_port""",
    """group transport; back; group src_ip; back; group protocol; filter protocol != {top_protocol};
    group dst_ip; back; back; back""",
    """group transport; filter client == {client}; group outcome; back; group service_port; back; back; back;
    filter server == {server}; group client""",
    """group client distinct server; back; filter client == {client}; group outcome;
    filter outcome == accepted; group server; back; back; back; group event""",
    """group dst_ip; back; group protocol; back; filter info contains {event}; group src_ip; group dst_ip;
    back; back; back""",
    """group src_mac; back; group protocol; filter dst_ip == {server}; group src_ip; back; back; back;
    filter dst_port == {port}; group src_ip""",
    """group protocol; back; filter host == {client}; group server; filter server == {server}; group outcome;
    back; back; back; group event""",
    """group protocol; back; group dst_ip distinct src_ip; back; group src_ip; filter src_ip != {top_sender};
    group protocol; back; back; back""",
    """group protocol; group outcome; back; back; filter service_port == {port}; group client;
    filter client == {client}; group event; back; back""",
    """group protocol; back; filter src_ip == {client}; group protocol; group dst_ip; back; back; back;
    filter dst_ip == {client}; group protocol""",
)


def shipped_exemplars() -> Iterator[Session]:
    scenarios = (generate(seed, packets=5000) for seed in training_seeds(0, 10_000))
    with_incident = (scenario for scenario in scenarios if scenario.incidents)
    for script, scenario in zip(SCRIPTS * SCENARIOS_A_SCRIPT, with_incident, strict=False):
        yield _played(script, scenario)


def _played(script: str, scenario: Scenario) -> Session:
    table, incident = scenario.table(), scenario.truth()[0]
    whole = Selection.of(table)
    facts = {attr: _commonest(table, attr, incident) for attr in ("client", "server", "protocol", "event")}
    facts["port"] = _commonest(table, "service_port", incident)
    facts["top_protocol"] = _commonest(table, "protocol", whole.rows)
    facts["top_sender"] = _commonest(table, "src_ip", whole.rows)
    facts["event"] = '"' + facts["event"].split()[-1] + '"'
    return Session.after(whole, map(parse, script.format(**facts).split(";")))


def _commonest(table: Table, attr: str, rows: Rows) -> str:
    return commonest(table.column_at(attr, rows))[0] or "null"


def saved_exploration(path: Path) -> Exploration:
    """A saved session, replayed on the files that it was made from."""
    saved = SavedSession.load(path)
    if not saved.inputs:
        raise AtenaError(f"{path} was made from standard input, which cannot be read again")
    if changed := [source.path for source in saved.inputs if source.has_changed]:
        raise AtenaError(f"{changed[0]} has changed since {path} was saved")
    return saved.reopened(saved.reading.read([source.path for source in saved.inputs]), find_agent("random"))
