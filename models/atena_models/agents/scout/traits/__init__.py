"""What each talk was like, as numbers. None of them is an address, a port or a name.

Stored agents ask for these by name, so a trait may be added but never changed or renamed.
"""

from dataclasses import dataclass

from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits import claims, content, parties
from atena_models.agents.scout.traits.flow import Flow
from atena_models.agents.scout.traits.scales import Numbers, greatest
from atena_parsers.column import Codes


@dataclass(frozen=True)
class Traits:
    averaged: dict[str, Numbers]  # a lead has the mean of each over its talks
    peaks: dict[str, Numbers]  # and the greatest of each of these
    counts: dict[str, Numbers]  # and the sum of each of these
    start: Numbers  # seconds
    end: Numbers
    name: Codes  # one of the names that the talk carries


def traits_of(talks: Talks) -> Traits:
    flow, events = Flow(talks), content.event_counts(talks)
    name = greatest(talks.of_row, talks.column("name").codes, len(talks))
    peaks = dict(
        [
            *flow.sizes(),
            *claims.by_arp(talks, events),
            *claims.by_dhcp(talks),
            *claims.forged(talks, flow.counts),
            *parties.call_backs(talks, flow.start),
            *content.names(talks, name),
            *content.web_messages(talks),
        ]
    )
    averaged = dict(
        [
            *peaks.items(),
            *((f"has_{label}", found > 0) for label, found in events.items()),
            *content.protocols(talks),
            *parties.services(talks),
            *parties.addresses(talks),
            *parties.neighbourhood(talks),
            *flow.rhythm(),
        ]
    )
    return Traits(averaged, peaks, flow.counts | events, flow.start, flow.end, name)
