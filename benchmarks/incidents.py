"""How often ten steps isolate and name an incident in scenarios that training never draws.

usage: python benchmarks/incidents.py [--each N] [--quiet N] [--by-kind] [AGENT...]

isolated  some step's rows are at least 80% incident, and hold at least 40% of it
named     the first finding is of medium or high severity, and has a true actor (or none, if all are forged)
alarms    scenarios with no incident that get such a finding

An agent is a name or a folder. Add one of these to the default agent's, to see what a part is worth:

:no-look-ahead     takes the policy's first choice
:untrained-policy  keeps the judge, under a policy with random weights and no look-ahead
:retrained         keeps the judge, and trains a new policy briefly: the control for the next two
:no-familiarity    the same, with no reward for familiarity
:no-curiosity      the same, with no reward for curiosity
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from atena_models.agents.agent import Agent, Finding
from atena_models.agents.catalog import find_agent
from atena_models.agents.scout.agent import Scout
from atena_models.agents.store import learned_agent
from atena_models.exploration.exploration import Exploration
from atena_models.scenarios import KINDS, Incident, Scenario, generate
from atena_models.training.default_recipe import DEFAULT
from atena_models.training.environment import ExplorationEnv
from atena_models.training.recipe import Material
from atena_models.training.trainer import Trainer

RETRAINED = {"retrained": {}, "no-familiarity": {"familiarity": 0.0}, "no-curiosity": {"curiosity": 0.0}}
SHARE = (0.001, 0.3)  # a larger incident is isolated by almost any step


def scenarios(each: int, kinds: tuple[str, ...] = KINDS, quiet: int = 100) -> Iterator[tuple[str, Scenario]]:
    """`each` of every kind, and some with no incident."""
    for kind in kinds:
        first = 1000 * KINDS.index(kind)
        yield from ((kind, generate(first + n, kinds=[kind], share=SHARE)) for n in range(each))
    yield from (("none", generate(100_000 + n, kinds=[])) for n in range(quiet))


def alarms(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity != "low"]


def is_named(findings: list[Finding], incident: Incident) -> bool:
    first = alarms(findings[:1])
    return bool(first) and bool(
        set(first[0].actors) & set(incident.actors) or first[0].actors == incident.actors
    )


def isolates(rows: np.ndarray, incident: Incident) -> bool:
    overlap = len(np.intersect1d(rows, incident.rows, assume_unique=True))
    return overlap >= 0.8 * len(rows) and overlap >= 0.4 * len(incident.rows)


def judged(agent: Agent, scenario: Scenario) -> tuple[bool, ...]:
    exploration = Exploration(scenario.table(), agent)
    shown = [step.node.display.selection.rows for step in exploration.play()]
    if not scenario.incidents:
        return (bool(alarms(exploration.findings())),)
    (incident,) = scenario.incidents
    return any(isolates(rows, incident) for rows in shown), is_named(exploration.findings(), incident)


def retrained(agent: Scout, weights: dict[str, float]) -> Agent:
    material = Material([], [], scenarios=2000, seed=0, start=None, checkpoint=agent.parameters)
    policy, datasets = DEFAULT.prepare(material)
    reward = replace(agent.reward, weights=agent.reward.weights.updated(weights))
    trainer = Trainer(
        policy, partial(ExplorationEnv, datasets, policy, reward), replace(DEFAULT.settings, steps=50_000)
    )
    list(trainer.run())
    return learned_agent(policy, trainer.parameters, reward, agent.name)


def variant(label: str) -> Agent:
    name, _, change = label.partition(":")
    agent = find_agent(name)
    if not change:
        return agent
    assert isinstance(agent, Scout), "only the default architecture has these parts"
    if change in RETRAINED:
        return retrained(agent, RETRAINED[change])
    untrained = agent.policy.initial_parameters(np.random.default_rng(0))
    changes = {"no-look-ahead": {}, "untrained-policy": {"parameters": untrained}}
    return replace(agent, looks_ahead=False, **changes[change])


def cell(results: list[tuple[bool, ...]]) -> str:
    return " / ".join(f"{fmean(column):.0%}" for column in zip(*results, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("agents", nargs="*", default=["default", "paper", "greedy", "random"])
    parser.add_argument("--each", type=int, default=10)
    parser.add_argument("--quiet", type=int, default=100, help="scenarios with no incident")
    parser.add_argument("--by-kind", action="store_true")
    arguments = parser.parse_args()
    agents = [variant(label) for label in arguments.agents]
    results: dict[str, list[list[tuple[bool, ...]]]] = defaultdict(list)
    for kind, scenario in scenarios(arguments.each, quiet=arguments.quiet):
        results[kind].append([judged(agent, scenario) for agent in agents])
    quiet = results.pop("none")
    rows = results if arguments.by_kind else {}
    rows = {**rows, "all": [result for of_kind in results.values() for result in of_kind], "alarms": quiet}
    print("| isolated / named |", " | ".join(arguments.agents), "|\n|" + "---|" * (len(agents) + 1))
    for label, by_scenario in rows.items():
        print(
            f"| {label} |",
            " | ".join(cell(list(by_agent)) for by_agent in zip(*by_scenario, strict=True)),
            "|",
        )
