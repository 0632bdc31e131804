import pytest

from atena_models.engine.session import Flaw
from atena_models.engine.syntax import parse
from tests.tables import session_after, six_packets


def test_back_returns_to_the_parent_and_the_next_step_branches():
    session = session_after(six_packets(), "group protocol", "filter length > 80", "back", "group src_ip")
    grouped = session.root.children[0]
    assert [str(child.operation) for child in grouped.children] == ["filter length > 80", "group src_ip"]
    assert list(map(str, session.current.path)) == ["group protocol", "group src_ip"]


def test_taking_a_step_again_reuses_its_node():
    session = session_after(six_packets(), "group protocol", "back", "group protocol")
    assert len(session.nodes) == 2


@pytest.mark.parametrize(
    ("operation", "flaw"),
    [
        ("filter protocol == SSH", Flaw.EMPTY),
        ("filter length > 0", Flaw.NO_CHANGE),
        ("filter dst_port == 53", Flaw.REPEATED),
        ("filter protocol == HTTP", None),
    ],
)
def test_flaws_are_judged_by_rows_and_not_by_wording(operation, flaw):
    session = session_after(six_packets(), "filter protocol == DNS", "back")
    assert session.preview(parse(operation)).flaw is flaw
    assert len(session.moves) == 2
