"""A generated capture, the tables that it reads as, and its incidents' rows in each."""

import io
from dataclasses import dataclass, field

import numpy as np

from atena_models.scenarios.truth import Incident
from atena_models.scenarios.views import PACKETS, VIEWS, View, view_of
from atena_parsers.captures import read_captures
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input
from atena_parsers.table import Table


@dataclass(frozen=True, eq=False)
class Scenario:
    pcap: bytes = field(repr=False)
    incidents: tuple[Incident, ...]
    _views: dict[str, View] = field(default_factory=dict, init=False, repr=False)

    def table(self, view: str = PACKETS) -> Table:
        return self._view(view).table

    def truth(self, view: str = PACKETS) -> tuple[Rows, ...]:
        """Each incident's rows in `table(view)`."""
        seen = self._view(view)
        return tuple(seen.rows_of(_shown_rows(incident, seen)) for incident in self.incidents)

    def _view(self, name: str) -> View:
        if name not in VIEWS:
            raise AtenaError(f"no view named {name!r}; choose from {', '.join(VIEWS)}")
        if name not in self._views:
            source = Input("capture.pcap", io.BytesIO(self.pcap))
            self._views[name] = (
                View(read_captures([source])) if name == PACKETS else view_of(self.table(), name)
            )
        return self._views[name]


def _shown_rows(incident: Incident, view: View) -> Rows:
    return (
        incident.rows if view.has_macs else np.setdiff1d(incident.rows, incident.relayed, assume_unique=True)
    )
