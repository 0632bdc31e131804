"""Coverage-guided fuzzing of what a user types or loads. Needs `pip install atheris`.

    python -m fuzz.inputs KIND [-max_total_time=30] [other libFuzzer options, or a file to replay]

KIND is operations, wireshark_filter, session, known, targets, agent, answer_key or typed_answer. A fault is
any exception but `AtenaError`, or a run of over ten seconds; its input is written to the current folder.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["atena_models", "atena_tui"]):
    from atena_parsers.errors import AtenaError
    from tests.tui.untrusted import EXAMPLES


def main() -> None:
    kinds = {take.__name__: take for take in EXAMPLES}
    if len(sys.argv) < 2 or sys.argv[1] not in kinds:
        sys.exit(__doc__)
    take, options = kinds[sys.argv[1]], sys.argv[2:]
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        for number, example in enumerate(EXAMPLES[take]):
            (corpus / str(number)).write_text(example)

        def attempt(data: bytes) -> None:
            with suppress(AtenaError):
                take(data, Path(scratch))

        is_replay = any(not option.startswith("-") for option in options)
        atheris.Setup([sys.argv[0], "-timeout=10", *options, *[str(corpus)] * (not is_replay)], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
