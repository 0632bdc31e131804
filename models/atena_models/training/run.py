"""Carry out a training job in a folder, from reading its files to the saved agent."""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from atena_models.agents.agent import CurvePoint
from atena_models.agents.catalog import find_agent, shipped_reward
from atena_models.agents.policy import LearnedAgent
from atena_models.agents.store import DESCRIPTION_FILE, learned_agent, load_agent, read_arrays, save_agent
from atena_models.rewards.reward import RewardModel
from atena_models.storage import write_atomically
from atena_models.training.default_recipe import DEFAULT
from atena_models.training.dora_recipe import DORA
from atena_models.training.environment import ExplorationEnv
from atena_models.training.exemplars import saved_exploration, shipped_exemplars
from atena_models.training.job import Job
from atena_models.training.label_model import fit_label_model
from atena_models.training.paper_recipe import PAPER
from atena_models.training.recipe import Material, Recipe, Track, untracked
from atena_models.training.trainer import Trainer
from atena_models.words.phrases import counted
from atena_parsers.errors import AtenaError
from atena_parsers.reading import read_table
from atena_parsers.table import Table

RECIPES: dict[str, Recipe] = {"default": DEFAULT, "paper": PAPER, "dora": DORA}
JOB_FILE, CHECKPOINT_FILE, CURVE_FILE = "job.json", "checkpoint.npz", "curve.csv"
CHECKPOINT_SECONDS = 20
ADAPTING_SHARE = 0.2  # of a recipe's steps, scenarios and learning rate, when starting from a trained agent


def check_unused(folder: Path) -> None:
    if any((folder / name).exists() for name in (JOB_FILE, DESCRIPTION_FILE)):
        raise AtenaError(f"{folder} already holds an agent; choose another name, or go on with --resume")


class Run:
    """Reads and checks everything on construction, and writes nothing before `train`."""

    def __init__(self, job: Job, folder: Path, track: Track = untracked) -> None:
        self.job, self.folder = job, folder
        self.recipe, start = _starting_point(job)
        share = 1.0 if start is None else ADAPTING_SHARE
        usual = self.recipe.settings
        usual = replace(usual, steps=int(usual.steps * share), learning_rate=usual.learning_rate * share)
        self.settings = usual.updated(job.settings)
        reward = start.reward if start else replace(shipped_reward(), weights=self.recipe.weights)
        weights, label_model = reward.weights.updated(job.weights), reward.label_model
        tables = [_dataset(file) for file in job.files]
        sessions = [saved_exploration(Path(file)) for file in job.exemplars]
        if sessions:
            exemplars = [*shipped_exemplars(), *(exploration.session for exploration in sessions)]
            label_model = fit_label_model(exemplars, self.settings.seed)
        self.reward = RewardModel(weights, label_model)
        scenarios = job.scenarios or int(self.recipe.scenarios * share)
        checkpoint = read_arrays(folder / CHECKPOINT_FILE) if (folder / CHECKPOINT_FILE).exists() else None
        if checkpoint and (folder / DESCRIPTION_FILE).exists():
            start = load_agent(folder)  # a shipped agent may have changed its shape since the run began
        material = Material(tables, sessions, scenarios, self.settings.seed, start, track, checkpoint)
        policy, datasets = self.recipe.prepare(material)
        paper_share = self.settings.paper_actions_share
        environment = partial(ExplorationEnv, datasets, policy, self.reward, paper_actions_share=paper_share)
        parameters = None if start is None else start.parameters | policy.fixed_parameters()
        self.trainer = Trainer(policy, environment, self.settings, parameters)
        if checkpoint:
            self.trainer.load_checkpoint(folder / CHECKPOINT_FILE)

    def train(self) -> Iterator[CurvePoint]:
        self.job.save(self.folder / JOB_FILE)
        saved_at = time.monotonic()
        for _ in self.trainer.run():
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                self.save()
                saved_at = time.monotonic()
            yield self.trainer.curve[-1]
        self.save()

    def agent(self) -> LearnedAgent:
        trainer, job = self.trainer, self.job
        is_own = job.files or job.exemplars or not job.from_scratch
        description = (
            f"`{job.agent}`, trained on {counted(len(job.files), 'file')} of your own."
            if is_own
            else self.recipe.description
        )
        name, curve = self.folder.name, tuple(trainer.curve)
        return learned_agent(trainer.policy, trainer.parameters, self.reward, name, description, curve)

    def save(self) -> None:
        """The checkpoint, the curve, and an agent that can be used as it stands."""
        self.trainer.save_checkpoint(self.folder / CHECKPOINT_FILE)
        save_agent(self.agent(), self.folder, asdict(self.settings))
        lines = ["steps,mean_return", *(f"{p.steps},{p.mean_return:.4f}" for p in self.trainer.curve)]
        write_atomically(self.folder / CURVE_FILE, "\n".join([*lines, ""]).encode())


def _starting_point(job: Job) -> tuple[Recipe, LearnedAgent | None]:
    if job.from_scratch and job.agent in RECIPES:
        return RECIPES[job.agent], None
    agent = find_agent(job.agent)
    if not isinstance(agent, LearnedAgent):
        raise AtenaError(f"{agent.name} has nothing to train; choose from {', '.join(RECIPES)}")
    return RECIPES[agent.policy.architecture], None if job.from_scratch else agent


def _dataset(file: str) -> Table:
    table = read_table([file])
    if len(table) < 2:
        raise AtenaError(f"{file} has too few rows to train on")
    return table
