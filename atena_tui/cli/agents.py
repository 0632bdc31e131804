"""`atena-tui agents`: what can be given to `--agent`."""

from atena_parsers.errors import AtenaError
from atena_parsers.text import printable


def agents() -> None:
    """List the agents."""
    from atena_models.agents.catalog import agent_names, find_agent

    names = agent_names()
    for name in names:
        try:
            description = find_agent(name).description
        except AtenaError as error:
            description = f"Cannot be used: {error}"
        print(printable(f"{name:<{max(map(len, names))}}  {description}"))
