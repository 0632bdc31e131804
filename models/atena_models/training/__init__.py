"""Training agents. This package alone needs the `train` extra: torch, Snorkel and Gymnasium."""
