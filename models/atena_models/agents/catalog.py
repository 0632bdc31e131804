"""Find an agent by name: a shipped one, one that the user trained, or a folder."""

from pathlib import Path

from atena_models.agents.agent import Agent
from atena_models.agents.baselines import GreedyAgent, RandomAgent
from atena_models.agents.store import DESCRIPTION_FILE, load_agent
from atena_models.rewards.reward import RewardModel
from atena_models.storage import read_document, user_data_folder
from atena_parsers.errors import AtenaError

DEFAULT_AGENT = "default"
SHIPPED_FOLDER = Path(__file__).parents[1] / "weights"
REWARD_FILE, REWARD_FORMAT, REWARD_VERSION = SHIPPED_FOLDER / "reward.json", "atena-reward", 1
_BASELINES: dict[str, tuple[type[GreedyAgent | RandomAgent], str]] = {
    "greedy": (GreedyAgent, "Takes the operation with the best immediate reward. Slow; a baseline."),
    "random": (RandomAgent, "Takes any operation that shows something new. A baseline."),
}


def shipped_reward() -> RewardModel:
    return RewardModel.from_json(read_document(REWARD_FILE, REWARD_FORMAT, REWARD_VERSION))


def user_agents_folder() -> Path:
    return user_data_folder() / "agents"


def _trained_in(parent: Path) -> dict[str, Path]:
    return {file.parent.name: file.parent for file in sorted(parent.glob(f"*/{DESCRIPTION_FILE}"))}


def built_in_names() -> list[str]:
    return [*_trained_in(SHIPPED_FOLDER), *_BASELINES]


def agent_names() -> list[str]:
    return list(dict.fromkeys([DEFAULT_AGENT, *built_in_names(), *_trained_in(user_agents_folder())]))


def find_agent(name: str | None = None) -> Agent:
    name = name or DEFAULT_AGENT
    if name in _BASELINES:
        kind, description = _BASELINES[name]
        return kind(name, description, shipped_reward())
    folder = (_trained_in(user_agents_folder()) | _trained_in(SHIPPED_FOLDER)).get(name, Path(name))
    if not (folder / DESCRIPTION_FILE).is_file():
        raise AtenaError(f"no agent named {name!r}; choose from {', '.join(agent_names())}, or give a folder")
    return load_agent(folder)
