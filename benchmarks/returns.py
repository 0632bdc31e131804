"""The return of ten-step sessions on scenarios that training never draws, under `paper`'s reward.

usage: python benchmarks/returns.py [SCENARIOS [AGENT...]]   (default: 30 paper greedy random)
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, stdev

from atena_models.agents.agent import Agent
from atena_models.agents.catalog import find_agent
from atena_models.exploration.exploration import Exploration, Step
from atena_models.scenarios import generate
from atena_parsers.table import Table


def unseen_tables(count: int, first_seed: int = 0) -> list[Table]:
    return [generate(seed).table() for seed in range(first_seed, first_seed + count)]


def sessions(agent: Agent, tables: Sequence[Table]) -> list[list[Step]]:
    return [list(Exploration(table, agent).play()) for table in tables]


def returns(played: Sequence[Sequence[Step]]) -> list[float]:
    return [sum(step.reward.total for step in steps) for steps in played]


if __name__ == "__main__":
    tables = unseen_tables(int(sys.argv[1]) if sys.argv[1:] else 30)
    agents = [find_agent(name) for name in sys.argv[2:] or ("paper", "greedy", "random")]
    print(f"{len(tables)} scenarios")
    print(f"{'agent':<12} mean     sd    min    max  flawed steps  share of {agents[0].name}")
    first = None
    for agent in agents:
        played = sessions(replace(agent, reward=agents[0].reward), tables)
        totals, flawed = returns(played), sum(step.flaw is not None for steps in played for step in steps)
        first = first or fmean(totals)
        figures = " ".join(f"{f(totals):6.2f}" for f in (fmean, stdev, min, max))
        print(f"{agent.name:<10} {figures}  {flawed:12}  {fmean(totals) / first:.0%}", flush=True)
