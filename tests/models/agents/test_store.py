import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from atena_models.agents.catalog import SHIPPED_FOLDER, agent_names, find_agent, user_agents_folder
from atena_models.exploration.exploration import Exploration
from atena_models.scenarios import generate
from atena_parsers.errors import AtenaError

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def folder():
    return Path(shutil.copytree(SHIPPED_FOLDER / "paper", user_agents_folder() / "ours"))


def test_an_agent_that_a_user_trained_is_found_by_name(folder):
    assert agent_names()[0] == "default"
    assert agent_names()[-1] == "ours"
    assert find_agent("ours").curve == find_agent("paper").curve != ()


@pytest.mark.parametrize("stored", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_each_released_format_still_opens_and_plays(stored):
    assert len(list(Exploration(generate(0, packets=500).table(), find_agent(str(stored))).play())) == 10


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "upgrade atena-tui"),
        ({"format": "other"}, "not an atena-agent file"),
        ({"architecture": "os.system"}, "damaged"),
        ({"policy": {"slots": 3}}, "does not fit"),
        ({"policy": {"width": 10**9}}, "damaged"),
        ({"policy": {"slots": "many"}}, "damaged"),
        ({"curve": [[1e999, 0]]}, "damaged"),
        ({"reward": []}, "damaged"),
    ],
)
def test_a_damaged_description_names_the_cause(folder, change, cause):
    path = folder / "agent.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(AtenaError, match=cause):
        find_agent("ours")


def test_pickled_weights_are_refused(folder):
    np.savez(folder / "weights.npz", payload=np.array([print], object))
    with pytest.raises(AtenaError, match="cannot read"):
        find_agent("ours")


def test_an_unknown_agent_lists_the_choices():
    with pytest.raises(AtenaError, match=r"choose from default, .*paper.*greedy, random"):
        find_agent("nobody")
