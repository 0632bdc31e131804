"""Refit the shipped label model after a change to the rules: `python -m atena_models.training.fit_reward`."""

from dataclasses import asdict

from atena_models.agents.catalog import REWARD_FILE, REWARD_FORMAT, REWARD_VERSION
from atena_models.rewards.reward import RewardModel
from atena_models.storage import write_document
from atena_models.training.exemplars import shipped_exemplars
from atena_models.training.label_model import fit_label_model
from atena_models.training.paper_recipe import PAPER

if __name__ == "__main__":
    reward = RewardModel(PAPER.weights, fit_label_model(shipped_exemplars()))
    write_document(REWARD_FILE, REWARD_FORMAT, REWARD_VERSION, asdict(reward))
