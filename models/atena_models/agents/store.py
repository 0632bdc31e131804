"""Trained agents on disk: a folder with `agent.json` and `weights.npz`. Loading one runs no code."""

import io
import zipfile
from dataclasses import MISSING, asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from atena_models.agents.agent import CurvePoint
from atena_models.agents.dora import DoraAgent, DoraPolicy
from atena_models.agents.layers import Parameters
from atena_models.agents.paper import PaperPolicy
from atena_models.agents.policy import LearnedAgent, Policy
from atena_models.agents.scout.agent import Scout
from atena_models.agents.scout.policy import ScoutPolicy
from atena_models.rewards.reward import RewardModel
from atena_models.storage import read_document, write_atomically, write_document
from atena_parsers.errors import AtenaError

FORMAT, VERSION = "atena-agent", 1
DESCRIPTION_FILE, WEIGHTS_FILE = "agent.json", "weights.npz"
LARGEST_SIZE = 512  # of any one dimension of a network
_AGENTS: dict[type[Policy], type[LearnedAgent]] = {
    ScoutPolicy: Scout,
    PaperPolicy: LearnedAgent,
    DoraPolicy: DoraAgent,
}
POLICIES = {policy.architecture: policy for policy in _AGENTS}


def learned_agent(
    policy: Policy,
    parameters: Parameters,
    reward: RewardModel,
    name: str,
    description: str = "",
    curve: tuple[CurvePoint, ...] = (),
) -> LearnedAgent:
    return _AGENTS[type(policy)](name, description, reward, curve, policy=policy, parameters=parameters)


def save_agent(agent: LearnedAgent, folder: Path, training: dict[str, Any]) -> None:
    """`training` records how the agent was made; nothing reads it back."""
    write_arrays(folder / WEIGHTS_FILE, agent.parameters)
    document = {
        "description": agent.description,
        "architecture": agent.policy.architecture,
        "policy": asdict(agent.policy),
        "reward": asdict(agent.reward),
        "training": training,
        "curve": [[point.steps, round(point.mean_return, 4)] for point in agent.curve],
    }
    write_document(folder / DESCRIPTION_FILE, FORMAT, VERSION, document)


def load_agent(folder: Path) -> LearnedAgent:
    document = read_document(folder / DESCRIPTION_FILE, FORMAT, VERSION)
    parameters = read_arrays(folder / WEIGHTS_FILE)
    try:
        policy = _policy(POLICIES[document["architecture"]], dict(document["policy"]))
        expected = policy.initial_parameters(np.random.default_rng(0))
        curve = tuple(CurvePoint(int(steps), float(value)) for steps, value in document["curve"])
        reward, description = RewardModel.from_json(document["reward"]), str(document["description"])
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise AtenaError(f"{folder / DESCRIPTION_FILE} is damaged: {error!r}") from None
    if _layout(parameters) != _layout(expected) or not all(np.isfinite(a).all() for a in parameters.values()):
        raise AtenaError(f"{folder / WEIGHTS_FILE} does not fit the network in {DESCRIPTION_FILE}")
    return learned_agent(policy, parameters, reward, folder.name, description, curve)


def _policy(architecture: type[Policy], settings: dict[str, Any]) -> Policy:
    """Checked before it is built, because its sizes decide how much is allocated."""
    defaults: dict[str, Any] = {setting.name: setting.default for setting in fields(architecture)}
    for name, value in settings.items():
        if (default := defaults[name]) is MISSING:
            is_sound = len(value) <= LARGEST_SIZE and all(isinstance(text, str) for text in value)
        else:
            is_sound = isinstance(value, int | float) and 0 <= value <= LARGEST_SIZE
            is_sound &= type(value) is type(default)
        if not is_sound or (type(value) is int and not value):
            raise ValueError(f"{name} cannot be {value!r:.40}")
    return architecture(**settings)


def _layout(parameters: Parameters) -> dict[str, Any]:
    return {name: (array.shape, array.dtype) for name, array in parameters.items()}


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    write_atomically(path, packed.getvalue())


def read_arrays(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise AtenaError(f"cannot read {path}: {error}") from None
