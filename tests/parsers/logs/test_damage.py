"""Bad input gives a table with a warning or one clear error, and nothing else."""

import io
import json
import random
from contextlib import suppress

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from atena_parsers.errors import AtenaError
from atena_parsers.logs import limits
from atena_parsers.logs.formats import json_lines
from tests.parsers.logs.reading import everything, read, rows, texts
from tests.parsers.logs.test_firewalls import FAST_ALERTS, FILTERLOG, ONE_CONNECTION
from tests.parsers.logs.test_flows import AZURE
from tests.parsers.logs.test_resaved import CLEAN, VARIANTS
from tests.parsers.logs.test_tshark import EK
from tests.parsers.logs.test_vendors import AWS_ROWS, ZEEK_CONN, ZEEK_DNS, lines

FLOW = {"ts": 1700000000.5, "src_ip": "10.0.0.1", "dst_ip": "10.0.0.2", "dst_port": 80, "a": {"b": [1, 2]}}


def parquet_bytes():
    file = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist([FLOW] * 3), file)
    return file.getvalue()


SEEDS = [
    *(
        text.encode()
        for text in (CLEAN, VARIANTS["all quoted"], VARIANTS["decimal commas"], VARIANTS["JSON"])
    ),
    *(text.encode() for text in (ZEEK_CONN + ZEEK_DNS, AWS_ROWS, lines(FLOW, FLOW, FLOW))),
    b"time=01/02/2024 src=10.0.0.1 dst=::1 dpt=80 proto=6 flags=S\n" * 3,
    *(text.encode() for text in (AZURE, EK, FAST_ALERTS, FILTERLOG)),
    *(f"{line}\n{line}\n".encode() for line in ONE_CONNECTION.values()),
    parquet_bytes(),
]
PIECES = [
    b'"',
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"#",
    b"{",
    b"}",
    b"[",
    b"-",
    b"\0",
    b"\xff",
    b"9" * 25,
]
PIECES += [b"1e999", b"null", b"\\ud800", b":", b".", b"\xd9\xa3"]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.sampled_from([b"", *PIECES])) + data[start + draw(st.integers(0, 40)) :]
    return data


