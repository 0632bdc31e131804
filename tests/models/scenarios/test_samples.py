import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from atena_models.scenarios.samples import LARGEST_BYTES, write_samples
from atena_parsers.captures import read_captures
from atena_parsers.inputs import Input
from atena_samples import SAMPLES
from tests.models.scenarios.reading import column


def assert_forms_agree(folder, sample):
    pcap = (folder / sample.path.name).read_bytes()
    assert len(pcap) <= LARGEST_BYTES
    table = read_captures([Input(sample.name, io.BytesIO(pcap))])
    with (folder / sample.csv_path.name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["No.", "Time", "Source", "Destination", "Protocol", "Length", "Info"]
    assert [row["Length"] for row in rows] == column(table, "length")
    truth = json.loads((folder / sample.truth_path.name).read_text())
    assert truth["version"] == 1
    assert len(truth["incidents"]) == (sample.name != "everyday")
    for incident in truth["incidents"]:
        found = table.take(np.array(incident["rows"]))
        assert set(incident["actors"]) <= {*column(found, "src_ip"), *column(found, "src_mac")}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_shipped_sample_agrees_with_its_csv_and_truth(sample):
    assert_forms_agree(sample.path.parent, sample)


def test_samples_can_be_rebuilt(tmp_path, monkeypatch):
    some = [sample for sample in SAMPLES if sample.name in ("port-scan", "everyday")]
    monkeypatch.setattr("atena_models.scenarios.samples.SAMPLES", some)
    write_samples(tmp_path / "new")
    for sample in some:
        assert_forms_agree(tmp_path / "new", sample)


def test_listing_samples_loads_nothing_heavy():
    code = "import sys, atena_samples; print({'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
