"""What the judge sees of each lead: its talks' traits, summed up."""

import numpy as np

from atena_models.agents.scout.leads import Leads
from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits import Traits, traits_of
from atena_models.agents.scout.traits.scales import PAUSE_SECONDS, Named, Numbers, evenness, scaled
from atena_parsers.arrays import paired_ids, run_starts
from atena_parsers.column import NULL, Codes

# How a lead began tells who is hostile: an exploit comes in to a service, and a lure is fetched.
_OPENING_TRAITS = (
    *("private_client", "private_server", "low_port", "accepted", "tcp", "arp", "named"),
    *("is_web", "is_windows", "is_login", "is_bare", "largest_up", "upload", "server_fan_out"),
)
_KEYS = ("client", "server", "service_port", "domain", "transport", "client_mac", "server_mac")


def features_of(leads: Leads) -> dict[str, Numbers]:
    """Each between 0 and 1, and a function of the lead's talks alone: not of the filters that name it."""
    traits = traits_of(leads.talks)
    features = {f"mean_{name}": leads.sum(values) / leads.sizes for name, values in traits.averaged.items()}
    features |= {f"peak_{name}": leads.peak(values) for name, values in traits.peaks.items()}
    openers = leads.members[leads.starts]
    features |= {f"first_{name}": traits.averaged[name].take(openers) for name in _OPENING_TRAITS}
    for part in (_amounts, _variety, _timing, _setting):
        features.update(part(leads, traits))
    return features


def _amounts(leads: Leads, traits: Traits) -> Named:
    totals = {name: leads.sum(values) for name, values in traits.counts.items()}
    rows, size = totals.pop("rows"), totals.pop("bytes")
    up, size_up = totals.pop("up"), totals.pop("bytes_up")
    yield "talks", scaled(leads.sizes, 3000)
    yield "rows", scaled(rows, 20_000)
    yield "bytes_up", scaled(size_up / 100, 2e5)
    yield "rows_share_up", up / rows
    yield "bytes_share_up", size_up / np.maximum(size, 1)
    yield "size_up", scaled(size_up / np.maximum(up, 1) - 42, 1500)
    yield "size_down", scaled((size - size_up) / np.maximum(rows - up, 1) - 42, 1500)
    for name, total in totals.items():
        yield f"count_{name}", scaled(total, 1000)
        yield f"share_{name}", total / rows


def _variety(leads: Leads, traits: Traits) -> Named:
    talks = leads.talks
    columns = {name: talks.keys[name].codes for name in _KEYS} | {"name": traits.name}
    columns |= {attr: talks.table.column_at(attr, talks.first).codes for attr in ("src_port", "dst_net")}
    columns["size"] = (traits.counts["bytes_up"] % 2**31).astype(np.int32)
    for name, codes in columns.items():
        distinct, commonest = _distinct_and_commonest(leads, codes)
        yield f"distinct_{name}", scaled(distinct, 1000)
        yield f"varied_{name}", distinct / leads.sizes
        yield f"commonest_{name}", commonest / leads.sizes
    yield "names_in_talk", scaled(leads.peak(_names_in_each(talks)), 300)


def _distinct_and_commonest(leads: Leads, codes: Codes) -> tuple[Numbers, Numbers]:
    pairs = np.sort(leads.owners.astype(np.int64) << 32 | codes.take(leads.members))
    runs = np.flatnonzero(run_starts(pairs))
    lengths = np.diff(runs, append=len(pairs)) * (pairs[runs] & 0xFFFFFFFF != NULL)
    firsts = np.searchsorted(runs, leads.starts)
    return np.add.reduceat(np.minimum(lengths, 1), firsts), np.maximum.reduceat(lengths, firsts)


def _names_in_each(talks: Talks) -> Numbers:
    codes = talks.column("name").codes
    named = np.flatnonzero(codes)
    pairs = np.sort(talks.of_row[named].astype(np.int64) << 32 | codes[named])
    return np.bincount(pairs[run_starts(pairs)] >> 32, minlength=len(talks))


def _timing(leads: Leads, traits: Traits) -> Named:
    starts, owners = traits.start.take(leads.members), leads.owners
    last = np.maximum.reduceat(traits.end.take(leads.members), leads.starts)
    span = last - np.minimum.reduceat(starts, leads.starts)
    yield "span", scaled(span, 3600)
    yield "talk_rate", scaled(10 * leads.sizes / (span + 1), 10_000)
    yield "row_rate", scaled(10 * leads.sum(traits.counts["rows"]) / (span + 1), 100_000)
    gaps, follows = np.abs(np.diff(starts)), owners[1:] == owners[:-1]
    pauses = follows & (gaps > PAUSE_SECONDS)
    yield "even_starts", evenness(owners[1:][follows], gaps[follows], len(leads))
    yield "even_bursts", evenness(owners[1:][pauses], gaps[pauses], len(leads))
    yield "bursts", scaled(np.bincount(owners[1:][pauses], minlength=len(leads)), 200)
    yield "even_bytes", evenness(owners, traits.counts["bytes"].take(leads.members), len(leads))


def _setting(leads: Leads, traits: Traits) -> Named:
    """How the lead sits among its hosts' other talks, and what the file can show at all."""
    talks = leads.talks
    client, server = talks.keys["client"].codes, talks.keys["server"].codes
    space = len(talks.keys["client"].dictionary)
    pairs, _ = paired_ids(np.minimum(client, server), space, np.maximum(client, server), space)
    for name, codes in (("client", client), ("server", server), ("pair", 1 + pairs.astype(np.int32))):
        owners, _ = _distinct_and_commonest(leads, codes)
        shares = leads.sum(1 / np.bincount(codes).take(codes))
        yield f"share_of_{name}", np.minimum(shares / np.maximum(owners, 1), 1)
    sees_events = talks.column("event").codes.any()
    abilities = {
        "sees_macs": talks.keys["client_mac"].codes.any(),
        "sees_events": sees_events,
        "sees_lengths": traits.counts["bytes"].any(),
        "sees_flows": traits.counts["rows"].sum() < 1.05 * len(talks) and not sees_events,
        "sees_fractions": (traits.start % 1).any(),
    }
    for name, able in abilities.items():
        yield name, np.full(len(leads), able)