@settings(max_examples=200)
@given(st.one_of(st.binary(), st.lists(st.sampled_from(PIECES)).map(b"".join), damaged(), damaged()))
@example(b"\xef\xbb\xbf")
@example(b'{"a": 1}\nnull\n{"a": 2}\n')
def test_any_bytes_give_a_table_or_our_error(data):
    with suppress(AtenaError):
        table = read(data)
        assert all(len(values) == len(table) for values in everything(table).values())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (random.Random(1).randbytes(5000), "binary data"),
        (b"\x7fELF\x02\x01\x01" + bytes(200) + b"text", "binary data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10", "binary data"),
        (b"PK\x03\x04" + bytes(20), "save the sheet as CSV"),
        (b"hello world\n", "not a table"),
        (
            b"It was late, and the office was empty.\nNobody had read the alert, or the one before it.\n",
            "not a table",
        ),
        (b"import os\n\ndef main(a, b):\n    print(a, b)\n    return 1\n", "not a table"),
        (b"<html>\n<body>\n<p>Sign in</p>\n</body>\n</html>\n", "not a table"),
        (b" \n\n", "empty"),
        (b"[]", "no records"),
        (parquet_bytes()[:-30], "damaged or unsupported Parquet"),
        (b"a,b\n1," + b"x" * (limits.MAX_LINE_BYTES + 1), "line 2 is longer than the limit"),
        (b",".join(b"c%d" % n for n in range(5000)) + b"\n", "limit of 4,000 columns"),
        (b"".join(b'{"k%d": 1}\n' % n for n in range(5000)), "limit of 4,000 columns"),
        (b"a," * 100_000 + b"\n1\n", "first line is longer than the limit"),
        (b"".join(b'{"k%d":1}\n' % (n % 3900) for n in range(520_000)), "2,000,000,000 cells"),
        (b'{"a": 1,\n}', "no records: .*line [12]"),
        (b'{"a":' * 100 + b"1" + b"}" * 100, "limit of 64 levels"),
        (b'{"a": 1}\n' * 200 + b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "limit of 64 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(AtenaError, match=f"^log1: .*{cause}"):
        read(data)


@pytest.mark.parametrize(
    ("text", "kept", "warning"),
    [
        (
            'Title\n\na,b,c\n1,"x\ny",z\n2,x\n\n3,x,z\n4,x,z,w\n5,x,z\n6,x,z\n',
            "1356",
            "2 malformed rows (not 3 fields) at lines 6, 9",
        ),
        (
            '"a","b","c"\n"1","x","z"\n"2","x\n"3","x","z"\n"4","x","z"\n',
            "134",
            "1 malformed row (not 3 fields) at line 3",
        ),
        (
            "#fields\ta\tb\n#types\tcount\tstring\n1\tx\n#close\tx\n2\tx\n3",
            "12",
            "1 malformed row (not 2 fields) at line 6",
        ),
        (
            '{"a": 1}\n{"a": \n\n{"a": 3}\n[4]\n{"a": 5}\n',
            "135",
            "2 malformed rows (not a JSON object) at lines 2, 5",
        ),
        ('": 0}\n{"a": 1}\n{"a": 2}\n', "12", "at line 1"),
        ('[\n {"a": 1},\n {"a": 2},\n {"a', "12", "line 4"),
    ],
)
def test_malformed_rows_are_counted_with_their_lines(text, kept, warning):
    table = read(text)
    assert texts(table, "a") == list(kept)
    assert warning in table.provenance.warnings[0]


def test_a_quote_that_nothing_closes_swallows_no_rows():
    assert texts(read('a\tb\n1\t"x\n2\t"y" z\n3\tw\n'), "b") == ['"x', '"y" z', "w"]


def test_an_unreadable_port_is_reported_and_its_column_kept():
    table = read(
        "src_ip,dst_ip,Dst Port\n10.0.0.1,10.0.0.2,70000\n10.0.0.1,10.0.0.2,-\n10.0.0.1,10.0.0.2,80\n"
    )
    assert (texts(table, "dst_port"), texts(table, "Dst Port")) == ([None, None, "80"], ["70000", None, "80"])
    assert "1 value is not a port, first '70000' in row 1" in table.provenance.warnings[0]


def test_json_reads_the_same_whichever_parser_takes_a_block(monkeypatch):
    records = [{"n": n, "list": [{"x": 1.0}, {"x": 2.5}], "flag": True} for n in range(300)]
    records[150] |= {"n": "many", "late": {"key": "\ud800"}}
    monkeypatch.setattr(json_lines, "_BLOCK_BYTES", 2000)
    table = read(lines(*records))
    assert everything(table) == everything(read(json.dumps(records)))
    assert rows(table, "n list.x flag late.key")[149:151] == ["149|1,2.5|true|", "many|1,2.5|true|\\ud800"]


def test_rare_keys_take_little_memory():
    counters = {"stats": {f"c{n}": n for n in range(300)}}
    before = pa.total_allocated_bytes()
    table = read(lines(counters, *[FLOW] * 10_000))
    assert pa.total_allocated_bytes() - before < 300 * 10_000
    assert texts(table, "stats.c7")[:2] == ["7", None]


def test_a_long_text_that_parquet_repeats_is_refused_before_it_is_copied():
    repeated = pa.DictionaryArray.from_arrays(pa.repeat(0, 50_000), ["x" * 100_000])
    file = io.BytesIO()
    parquet.write_table(pa.table({"a": repeated}), file, store_schema=False, write_statistics=False)
    with pytest.raises(AtenaError, match="a column passes the limit"):
        read(file.getvalue())


def test_rare_keys_keep_their_rows_across_blocks(monkeypatch):
    monkeypatch.setattr(json_lines, "_BLOCK_BYTES", 2000)
    records = [
        {"n": n, **({"rare": n if n < 300 else "x"} if n % 100 in (0, 99) else {})} for n in range(500)
    ]
    expected = [str(record["rare"]) if "rare" in record else None for record in records]
    assert texts(read(lines(*records)), "rare") == texts(read(json.dumps(records)), "rare") == expected
