"""The whole app on real files: loading, evidence, sessions."""

import hashlib
import json
import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from scapy.layers.dns import DNS
from scapy.layers.inet import IP, TCP, UDP
from scapy.layers.l2 import Ether
from scapy.utils import wrpcap

from atena_models.exploration.saved import SavedSession
from atena_samples import SAMPLES
from atena_tui.app import AtenaApp
from atena_tui.desk.autosave import earlier_sessions, sessions_folder
from atena_tui.desk.settings import Settings
from atena_tui.request import Request
from tests.tui.driver import driving

CLIENT, SERVER = "10.0.0.1", "10.0.0.2"


@pytest.fixture
def capture(tmp_path, monkeypatch):
    def segment(source, flags, seq, data=b""):
        ends = [(CLIENT, 40000), (SERVER, 80)][:: 1 if source == CLIENT else -1]
        (src, sport), (dst, dport) = ends
        ether = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
        return ether / IP(src=src, dst=dst) / TCP(sport=sport, dport=dport, flags=flags, seq=seq) / data

    packets = [
        segment(CLIENT, "S", 0),
        segment(SERVER, "SA", 0),
        segment(CLIENT, "PA", 9, b"min HTTP/1.1\r\n\r\n"),
        segment(CLIENT, "PA", 1, b"GET [/ad"),
        segment(SERVER, "PA", 1, b"HTTP/1.1 403 \x1b[2JNo\r\n\r\n"),
    ]
    for second, packet in enumerate(packets):
        packet.time = 1_700_049_600 + second
    monkeypatch.chdir(tmp_path)
    wrpcap("web.pcap", packets)
    return "web.pcap"


def app(*files, mode="manual", **settings):
    return AtenaApp(Request(files, agent="random", steps=3), Settings(mode, pace=0, **settings))


async def opened(driver):
    await driver.until(lambda: "Displays" in driver.text)
    await driver.settle()


async def work_on(*files, keys=("b", "enter", "m", '"look here"', "enter")):
    async with driving(app(*files)) as driver:
        await opened(driver)
        await driver.press(*keys)
        driver.app.finish()
        return SavedSession.of(driver.bench.desk.exploration)


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_a_packet_shows_its_layers_and_its_conversation(capture, size):
    async with driving(app(capture), size) as driver:
        await opened(driver)
        await driver.press("enter")
        assert "dport http" in driver.text and "0000  02 00 00 00 00 02" in driver.text
        await driver.press("c")
        text = driver.text
        assert text.index("GET [/admin HTTP/1.1") < text.index(r"HTTP/1.1 403 \x1b[2JNo")


async def test_headers_stay_readable_before_a_binary_body(tmp_path):
    ether = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    reply = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n\x1f\x8b" + bytes(500)
    wrpcap(
        path := str(tmp_path / "reply.pcap"), [ether / IP(src=SERVER, dst=CLIENT) / TCP(flags="PA") / reply]
    )
    async with driving(app(path)) as driver:
        await opened(driver)
        await driver.press("c")
        assert "Content-Encoding: gzip" in driver.text and "0000  1f 8b 00" in driver.text


async def test_the_picker_opens_a_sample_and_takes_back_a_bad_file(tmp_path):
    async with driving(app(mode="full")) as driver:
        assert all(sample.description in driver.text for sample in SAMPLES)
        await driver.press("o", f'"{tmp_path}/none"', "enter")
        await driver.shows("cannot read")
        await driver.press("j", "enter")
        await driver.shows("done")
        assert SAMPLES[1].path.name in driver.text and len(driver.bench.desk.exploration.steps) == 3


async def test_the_default_agent_ends_on_who_whom_when_and_how_it_went():
    (incident,) = json.loads(SAMPLES[0].path.with_suffix(".json").read_text())["incidents"]
    async with driving(AtenaApp(Request((str(SAMPLES[0].path),)), Settings(pace=0))) as driver:
        await driver.shows("agent done")
        await driver.shows(f"actor {incident['actors'][0]}")
        assert f"target {incident['targets'][0]}" in driver.text
        assert re.search(r"\d\d:\d\d:\d\d to .* UTC", driver.text) and "accepted" in driver.text


async def test_a_log_shows_its_mapping_and_works_with_dates_that_stay_text(tmp_path):
    rows = [f"03/04/2024 10:00:0{n},10.0.0.1,10.0.0.2,5000,22,tcp" for n in range(5)]
    (log := tmp_path / "log.csv").write_text("\n".join(["Date,Source,Destination,sport,dport,proto", *rows]))
    async with driving(app(str(log))) as driver:
        await opened(driver)
        assert "src_ip ← Source" in driver.text and "--date-order mdy" in driver.text
        await driver.press("enter", "c")
        assert "Stream" in driver.text
        await driver.press("q", "q", "/", '"frame.time_relative < 2"', "enter")
        assert "use time" in driver.text


async def test_an_input_that_changes_while_open_is_named_and_the_session_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr("atena_parsers.captures.store._HELD_IN_MEMORY", 0)
    ether = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    lookup = ether / IP(src=CLIENT, dst=SERVER) / UDP() / DNS()
    wrpcap(str(path := tmp_path / "live.pcap"), [lookup])
    path.write_bytes(path.read_bytes() + path.read_bytes()[24:] * 60_000)
    async with driving(app(str(path))) as driver:
        await opened(driver)
        path.write_bytes(b"")
        for key in "enter", "G":
            await driver.press(key)
            assert "has changed since it was opened" in " ".join(driver.text.split())
        await driver.press(":", '"group protocol"', "enter")
        assert driver.path == ["group protocol"]


