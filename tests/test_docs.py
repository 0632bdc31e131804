"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/weights/*.md")])


def examples(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [pytest.param(code, id=page.name) for page in PAGES for code in pattern.findall(page.read_text())]


@pytest.fixture
def beside_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_logs").symlink_to(ROOT / "sample_logs")
    (tmp_path / "capture.pcap").write_bytes((ROOT / "sample_logs/atena_samples/exploit.pcap").read_bytes())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(code, beside_samples):
    exec(code, {})


@pytest.mark.parametrize("transcript", examples("console"))
def test_commands_print_what_the_manual_shows(transcript, beside_samples):
    for exchange in re.split(r"^\$ atena-tui ", transcript, flags=re.MULTILINE)[1:]:
        command, *shown = exchange.splitlines()
        arguments = [sys.executable, "-m", "atena_tui", *shlex.split(command)]
        printed = " ".join(
            subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()
        )
        assert [line for line in shown if line != "..." and " ".join(line.split()) not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
