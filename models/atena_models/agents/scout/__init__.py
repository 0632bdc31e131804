"""The default agent: it ranks leads by predicted familiarity, and a policy walks through the best."""
