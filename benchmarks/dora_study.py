"""DORA's study, small: five reward mixes x two operator sets x two kinds of targets x three seeds.

usage: python benchmarks/dora_study.py study [STEPS [FOLDER]]   (default: 8000 docs/plots)
       python benchmarks/dora_study.py agent [NAME...]          (default: dora)

As in the paper, each agent of the study trains on one table and one set of targets that it cannot see.
`agent` measures what trained agents open, given a lead in a scenario that training never draws.
"""

import sys
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from atena_models.agents.agent import Agent
from atena_models.agents.catalog import find_agent, shipped_reward
from atena_models.agents.dora import DoraAgent, DoraPolicy
from atena_models.engine.selection import Selection
from atena_models.exploration.exploration import Exploration
from atena_models.rewards.familiarity import precisions
from atena_models.rewards.reward import Weights
from atena_models.scenarios import KINDS, generate
from atena_models.training.dora_recipe import DORA, concentrated, indicated, scattered, scenario_rows
from atena_models.training.environment import Dataset, ExplorationEnv
from atena_models.training.trainer import Trainer
from atena_parsers.column import Rows

MIXES = {"FAMO": 1.0, "75FAM-25CUR": 0.75, "50FAM-50CUR": 0.5, "25FAM-75CUR": 0.25, "CURO": 0.0}
OPERATOR_SETS = {"TRADITIONAL": False, "ALL-OPERATOR": True}
TARGET_KINDS = ("concentrated", "scattered")
VERBS = ["facet", "superset", "neighbors", "distribution", "open", "back", "wasted"]
SEEDS, INCIDENTS, PACKETS, EPISODES_AN_UPDATE = 3, 4, 2000, 20
PANELS = ["targets", "operators"]
NO_ROWS = np.empty(0, np.intp)


def study_table(seed: int) -> tuple[Selection, dict[str, Rows]]:
    """Concentrated targets are the rows of one incident; scattered ones are those of four different ones."""
    kinds = np.random.default_rng(seed).choice(KINDS, INCIDENTS, replace=False).tolist()
    scenario = generate(seed, kinds=kinds, packets=PACKETS, share=(0.05, 0.2))
    truth = scenario.truth()
    targets = truth[0], np.unique(np.concatenate(truth))
    return Selection.of(scenario.table()), dict(zip(TARGET_KINDS, targets, strict=True))


def study(steps: int) -> pd.DataFrame:
    """A row for each update of each run, with the means of its episodes."""
    records = []
    for seed in range(SEEDS):
        whole, targets = study_table(seed)
        for kind, operators, mix in product(TARGET_KINDS, OPERATOR_SETS, MIXES):
            policy = DoraPolicy(all_operators=OPERATOR_SETS[operators], lean=0)
            reward = replace(shipped_reward(), weights=Weights(0, 0, 0, MIXES[mix], 1 - MIXES[mix]))
            environment = partial(ExplorationEnv, [Dataset(whole, (NO_ROWS, targets[kind]))], policy, reward)
            settings = replace(
                DORA.settings, steps=steps, seed=seed, environments=EPISODES_AN_UPDATE, minibatches=2
            )
            trainer = Trainer(policy, environment, settings)
            run = {"seed": seed, "targets": kind, "operators": operators, "mix": mix}
            records += [
                run | {"steps": trainer.steps_done} | rollout.per_episode for rollout in trainer.run()
            ]
            print(*run.values(), file=sys.stderr)
    results = pd.DataFrame(records)
    return results.reindex(columns=[*dict.fromkeys([*results.columns, *VERBS])]).fillna(0)


def last_fifth(results: pd.DataFrame) -> pd.DataFrame:
    return results[results["steps"] > 0.8 * results["steps"].max()]


