"""What the rows show of a MAC that goes by other hosts' addresses."""

from dataclasses import dataclass

import numpy as np

from atena_models.engine.grouping import paired, partners
from atena_models.words.part import Part
from atena_models.words.phrases import commonest, counted, distinct, one_or_many
from atena_models.words.stories import Story, claims, stories
from atena_parsers import events
from atena_parsers.addresses import GROUP_ADDRESS_PATTERN
from atena_parsers.column import NULL, Column, Mask, joined

_BROADCAST = "ff:ff:ff:ff:ff:ff"


@dataclass(frozen=True)
class Spoof:
    parties: tuple[str, ...]  # the MAC, and its own address if it shows one
    victims: Column
    story: Story
    sequel: Story | None = None  # what others did next


def misdelivered(source: Column, source_mac: Column, destination: Column, destination_mac: Column) -> Mask:
    """For each packet, whether those for its source address all go to other MACs than it came from."""
    is_delivered = (destination_mac.codes != NULL) & ~destination_mac.holds(_BROADCAST)
    pairs, count = paired(joined(source, destination), joined(source_mac, destination_mac))
    sender, receiver = np.split(pairs, 2)
    is_reached = np.bincount(destination.codes, is_delivered, len(destination.dictionary)) > 0
    is_reached[NULL] = False
    is_reached_there = np.bincount(receiver, is_delivered, count) > 0
    return np.asarray((source_mac.codes != NULL) & is_reached[source.codes] & ~is_reached_there[sender])


def spoof_in(part: Part) -> Spoof | None:
    """False claims by ARP if there are any, and else packets under a forged address."""
    mac = _arp_claimant(part)
    if mac and _is_disputed(mac, part):
        return _poisoning(mac, part)
    return _forgery(part) or (_poisoning(mac, part) if mac else None)


def _arp_claimant(part: Part) -> str | None:
    """The MAC that claims the most addresses by ARP and, among those, sends the most replies."""
    arp = part.having("transport", events.ARP)
    senders = arp["src_mac"]
    if not distinct(senders):
        return None
    replies = arp.having("event", events.ARP_REPLY)["src_mac"].counts
    ranked = np.lexsort((senders.counts, replies, partners(senders, arp["src_ip"])))
    return senders.dictionary.text(int(ranked[-1]))


def _is_disputed(mac: str, part: Part) -> bool:
    """Whether the MAC claims two addresses, or one that another MAC claims too."""
    arp = part.everything.having("transport", events.ARP)
    claimed = arp.having("src_mac", mac)["src_ip"]
    return distinct(claimed) > 1 or bool((partners(arp["src_ip"], arp["src_mac"])[claimed.codes] > 1).any())


def _poisoning(mac: str, part: Part) -> Spoof:
    everything = part.everything
    is_sender = everything["src_mac"].holds(mac)
    arp = everything.only(is_sender).having("transport", events.ARP)
    by_others = ~is_sender & (everything["src_mac"].codes != NULL)
    used_by_others = everything.only(by_others)["src_ip"].counts > 0
    offered = arp.having("event", events.ARP_REPLY)["src_ip"].counts > 0
    # Its own address is one that no other MAC uses. Where no rival is seen, one that it never offers.
    has_rival = (used_by_others & (arp["src_ip"].counts > 0)).any()
    is_own = (~used_by_others & (has_rival | ~offered)).take(arp["src_ip"].codes)
    own, lies = arp.only(is_own)["src_ip"], arp.only(~is_own) or arp
    address = commonest(own)[0]
    received = everything.having("dst_mac", mac)
    diverted = ~received["transport"].holds(events.ARP) & ~received["dst_ip"].holds(address or mac)
    # A log may have MACs for its ARP rows alone.
    can_tell = distinct(everything.having("transport", events.TCP, events.UDP, events.ICMP)["dst_mac"])
    outcome = f"{counted(int(diverted.sum()), 'packet')} for other hosts went to it" if can_tell else ""
    story = Story(claims(lies, {}), outcome, lies.rows)
    return Spoof((mac, address) if address else (mac,), lies["dst_ip"], story)


def _forgery(part: Part) -> Spoof | None:
    packets = part.everything.only(~part.everything["transport"].holds(events.ARP))
    (source, destination), macs = (part.table.ends_at(attr, packets.rows) for attr in ("host", "mac"))
    astray = packets.rows[misdelivered(source, macs[0], destination, macs[1])]
    senders = part.only(np.isin(part.rows, astray))["src_mac"]
    if (mac := commonest(senders)[0]) is None:
        return None
    # Nothing was sent back to some of the forged addresses. Only those that reach this MAC are its own.
    is_own = np.bincount(destination.codes, macs[1].holds(mac), len(destination.dictionary)) > 0
    sent = packets.rows[macs[0].holds(mac) & ~is_own.take(source.codes)]
    forged = part.only(np.isin(part.rows, sent))
    owners, receivers = (one_or_many(forged[attr], "address", {}) for attr in ("src_ip", "dst_ip"))
    deed = f"{mac} sent {counted(len(forged), 'packet')} to {receivers} as {owners}{forged.span}"
    outcome, sequel = _result(forged, part)
    # What is sent to everyone is aimed at the host that gets the replies.
    to_everyone = forged["dst_ip"].dictionary.matches(GROUP_ADDRESS_PATTERN)[forged["dst_ip"].codes].all()
    victims = forged["src_ip" if to_everyone else "dst_ip"]
    return Spoof((mac,), victims, Story(deed, outcome, forged.rows), sequel)


def _result(forged: Part, part: Part) -> tuple[str, Story | None]:
    """How the forged packets fared, or else the story of the rows around them."""
    story = next(stories(part, {}), None)
    if story is None or not np.isin(forged.rows, story.rows).any():
        return "", story
    # That a connection was accepted says nothing of the segments that are slipped into it later.
    is_injected = forged["transport"].holds(events.TCP).all() and not forged["event"].holds(events.SYN).any()
    return "" if is_injected else story.outcome, None
