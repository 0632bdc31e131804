"""Coverage-guided fuzzing of the readers. It needs `pip install atheris`.

    python fuzz/readers.py captures|logs|messages [FOLDER] [libFuzzer's options, such as -max_total_time=120]

Any input must give a table whose every column can be built, or an `AtenaError`. A window that keeps every
row must change nothing. `messages` runs the filters that reassemble, decrypt and search a capture's bytes.
The corpus starts from the shipped samples and the formats in the tests, and grows in FOLDER if one is given.
Under atheris memory grows with each input, so keep runs short.
"""

import io
import struct
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["atena_parsers", "atena_models"]):
    from atena_models.engine.display_filter import meaning, narrowed  # noqa: F401
    from atena_models.engine.selection import Selection
    from atena_parsers.captures import info, lanes, loading, read_captures  # noqa: F401
    from atena_parsers.captures import sieve as capture_sieve
    from atena_parsers.captures.detail import conversation
    from atena_parsers.errors import AtenaError
    from atena_parsers.inputs import Input, no_progress
    from atena_parsers.logs import read_logs, windowed  # noqa: F401
    from atena_parsers.logs.formats import text_file
    from atena_parsers.logs.options import LogOptions
    from atena_parsers.table import Table
    from atena_parsers.window import Window

sys.path.insert(0, str(Path(__file__).parent.parent))
EVERYTHING = Window(keep=lambda piece: np.ones(len(piece), np.bool_))
DEEP_FILTERS = (
    'http.host == "a" || http contains "ab" || dns.qry.name || dns matches "a.b" || smb2 || kerberos || smtp',
    "tls.handshake.type == 1 || tls.handshake.extensions_server_name",
    "udp.stream == 0 || udp.port == 53 || data.data contains 61:62",
)
SAMPLES = Path(__file__).parent.parent / "sample_logs" / "atena_samples"


def check(read: Callable[[Window | None], Table], data: bytes) -> Table:
    table = read(None)
    for name in table.sources:
        assert len(table.column(name).texts()) == len(table), name
    if len(table) and len(data) % 4 == 0:
        assert len(read(EVERYTHING)) == len(table)
    return table


def at_many_snap_lengths(data: bytes) -> bytes:
    """A capture of one frame, which follows its link type. Most changes to a whole file only damage it."""
    link_type, frame = int.from_bytes(data[:2]), data[2:]
    sizes = [*range(min(len(frame), 200)), len(frame)]
    records = (struct.pack("<8xII", size, len(frame)) + frame[:size] for size in reversed(sizes))
    return struct.pack("<IHH12xI", 0xA1B2C3D4, 2, 4, link_type) + b"".join(records)


def read_capture(data: bytes) -> None:
    # Small chunks, so that short files cross their bounds.
    loading._SMALLEST_CHUNK = loading._LARGEST_CHUNK = 1024
    if loading.container_for(data[:12]) is None:
        data = at_many_snap_lengths(data)
        loading._SMALLEST_CHUNK = loading._LARGEST_CHUNK = len(data)
    with suppress(AtenaError):
        table = check(lambda window: read_captures([Input("in", io.BytesIO(data))], window=window), data)
        conversation(table, np.arange(len(table)))


def read_log(data: bytes) -> None:
    with suppress(AtenaError):
        check(
            lambda window: read_logs([Input("in", io.BytesIO(data))], LogOptions(), no_progress, window), data
        )


def read_messages(data: bytes) -> None:
    with suppress(AtenaError):
        whole = Selection.of(read_captures([Input("in", io.BytesIO(data))]))
        for expression in DEEP_FILTERS:
            with suppress(AtenaError):
                narrowed(whole, expression)


def message_seeds() -> Iterator[bytes]:
    from tests.models.engine.test_reassembly import CASES, data_of

    return map(data_of, CASES)


def capture_seeds() -> Iterator[bytes]:
    from tests.parsers.captures import messages, stacks
    from tests.parsers.captures.craft import pcap, pcapng

    for link_type, frame in (stacks.IPV4_STACKS | stacks.IPV6_STACKS | stacks.OTHER_FRAMES).values():
        yield link_type.to_bytes(2) + bytes(frame)
    yield pcap([stacks.FRAME] * 20) + pcap([stacks.V4] * 20, link_type=101, order=">")
    yield from (b"\0\1" + bytes(message) for message, *_ in messages.MESSAGES.values())
    for sample in sorted(SAMPLES.glob("*.pcap")):
        table = read_captures([Input(sample.name, io.BytesIO(sample.read_bytes()))])
        assert table.provenance.frame
        for row in np.unique(table.column("event").codes, return_index=True)[1].tolist():
            frames = [table.provenance.frame(at).data[:400] for at in range(row, min(row + 3, len(table)))]
            yield pcap(frames) if row % 4 else pcapng([(1, frame) for frame in frames])


def log_seeds() -> Iterator[bytes]:
    from tests.parsers.logs import test_damage, test_dialects, test_resaved

    yield from (b"".join(sample.read_bytes().splitlines(True)[:12]) for sample in SAMPLES.glob("*.csv"))
    for text in (*test_damage.SEEDS, *test_dialects.ONE_FLOW_TWICE.values(), *test_resaved.VARIANTS.values()):
        yield text.encode() if isinstance(text, str) else text


def main() -> None:
    target, seeds = {
        "captures": (read_capture, capture_seeds),
        "logs": (read_log, log_seeds),
        "messages": (read_messages, message_seeds),
    }[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds()):
            Path(corpus, str(number)).write_bytes(seed)
        warnings.simplefilter("error", RuntimeWarning)
        # Small pieces, so that short inputs cross their bounds.
        text_file.PIECE_BYTES = 1024
        capture_sieve._PIECE_PACKETS = 5
        lanes._LANES, lanes._SEARCHED = 4, 64
        atheris.Setup([sys.argv[0], "-max_len=4096", "-timeout=10", *sys.argv[2:], corpus], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
