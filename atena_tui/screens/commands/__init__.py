"""Everything that the analyst can do in the workbench, a module for each topic."""

from atena_tui.screens.commands import agent, asking, evidence, handing_over, keeping, moving, sessions

_TOPICS = (
    moving.topic,
    asking.topic,
    evidence.topic,
    agent.topic,
    keeping.topic,
    handing_over.topic,
    sessions.topic,
)
COMMANDS = tuple(command for topic in _TOPICS for command in topic.commands)
