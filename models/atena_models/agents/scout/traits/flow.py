"""How much each talk carried, which way, and at what pace."""

import numpy as np

from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits.scales import PAUSE_SECONDS, Named, Numbers, evenness, greatest, scaled
from atena_parsers import events
from atena_parsers.arrays import grouped_order, run_starts
from atena_parsers.column import NULL, Kind

_FULL_FRAME, _BARE_FRAME = 1500, 54


class Flow:
    """The rows' lengths and times, put in the order of their talks. "Up" is from the client."""

    def __init__(self, talks: Talks) -> None:
        order = grouped_order(talks.of_row)
        self._count = len(talks)
        self._owners, self._is_up = talks.of_row.take(order), talks.from_client.take(order)
        self._lengths = talks.column("length").numbers().astype(np.float64).take(order)
        self._seconds = _seconds(talks).take(order)
        self._is_bare = talks.column("event").holds(events.ACK, events.FIN, events.RST).take(order)
        firsts = np.flatnonzero(run_starts(self._owners))
        self.start, self.end = (
            extreme.reduceat(self._seconds, firsts) for extreme in (np.minimum, np.maximum)
        )
        self._sides = 2 * self._owners + self._is_up
        down, up = np.bincount(self._sides, minlength=2 * len(talks)).reshape(-1, 2).T
        bytes_down, bytes_up = np.bincount(self._sides, self._lengths, 2 * len(talks)).reshape(-1, 2).T
        self.counts = {"rows": up + down, "up": up, "bytes": bytes_up + bytes_down, "bytes_up": bytes_up}

    def sizes(self) -> Named:
        counts, largest = self.counts, greatest(self._sides, self._lengths, 2 * self._count)
        for way, lengths in (("down", largest[::2]), ("up", largest[1::2])):
            payloads = np.minimum(lengths, _FULL_FRAME) - _BARE_FRAME
            yield f"largest_{way}", scaled(payloads, _FULL_FRAME - _BARE_FRAME)
        yield "rows_up", scaled(counts["up"], 5000)
        yield "rows_down", scaled(counts["rows"] - counts["up"], 5000)
        yield "bytes_up", scaled(counts["bytes_up"] / 100, 1e5)
        yield "bytes_down", scaled((counts["bytes"] - counts["bytes_up"]) / 100, 1e5)
        yield "upload", counts["bytes_up"] / np.maximum(counts["bytes"], 1)
        yield "duration", scaled(self.end - self.start, 3600)
        yield from self._initiative()

    def _initiative(self) -> Named:
        """Who breaks a silence. In a reverse shell it is the server."""
        after = np.flatnonzero(np.diff(self._seconds) > PAUSE_SECONDS) + 1
        after = after[(self._owners[after] == self._owners[after - 1]) & ~self._is_bare[after]]
        by_server, by_client = np.bincount(self._sides[after], minlength=2 * self._count).reshape(-1, 2).T
        yield "server_prompts", scaled(by_server, 100)
        yield "server_leads", by_server / (by_server + by_client + 1)

    def rhythm(self) -> Named:
        """How evenly the client's rows are spaced and sized."""
        places = np.flatnonzero(self._is_up)
        owners, gaps = self._owners.take(places), np.diff(self._seconds.take(places))
        pauses = np.flatnonzero((owners[1:] == owners[:-1]) & (gaps > PAUSE_SECONDS))
        yield "even_pauses", evenness(owners[pauses], gaps[pauses], self._count)
        yield "pauses", scaled(np.bincount(owners[pauses], minlength=self._count), 200)
        yield "even_sizes", evenness(owners, self._lengths.take(places), self._count)


def _seconds(talks: Talks) -> Numbers:
    """Since the earliest row; 0 where the time is unknown."""
    time = talks.column("time")
    if time.kind is not Kind.TIME:
        return np.zeros(len(time))
    nanos, known = time.numbers(), time.codes != NULL
    nanos -= nanos.min(where=known, initial=np.iinfo(np.int64).max)
    nanos *= known
    return np.asarray(nanos / 1e9)
