"""A session with an agent, rewards and words: what every front end drives."""