def plot_rewards(results: pd.DataFrame) -> Figure:
    figure = Figure((11, 4.6), layout="constrained")
    grid = figure.subplots(2, 4, sharex=True, sharey="row")
    for column, (title, panel) in zip(grid.T, results.groupby(PANELS, sort=False), strict=True):
        column[0].set_title(", ".join(map(str, title)), fontsize=10)
        column[1].set_xlabel("training steps")
        for axes, reward in zip(column, ("familiarity", "curiosity"), strict=True):
            means = panel.pivot_table(reward, "steps", "mix")[list(MIXES)].rolling(3, min_periods=1).mean()
            axes.plot(means, label=list(MIXES), linewidth=1.2)
    grid[0, 0].set_ylabel("familiarity a session")
    grid[1, 0].set_ylabel("curiosity a session")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=len(MIXES))
    return figure


def plot_operators(results: pd.DataFrame) -> Figure:
    figure = Figure((11, 2.8), layout="constrained")
    grid = figure.subplots(1, 4, sharey=True)
    for axes, (title, panel) in zip(grid, last_fifth(results).groupby(PANELS, sort=False), strict=True):
        panel.groupby("mix", sort=False)[VERBS].mean().plot.barh(
            ax=axes, stacked=True, legend=False, ylabel=""
        )
        axes.set_title(", ".join(map(str, title)), fontsize=10)
        axes.set_xlabel("steps of ten")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(VERBS))
    return figure


def report_study(steps: str = "8000", folder: str = "docs/plots") -> None:
    results = study(int(steps))
    by_seed = (
        last_fifth(results).groupby([*PANELS, "mix", "seed"], sort=False)[["familiarity", "curiosity"]].mean()
    )
    print("A session's reward in the last fifth of training\n", by_seed.unstack().round(2).to_string())
    for reward in by_seed:
        print(f"Mean {reward}\n", by_seed.pivot_table(reward, "mix", PANELS, sort=False).round(2).to_string())
    print(last_fifth(results).groupby(["operators", "mix"], sort=False)[VERBS].mean().round(1).to_string())
    Path(folder).mkdir(parents=True, exist_ok=True)
    plot_rewards(results).savefig(Path(folder, "dora_rewards.png"), dpi=80)
    plot_operators(results).savefig(Path(folder, "dora_operators.png"), dpi=80)


def best_opened(agent: Agent, whole: Selection, lead: Rows, sought: dict[str, Rows]) -> dict[str, float]:
    """For each set of rows, the best precision times recall of a display of rows in ten steps."""
    steps = Exploration(whole.table, agent, targets=[lead] if len(lead) else []).play()
    opened = [step.node.display for step in steps if step.node.display.sets is None]
    return {
        name: max((precisions(display, rows).mean() for display in opened), default=0.0)
        for name, rows in sought.items()
        if len(rows)
    }


def report_agents(*names: str) -> None:
    agents = [find_agent(name) for name in names or ["dora"]]
    if isinstance(first := agents[0], DoraAgent):
        parameters = first.policy.initial_parameters(np.random.default_rng(0))
        agents.append(replace(first, name="untrained", parameters=parameters))
    records = []
    for seed in range(2 * len(KINDS)):
        whole, (incident, twin) = scenario_rows(seed, incidents=2, view="packets")
        rng = np.random.default_rng(seed)
        leads = {
            "a host": indicated(whole, incident, rng),
            "concentrated": concentrated(whole, incident, rng),
            "scattered": scattered(incident, rng),
            "none": NO_ROWS,
        }
        for agent, (kind, lead) in product(agents, leads.items()):
            sought = {"the lead": lead, "its incident": incident, "the other incident": twin}
            records.append({"lead": kind, "agent": agent.name} | best_opened(agent, whole, lead, sought))
    print(pd.DataFrame(records).groupby(["lead", "agent"]).mean().round(2).to_string())


if __name__ == "__main__":
    commands = {"study": report_study, "agent": report_agents}
    if sys.argv[1:2] not in (["study"], ["agent"]):
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
