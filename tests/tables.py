"""Small tables whose answers can be worked out by hand."""

import pyarrow as pa

from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.syntax import parse
from atena_parsers.column import Column, Kind
from atena_parsers.derived import network_table
from atena_parsers.schema import ATTRIBUTES
from atena_parsers.table import Table

NOON = 1_700_049_600  # 2023-11-15T12:00:00Z


def plain_table(**columns):
    def kind(values):
        return Kind.NUMBER if any(isinstance(value, int | float) for value in values) else Kind.LABEL

    sources = {name: Column.of(values, kind(values)) for name, values in columns.items()}
    return Table(len(next(iter(columns.values()))), sources, list(columns), is_network=False)


def packets_table(**columns):
    size = len(next(iter(columns.values())))
    times = pa.array([(NOON + second) * 10**9 for second in range(size)], pa.timestamp("ns", "UTC"))
    columns = {"number": range(1, size + 1), "time": times} | columns
    sources = {name: Column.of(values, ATTRIBUTES.get(name, Kind.LABEL)) for name, values in columns.items()}
    return network_table(size, sources)


def six_packets():
    return packets_table(
        src_ip=["10.0.0.9", "10.0.0.10", "10.0.0.9", "10.0.1.1", "fe80::1", None],
        dst_ip=["10.0.0.10", "10.0.0.9", "10.0.1.1", "10.0.1.1", "ff02::1", None],
        src_port=[40000, 80, 40001, 53, None, None],
        dst_port=[80, 40000, 53, 53, None, None],
        protocol=["HTTP", "HTTP", "DNS", "DNS", "ICMPv6", "STP"],
        length=[100, 1500, 70, 90, 86, 60],
        info=["GET /admin", "HTTP/1.1 401", "query example.com", "query a, b", "Router Solicitation", None],
    )


def session_after(table, *operations):
    return Session.after(Selection.of(table), map(parse, operations))


def shown(table, *operations):
    """The last display's rows, as tuples of typed values."""
    values = session_after(table, *operations).display.sheet.values()
    return list(zip(*(column.to_pylist() for column in values.columns), strict=True))
