"""Whatever is typed or loaded gives a result or the one error type."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atena_models.exploration.saved import SavedSession
from atena_parsers.errors import AtenaError
from tests.tui.untrusted import EXAMPLES, session

ODD_WORDS = [
    *("", " ", "-1", "0", "1e999", "nan", "9" * 30, "9" * 5000, "null", "true", "[]", "{}", '"', "\\", "\0"),
    *("\udc80", '"\\ud800"', "²", "::", "(" * 40, "time", "info", "host", "9999-12-31", "0.0.0.0/0"),
]
EACH = pytest.mark.parametrize("take", EXAMPLES, ids=lambda take: take.__name__)


@st.composite
def damaged(draw, examples):
    """An example, with some of its words swapped for odd ones or for others of its kind."""
    words = re.findall(r'"[^"]*"|[\w.:/+-]+|\s+|.', draw(st.sampled_from(examples)))
    places = [place for place, word in enumerate(words) if word.strip(" \n:,{}[]")]
    for place in draw(st.lists(st.sampled_from(places), min_size=1, max_size=2)):
        words[place] = draw(st.sampled_from(ODD_WORDS) | st.sampled_from(words))
    return "".join(words).encode(errors="surrogateescape")


@EACH
def test_the_examples_are_well_formed(take, tmp_path):
    for example in EXAMPLES[take]:
        take(example.encode() + b" " * (len(example) % 2), tmp_path)


@EACH
def test_damage_gives_a_result_or_the_one_error(take, tmp_path):
    @given(damaged(EXAMPLES[take]))
    @settings(max_examples=40)
    def check(data):
        with suppress(AtenaError):
            take(data, tmp_path)

    check()


@pytest.mark.parametrize("change", [{"notes": {"99": "lost"}}, {"marks": {"-1": ""}}, {"version": [1]}])
def test_a_session_that_points_nowhere_is_refused(change, tmp_path):
    with pytest.raises(AtenaError):
        session(json.dumps(json.loads(EXAMPLES[session][0]) | change).encode(), tmp_path)


def test_an_endless_file_is_refused(tmp_path):
    (tmp_path / "session.json").symlink_to("/dev/zero")
    with pytest.raises(AtenaError, match="too large"):
        SavedSession.load(tmp_path / "session.json")
