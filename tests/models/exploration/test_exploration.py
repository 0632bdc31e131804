import numpy as np
import pytest

from atena_models.agents.catalog import find_agent
from atena_models.engine.operations import Filter, Group
from atena_models.exploration.exploration import ANALYST, Exploration
from atena_models.exploration.known import Known
from atena_models.scenarios import generate
from atena_parsers.errors import AtenaError
from tests.tables import six_packets


@pytest.fixture
def exploration():
    return Exploration(generate(1, packets=2000).table(), find_agent("paper"))


def test_the_agent_goes_on_from_a_manual_step_on_any_display(exploration):
    list(exploration.play(3))
    exploration.jump(exploration.session.root)
    manual = exploration.apply("filter length > 100")
    following = exploration.advance()
    assert (manual.by, manual.source) == (ANALYST, exploration.session.root)
    assert (following.by, following.source, following.number) == ("paper", manual.node, 5)
    assert following.alternatives[0].operation == following.operation


def test_suggestions_change_nothing_and_can_be_narrowed(exploration):
    offered = exploration.suggestions(3)
    on_ports = exploration.suggestions(2, lambda op: isinstance(op, Group) and op.attr == "dst_port")
    assert [proposal.operation.attr for proposal in on_ports] == ["dst_port"] * 2
    assert exploration.advance().operation == offered[0].operation


def test_targets_that_are_hidden_make_no_set_familiar():
    hidden = [Filter("protocol", "!=", "DNS")]
    exploration = Exploration(six_packets(), find_agent("dora"), exclusions=hidden, targets=[np.arange(2, 4)])
    exploration.apply("filter src_ip == 10.0.0.9")
    sets = exploration.apply("superset").node.display
    assert set(exploration.sheet_of(sets).values()["familiarity"].to_pylist()) == {0}


def test_a_wrong_operation_changes_nothing(exploration):
    with pytest.raises(AtenaError):
        exploration.apply("filter length > many")
    assert (exploration.steps, exploration.session.moves) == ([], [])


def test_known_good_values_are_hidden_and_counted(tmp_path):
    (path := tmp_path / "known.toml").write_text(
        '\ufeffgood = ["10.0.1.0/24", "FE80::1", "02-00-00-00-00-01", "a.example"]\n'
        '[names]\n"FE80:0::1" = "printer"'
    )
    known, table = Known.load(path), six_packets()
    assert [exclusion.attr for exclusion in known.exclusions(table)] == ["host", "host", "mac", "domain"]
    assert known.names == {"fe80::1": "printer"}
    assert Exploration(table, find_agent("random"), exclusions=known.exclusions(table)).hidden_rows == 3


@pytest.mark.parametrize("text", ["good = 3", "god = []", "[names]\n10.0.0.1 = 'gateway'", "good = ["])
def test_a_wrong_known_file_is_refused(tmp_path, text):
    (path := tmp_path / "known.toml").write_text(text)
    with pytest.raises(AtenaError, match=r"known\.toml"):
        Known.load(path)
