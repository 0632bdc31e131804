"""Seeded captures of everyday traffic with incidents hidden in them, and their ground truth."""

from atena_models.scenarios.generator import generate
from atena_models.scenarios.incidents import CATALOGUE, KINDS
from atena_models.scenarios.scenario import Scenario
from atena_models.scenarios.truth import OUTCOMES, Incident, Phase
from atena_models.scenarios.views import VIEWS

__all__ = ["CATALOGUE", "KINDS", "OUTCOMES", "VIEWS", "Incident", "Phase", "Scenario", "generate"]
