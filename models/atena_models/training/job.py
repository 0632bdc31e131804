"""What a training run was asked to do. It is stored beside the checkpoint, so that a run can resume."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from atena_models.storage import read_document, write_document
from atena_parsers.errors import AtenaError

FORMAT, VERSION = "atena-training-job", 1


@dataclass(frozen=True)
class Job:
    agent: str  # the agent to start from
    from_scratch: bool = False  # take only its architecture and recipe
    files: tuple[str, ...] = ()  # a dataset each
    exemplars: tuple[str, ...] = ()  # saved sessions
    scenarios: int | None = None
    weights: Mapping[str, float] = field(default_factory=dict)  # changes to the reward weights
    settings: Mapping[str, Any] = field(default_factory=dict)  # changes to the recipe's settings

    def save(self, path: Path) -> None:
        write_document(path, FORMAT, VERSION, {"job": asdict(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls(**read_document(path, FORMAT, VERSION)["job"])
        except (KeyError, TypeError) as error:
            raise AtenaError(f"{path} is damaged: {error!r}") from None
