"""DORA's agent: it picks a set, then an operator, and steers toward an analyst's targets."""

from atena_models.agents.dora.agent import DoraAgent
from atena_models.agents.dora.policy import DoraPolicy

__all__ = ["DoraAgent", "DoraPolicy"]
