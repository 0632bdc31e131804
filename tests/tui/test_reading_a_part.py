"""--since, --until and --read-filter give what a filter on the whole would, or are refused."""

import json
from datetime import datetime

import pandas as pd
import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether
from scapy.utils import wrpcap

import atena_tui
from atena_models.exploration.reading import Reading
from atena_samples import SAMPLES
from atena_tui.app import AtenaApp
from atena_tui.desk.autosave import earlier_sessions
from atena_tui.desk.settings import Settings
from atena_tui.export.catalog import Subject, find_export
from atena_tui.request import Request
from tests.tui.driver import driving
from tests.tui.export.subjects import exploration_of

CAPTURE, LOG = SAMPLES[0].path, SAMPLES[0].csv_path


def numbers(source, *operations):
    return atena_tui.query(source, *operations)["number"].tolist()


@pytest.fixture(scope="module")
def times():
    return atena_tui.query(CAPTURE)["time"]


@pytest.mark.parametrize("path", [CAPTURE, LOG], ids=["capture", "log"])
@pytest.mark.parametrize(
    "text", ["tcp.port == 443 || dns", "!tcp && frame.len > 70", "where udp", "filter protocol != tcp"]
)
def test_a_read_filter_keeps_what_a_filter_on_the_whole_does(path, text):
    expected = numbers(path, text if text.startswith(("filter", "where")) else f"where {text}")
    assert 0 < len(expected) < len(numbers(path))
    assert numbers(atena_tui.load(path, read_filter=text)) == expected


@pytest.mark.parametrize(
    "text", ["outcome == refused", "filter client != ::1", "tcp.stream == 1", "frame.time_relative < 5"]
)
def test_what_only_the_whole_input_tells_is_refused(text):
    with pytest.raises(atena_tui.AtenaError, match="known only once all is read"):
        atena_tui.load(CAPTURE, read_filter=text)


@pytest.mark.parametrize("text", ["frame.number in {600..650}", "tcp.len > 100", "tcp.flags.push == 1"])
def test_filters_on_a_part_go_by_the_numbers_of_the_whole(times, text):
    since = times[500].isoformat()
    expected = numbers(CAPTURE, f"filter time >= {since}", f"where {text}")
    part = atena_tui.load(CAPTURE, since=times[500].to_pydatetime())
    assert expected and numbers(part, f"where {text}") == expected
    request = Request((str(CAPTURE),), Reading(since=since))
    subject, names = Subject(exploration_of(part, f"where {text}"), request), {}
    exec(find_export("pandas").text(subject).text, names)
    assert names["shown"]["number"].tolist() == expected


def test_a_part_does_not_pass_for_the_whole_in_wireshark_s_terms(times):
    part = atena_tui.load(CAPTURE, since=times[500].isoformat())
    for text in "tcp.stream == 1", "frame.time_relative < 5":
        with pytest.raises(atena_tui.AtenaError, match="use "):
            atena_tui.query(part, f"where {text}")
    statement = find_export("wireshark").text(Subject(exploration_of(part, "where udp"), Request()))
    assert (statement.text, statement.exact) == ("udp", False)


def test_rows_in_memory_are_not_silently_kept_whole():
    with pytest.raises(atena_tui.AtenaError, match="for files"):
        atena_tui.load(pd.DataFrame({"a": [1]}), since=datetime(2024, 1, 1))


def test_times_are_typed_and_reported_in_the_chosen_zone(run, times):
    since, until = (times[row].tz_convert("+09:00").tz_localize(None) for row in (500, 700))
    options = "--since", since.isoformat(), "--until", until.isoformat(), "--tz", "Asia/Tokyo", "--steps", 1
    session = json.loads(run("explore", CAPTURE, *options, "--json").out)
    assert session["rows"] == ((times >= times[500]) & (times < times[700])).sum()
    assert session["rows"] + session["rows_not_read"] == len(times)
    report = run("report", CAPTURE, *options).out
    assert f"{since:%Y-%m-%d %H:%M:%S} JST" in report and "UTC" not in report and "Not read" in report


async def test_a_session_on_a_part_resumes_and_reports_on_that_part(run):
    request = Request((str(CAPTURE),), Reading(read_filter="udp"), "random")
    count = len(numbers(CAPTURE, "where udp"))
    for asked, keys in (request, ["m", '"mine"', "enter"]), (Request(), []):
        async with driving(AtenaApp(asked, Settings("manual", resume=not keys))) as driver:
            await driver.shows(f"{count} of 1,")
            await driver.press(*keys, "h")
            await driver.shows("● mine")
            driver.app.finish()
    saved = earlier_sessions()[0].path
    assert len(run("report", saved, "--format", "csv").out.splitlines()) == count + 1
    with pytest.raises(atena_tui.AtenaError, match="says how its input is read"):
        run("report", saved, "--read-filter", "tcp")


def test_a_read_filter_sees_the_outer_header_of_a_tunnel(tmp_path):
    inner = IP(src="10.0.0.1", dst="10.0.0.2") / UDP(sport=1, dport=2)
    ethernet = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    wrpcap(
        str(path := tmp_path / "tunnel.pcap"),
        [ethernet / inner, ethernet / IP(src="192.0.2.1", dst="192.0.2.2") / inner],
    )
    assert atena_tui.query(atena_tui.load(path, read_filter="ip.src == 192.0.2.1"))["number"].tolist() == [2]
