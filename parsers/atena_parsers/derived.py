"""The twelve attributes of a network table, and those that are worked out from them on demand."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.addresses import IPV4_PATTERN, ipv6_texts, key_bytes
from atena_parsers.arrays import factorize, run_starts
from atena_parsers.column import NULL, Column, Kind
from atena_parsers.conversations import Conversations, streams_by_ports
from atena_parsers.schema import ATTRIBUTES
from atena_parsers.table import Lazy, Provenance, Source, Table

_BUCKET_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
# Under a country code, these labels are registries and not domains: example.co.uk.
_SECOND_LEVELS = "ac|co|com|edu|go|gob|gouv|gov|govt|ltd|mil|ne|net|nhs|or|org|plc|sch"
_DOMAIN = rf"(?P<domain>[^.]+\.(?:{_SECOND_LEVELS})\.[a-z]{{2}}|[^.]+\.[^.]+|^[^.]+)\.?$"


def network_table(
    size: int,
    sources: Mapping[str, Source],
    extra_shown: Sequence[str] = (),
    provenance: Provenance | None = None,
) -> Table:
    """A table of `sources`, with every attribute that they lack derived or, failing that, null."""
    kinds = ATTRIBUTES | dict.fromkeys(("event", "name", "transport"), Kind.LABEL)
    defaults: dict[str, Source] = {name: Lazy(partial(_nulls, kind)) for name, kind in kinds.items()}
    defaults["stream"] = Lazy(streams_by_ports)
    defaults |= _conversation_sources()
    defaults["src_net"] = Lazy(partial(_subnets, "src_ip"))
    defaults["dst_net"] = Lazy(partial(_subnets, "dst_ip"))
    defaults["domain"] = Lazy(_domains)
    defaults |= {name: Lazy(partial(_time_buckets, seconds)) for name, seconds in _BUCKET_SECONDS.items()}
    shown = [*ATTRIBUTES, *extra_shown]
    return Table(size, {**defaults, **sources}, shown, is_network=True, provenance=provenance)


def _nulls(kind: Kind, table: Table) -> Column:
    return Column.coded(np.zeros(len(table), np.int32), [], kind)


def _conversation_sources() -> dict[str, Source]:
    shared: list[Conversations] = []

    def build(attribute: Callable[[Conversations], Column], table: Table) -> Column:
        if not shared:
            shared.append(Conversations(table))
        return attribute(shared[0])

    attributes = Conversations.client, Conversations.server, Conversations.service_port, Conversations.outcome
    return {attribute.__name__: Lazy(partial(build, attribute)) for attribute in attributes}


def _subnets(attribute: str, table: Table) -> Column:
    """The /24 of each IPv4 address and the /64 of each IPv6 address. A host name has none."""
    column = table.column(attribute)
    texts = column.dictionary.values
    keys = key_bytes(column.dictionary.address_keys)
    versions = np.where(column.counts, keys[:, 0], 0)  # the other end's addresses share the dictionary
    subnets = pc.utf8_rtrim(pc.if_else(versions == 4, texts, None), "0123456789")
    subnets = _suffixed(subnets, "0/24")
    prefixes = keys[versions == 6, 1:]
    prefixes[:, 8:] = 0
    names = _suffixed(ipv6_texts(prefixes).cast(texts.type), "/64")
    subnets = pc.replace_with_mask(subnets, versions == 6, names)
    return column.mapped(subnets, Kind.LABEL)


def _suffixed(texts: pa.Array, suffix: str) -> pa.Array:
    return pc.binary_join_element_wise(texts, pa.scalar(suffix, texts.type), pa.scalar("", texts.type))


def _domains(table: Table) -> Column:
    column = table.column("name")
    names = pc.utf8_lower(column.dictionary.values)
    domains = pc.struct_field(pc.extract_regex(names, _DOMAIN), "domain")
    is_address = pc.match_substring_regex(names, IPV4_PATTERN)
    return column.mapped(pc.if_else(is_address, names, domains), Kind.LABEL)


def _time_buckets(seconds: int, table: Table) -> Column:
    time = table.column("time")
    width = seconds * 10**9
    buckets = time.dictionary.numbers[1:] // width
    starts = run_starts(buckets)  # times are nearly in order, so runs are few
    places, distinct = factorize(buckets[starts])
    codes = np.append(
        np.int32(NULL), np.repeat(places + 1, np.diff(np.flatnonzero(starts), append=len(starts)))
    )
    floors = pa.array(distinct * width).cast(time.dictionary.values.type)
    return Column.coded(codes.take(time.codes), floors, Kind.TIME)
