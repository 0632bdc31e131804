"""Signs that a machine goes by an address, or plays a part, that is not its own."""

import numpy as np

from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits.scales import Named, Numbers, greatest, scaled
from atena_models.engine.grouping import paired, partners
from atena_models.words.spoofing import misdelivered
from atena_parsers import events
from atena_parsers.column import joined


def by_arp(talks: Talks, event_counts: dict[str, Numbers]) -> Named:
    """An address that two MACs claim, a MAC that claims two addresses, and replies that nobody asked for."""
    places = np.flatnonzero(talks.keys["transport"].holds(events.ARP).take(talks.of_row))
    mac, address = (talks.table.ends(attr)[0].take(talks.rows[places]) for attr in ("mac", "host"))
    address = address.null_unless(~address.holds("0.0.0.0"))  # a probe claims nothing
    rivals, aliases = partners(address, mac).take(address.codes), partners(mac, address).take(mac.codes)
    for label, others in (("contested", rivals), ("two_faced", aliases)):
        peak = greatest(talks.of_row[places], others - 1, len(talks))
        yield label, peak > 0
        yield f"{label}_by", scaled(peak, 20)
        is_doubtful = np.bincount(mac.codes, others > 1, len(mac.dictionary)) > 0
        yield (
            f"{label}_mac",
            is_doubtful[talks.keys["client_mac"].codes] | is_doubtful[talks.keys["server_mac"].codes],
        )
    pairs, _ = paired(talks.keys["client"], talks.keys["server"])
    surplus = np.bincount(pairs, event_counts["is_at"] - event_counts["who_has"]).take(pairs)
    yield "unasked", scaled(surplus * (event_counts["is_at"] > 0), 20)


def by_dhcp(talks: Talks) -> Named:
    """Two servers that offer leases in one subnet."""
    places = np.flatnonzero(talks.column("event").holds("DHCP Offer"))
    rows, rivals = talks.rows[places], np.zeros(len(places), np.intp)
    if len(rows):
        subnet, server = (talks.table.column_at(attr, rows) for attr in ("src_net", "src_ip"))
        rivals = partners(subnet, server).take(subnet.codes) - 1
    yield "rival_offers", greatest(talks.of_row[places], rivals, len(talks)) > 0


def forged(talks: Talks, counts: dict[str, Numbers]) -> Named:
    """Each direction of a talk is looked at as one packet would be."""
    keys = talks.keys
    is_sent = np.concatenate([counts["up"] > 0, counts["rows"] > counts["up"]])
    is_sent &= np.tile(~keys["transport"].holds(events.ARP), 2)
    source, source_mac, destination, destination_mac = (
        joined(keys[first + suffix], keys[second + suffix]).null_unless(is_sent)
        for first, second in (("client", "server"), ("server", "client"))
        for suffix in ("", "_mac")
    )
    is_astray = misdelivered(source, source_mac, destination, destination_mac)
    # A router that never receives is one of a pair. A forger has, or had, traffic of its own.
    signs = {
        "astray": is_astray,
        "astray_from_listener": is_astray & (destination_mac.counts > 0).take(source_mac.codes),
        "astray_beside_owner": is_astray & (partners(source, source_mac) > 1).take(source.codes),
        "astray_addresses": is_astray * scaled(partners(source_mac, source), 100).take(source_mac.codes),
    }
    for label, values in signs.items():
        for side, half in zip(("client", "server"), np.split(values, 2), strict=True):
            yield f"{side}_{label}", half
