"""What the rows show of a MAC that claims other hosts' addresses."""

from dataclasses import dataclass

import numpy as np

from atena_models.engine.grouping import partners
from atena_models.words.part import Part
from atena_models.words.phrases import commonest, counted, distinct
from atena_models.words.stories import Story, claims
from atena_parsers import events
from atena_parsers.column import Column
from atena_parsers.table import Table


@dataclass(frozen=True)
class Spoof:
    parties: tuple[str, ...]  # the MAC, and its own address if it shows one
    victims: Column
    story: Story


def spoofer(part: Part) -> str | None:
    """The MAC that claims the most addresses by ARP and, among those, sends the most replies."""
    arp = part.having("transport", events.ARP)
    senders = arp["src_mac"]
    if not distinct(senders):
        return None
    replies = arp.having("event", events.ARP_REPLY)["src_mac"].counts
    ranked = np.lexsort((senders.counts, replies, partners(senders, arp["src_ip"])))
    return senders.dictionary.text(int(ranked[-1]))


def spoof_by(mac: str, table: Table) -> Spoof:
    everything = Part(table, np.arange(len(table)))
    is_sender = everything["src_mac"].holds(mac)
    arp = everything.only(is_sender).having("transport", events.ARP)
    used_by_others = everything.only(~is_sender)["src_ip"].counts > 0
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
    return Spoof(
        (mac, address) if address else (mac,), lies["dst_ip"], Story(claims(lies, {}), outcome, lies.rows)
    )