async def test_loading_shows_progress_and_can_be_cancelled(monkeypatch):
    def read_for_ever(self, progress):
        while True:
            progress(0.5)
            threading.Event().wait(0.001)

    monkeypatch.setattr(Request, "read", read_for_ever)
    async with driving(app()) as driver:
        driver.send("enter")
        await driver.shows("45%")
        driver.send("ctrl+c")
        await driver.shows("cancelled")
        assert "Samples" in driver.text


@pytest.mark.parametrize("names_the_file", [True, False])
async def test_resume_brings_back_everything(capture, names_the_file):
    keys = ["^", "x", "l", "b", "enter", "m", "enter", "t", "1", "C", "1", "enter"]
    keys += ["N", "a", "enter", ".", "1"]
    before = await work_on(capture, keys=["j", *keys])
    assert before.exclusions and before.targets and before.marks and before.notes
    await work_on(capture, keys=["."])
    async with driving(app(*[capture] * names_the_file, resume=True)) as driver:
        await opened(driver)
        assert SavedSession.of(driver.bench.desk.exploration) == before
    assert {path.stat().st_mode & 0o777 for path in sessions_folder().iterdir()} == {0o600}


@pytest.fixture
def folder(tmp_path):
    """The longer name is read first."""
    (tmp_path / "alpha.csv").write_text(f"src_ip,dst_ip\n{CLIENT},{SERVER}\n")
    (tmp_path / "b.csv").write_text(f"src_ip,dst_ip\n{SERVER},{CLIENT}\n")
    return str(tmp_path)


async def test_marks_stay_on_their_rows_when_a_folder_is_resumed(folder):
    await work_on(folder, keys=["m", "enter"])
    async with driving(app(resume=True)) as driver:
        await opened(driver)
        assert re.search(rf"● *1 {CLIENT}", driver.text)


async def test_a_folder_s_session_from_the_first_release_resumes_whole(folder):
    await work_on(folder, keys=["m", "enter"])
    (earlier,) = earlier_sessions()
    replace(earlier.session, inputs=earlier.session.inputs[::-1]).save(earlier.path)
    async with driving(app(folder, resume=True)) as driver:
        await opened(driver)
        assert re.search(rf"● *1 {CLIENT}", driver.text)


async def test_opening_the_file_again_offers_the_session_and_never_replaces_it(capture):
    await work_on(capture)
    async with driving(app(capture, mode="full")) as driver:
        await opened(driver)
        assert "(2 steps, 1 mark). o resumes" in driver.text
        await driver.press("R", "o", "enter")
        assert driver.bench.desk.exploration.marks == {0: "look here"} and "o resumes" not in driver.text


async def test_a_changed_file_gets_the_steps_but_not_the_marks(capture):
    await work_on(capture)
    Path(capture).write_bytes(Path(capture).read_bytes().replace(b"403", b"200"))
    async with driving(app(capture, resume=True)) as driver:
        await opened(driver)
        assert driver.path == [f"filter src_ip == {CLIENT}"] and not driver.bench.view.marks
        assert "not the one that the session was saved on" in driver.text


async def test_a_saved_session_replays_on_another_file(capture):
    await work_on(capture, keys=["b", "S", "enter"])
    Path("other.csv").write_text("src_ip,dst_ip\n10.9.9.9,10.0.0.1\n10.9.9.8,10.0.0.1\n")
    async with driving(app("other.csv")) as driver:
        await opened(driver)
        await driver.press("L", '"web-s"', "tab", "enter")
        assert driver.path == ["group src_ip"] and "10.9.9.8" in driver.text


async def test_nothing_is_overwritten_unasked_and_the_input_never(capture):
    original = Path(capture).read_bytes()
    Path("web-session.json").write_text("mine")
    async with driving(app(capture)) as driver:
        await opened(driver)
        await driver.press("S", "enter", "enter")
        assert Path("web-session.json").read_text() == "mine"
        await driver.press("S", "enter", "2")
        assert json.loads(Path("web-session.json").read_text())["format"] == "atena-session"
        await driver.press("S", "ctrl+u", f'"{capture}"', "enter")
        assert "is an input" in driver.text and Path(capture).read_bytes() == original


async def test_a_session_that_cannot_be_saved_says_so(capture):
    sessions_folder().parent.mkdir(parents=True)
    sessions_folder().touch()
    async with driving(app(capture)) as driver:
        await opened(driver)
        await driver.press("b")
        await driver.shows("this session is not saved")


async def test_e_writes_the_display_as_sorted_and_a_report_with_the_notes(capture):
    def number(words):
        return next(line for line in driver.text.splitlines() if words in line).split("│")[1].split()[0]

    async with driving(app(capture)) as driver:
        await opened(driver)
        await driver.press("m", '"look here"', "enter", "b", "l", "[", "e")
        await driver.press(number("as CSV"), "enter")
        assert Path("web-display-1.csv").read_text() == f"src_ip,count\n{SERVER},2\n{CLIENT},3\n"
        await driver.press("e")
        await driver.press(number("as Markdown"), "ctrl+u", '"report.md"', "enter")
        report = Path("report.md").read_text()
        assert "look here" in report and hashlib.sha256(Path(capture).read_bytes()).hexdigest() in report
        await driver.press("h", "enter", "Y")
        await driver.press(number("Wireshark"))
        assert SERVER in driver.app.clipboard and "ip.src" in driver.app.clipboard


async def test_a_session_is_deleted_only_once_a_later_one_holds_it(capture):
    await work_on(capture, keys=["m", "a", "enter"])
    await work_on(capture, keys=["m", "b", "enter"])
    await work_on(capture, keys=["o", "enter", "j", "m", "c", "enter"])
    await work_on(capture, keys=[])
    assert [earlier.session.marks for earlier in earlier_sessions()] == [{0: "b", 1: "c"}, {0: "a"}]
