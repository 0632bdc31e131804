"""The engine, rewards, agents and their training."""
