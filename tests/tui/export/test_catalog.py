import shutil
import stat
import sys
from dataclasses import replace

import pytest

from atena_models.exploration.saved import InputFile, SavedSession
from atena_parsers.errors import AtenaError
from atena_tui.export.catalog import EXPORTS, WouldOverwriteError, find_export
from atena_tui.request import Request
from tests.parsers.captures.craft import read
from tests.tables import plain_table
from tests.tui.export.subjects import subject_of

CSV = find_export("csv")


@pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export.key)
def test_each_export_is_private_and_overwrites_only_when_asked(export, subject, tmp_path):
    path = tmp_path / f"out{export.suffix}"
    path.write_text("earlier")
    with pytest.raises(WouldOverwriteError):
        export.write(subject, path)
    assert path.read_text() == "earlier"
    export.write(subject, path, overwrite=True)
    assert path.read_bytes() not in (b"", b"earlier")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]
    if export.text:
        assert path.read_text() == export.text(subject).text + "\n"


@pytest.mark.parametrize("name", ["inputs/a.pcap", "inputs/../inputs/a.pcap", "soft", "hard"])
@pytest.mark.parametrize("given", ["inputs", "inputs/a.pcap", "soft"])
def test_an_input_is_never_overwritten(subject, tmp_path, name, given):
    (tmp_path / "inputs").mkdir()
    (original := tmp_path / "inputs/a.pcap").write_text("evidence")
    (tmp_path / "soft").symlink_to(original)
    (tmp_path / "hard").hardlink_to(original)
    with pytest.raises(AtenaError, match="is an input"):
        CSV.write(
            replace(subject, request=Request((str(tmp_path / given),))), tmp_path / name, overwrite=True
        )
    assert original.read_text() == "evidence"


def test_a_folder_is_not_replaced(subject, tmp_path):
    with pytest.raises(AtenaError, match="not a regular file"):
        CSV.write(subject, tmp_path, overwrite=True)


def test_rows_are_exported_as_they_are_sorted(subject, tmp_path):
    sheet = subject.display.sheet.sorted_by("number", descending=True)
    CSV.write(replace(subject, sheet=sheet), tmp_path / "out")
    assert [line[0] for line in (tmp_path / "out").read_text().splitlines()[1:]] == list("87654321")


def test_only_fitting_exports_are_offered():
    unfit = {export.key for export in EXPORTS if not export.suits(plain_table(a=[1]))}
    assert unfit == {"pcap", "pcapng", "wireshark", "indicators"}


def test_query_exports_by_format_or_suffix(run, capture, tmp_path):
    query = "query", capture, "-e", "filter src_ip == 10.0.0.2"
    assert run(*query, "--format", "wireshark", "-o", "-") == ("ip.src == 10.0.0.2\n", "")
    assert (
        "this file only" in run("query", capture, "-e", "filter info contains e", "--format", "wireshark").err
    )
    run(*query, "-o", path := tmp_path / "out.pcapng")
    assert len(read(path.read_bytes())) == 4
    with pytest.raises(AtenaError, match="add --force"):
        run(*query, "-o", path)
    run("query", capture, "-o", path, "--force")
    assert len(read(path.read_bytes())) == 21
    with pytest.raises(AtenaError, match="give --format"):
        run(*query, "-o", tmp_path / "out.xyz")


def test_packets_are_not_printed_to_a_terminal(run, capture, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(AtenaError, match="not text"):
        run("query", capture, "--format", "pcap")


def test_report_plays_the_agent(run, capture):
    text = run("report", capture, "--agent", "random", "--steps", 2).out
    assert "### Step 2" in text
    assert "### Step 3" not in text


def test_report_reopens_a_saved_session_on_the_same_bytes(run, capture, tmp_path):
    shutil.copy(capture, copy := tmp_path / "copy.pcap")
    exploration = subject_of(copy, "where dns").exploration
    exploration.marks[8] = "odd lookup"
    saved = tmp_path / "session.json"
    replace(SavedSession.of(exploration, [InputFile.of(copy)]), agent="random").save(saved)
    assert "odd lookup" in run("report", saved).out
    assert len(run("report", saved, "--format", "csv").out.splitlines()) == 4
    for protected in saved, copy:
        with pytest.raises(AtenaError, match="is an input"):
            run("report", saved, "--format", "html", "-o", protected, "--force")
    copy.write_bytes(capture.read_bytes()[:-1])
    with pytest.raises(AtenaError, match="other bytes"):
        run("report", saved)
    copy.unlink()
    with pytest.raises(AtenaError, match="has moved"):
        run("report", saved)
    assert "odd lookup" in run("report", saved, capture).out
