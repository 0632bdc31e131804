"""Times as the analyst reads them: in one zone, which is always named."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from atena_parsers.errors import AtenaError

LOCAL = "local"
_STAMP = r"\d{4}-\d\d-\d\dT[\d:.]+Z?"
_PERIOD = re.compile(rf"(?<!\S)(\S+) >= ({_STAMP}) and \1 < ({_STAMP})")
_INSTANT = re.compile(r"\b((?:time|second|minute|hour) [=!<>]=?) (\d{4}-\d\d-\d\dT[\d:]+Z)")


@dataclass(frozen=True)
class Moment:
    date: str  # empty for a relative time
    time: str
    zone: str

    def __str__(self) -> str:
        return f"{self.date} {self.time} {self.zone}".strip()


@dataclass(frozen=True)
class Clock:
    zone: tzinfo | None = UTC  # None is this machine's own

    @classmethod
    def named(cls, name: str) -> "Clock":
        if name.lower() == LOCAL:
            return cls(None)
        if name.lower() == "utc":
            return cls(UTC)
        try:
            return cls(datetime.strptime(name, "%z").tzinfo if name[:1] in ("+", "-") else ZoneInfo(name))
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise AtenaError(
                f"no time zone named {name!r}; write one like Europe/Paris, +05:30, UTC or {LOCAL}"
            ) from None

    def read(self, text: str, timespec: str = "seconds") -> Moment:
        """A time as the table prints it. One that has no zone in the file is not given one."""
        if "T" not in text:
            whole, _, fraction = text.partition(".")
            return Moment("", text if timespec == "microseconds" else f"{whole}.{fraction[:3]:0<3}", "s")
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is not None:
            moment = moment.astimezone(self.zone)
        return Moment(str(moment.date()), moment.time().isoformat(timespec), moment.tzname() or "(no zone)")

    def zoned(self, typed: str) -> str:
        """A typed date or time with this clock's zone, unless it names its own or is a number of seconds."""
        if self.zone is not UTC and "-" in typed:
            with suppress(ValueError, OverflowError):
                if (moment := datetime.fromisoformat(typed)).tzinfo is None:
                    return moment.replace(tzinfo=self.zone).astimezone(self.zone).isoformat()
        return typed

    def reworded(self, text: str) -> str:
        """A sentence or a description of rows, with its conditions on time as this clock would say them."""
        with suppress(ValueError, OverflowError):
            text = _PERIOD.sub(self._period, text)
            text = _INSTANT.sub(lambda found: f"{found[1]} {self.read(found[2])}", text)
        return text

    def _period(self, found: re.Match[str]) -> str:
        name, first, last = found.groups()
        return f"{name} {self.span(first, last, 'auto')}"

    def span(self, first: str, last: str, timespec: str = "seconds") -> str:
        start, end = self.read(first, timespec), self.read(last, timespec)
        if start == end:
            return str(start)
        since = f"{start.date} {start.time}" if start.zone == end.zone else str(start)
        return f"{since} to {end if start.date != end.date else f'{end.time} {end.zone}'}".strip()
