"""Each kind of text or file that a user hands the front ends, with a function that takes any bytes as one.

A function returns, or raises `AtenaError`. The tests and fuzz/inputs.py both use them.
"""

import io
import json
import shutil
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

from atena_models.agents.catalog import SHIPPED_FOLDER, find_agent
from atena_models.agents.store import DESCRIPTION_FILE, WEIGHTS_FILE
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.saved import SavedSession
from atena_parsers.errors import AtenaError
from atena_parsers.reading import read_table
from atena_samples import SAMPLES
from atena_tui.clock import Clock
from atena_tui.desk.completion import complete_filter, complete_operation
from atena_tui.desk.desk import Desk
from atena_tui.drills.answers import Answer, Key
from atena_tui.drills.database import packed, unpacked
from atena_tui.drills.hosts import Hosts, spelled
from atena_tui.drills.key_file import read_key
from atena_tui.drills.records import Attempt
from atena_tui.drills.scoring import mark, total
from atena_tui.drills.times import Times
from atena_tui.export.catalog import Subject, find_export
from atena_tui.request import Request
from atena_tui.screens.drill import pages
from tests.parsers.captures.craft import pcap
from tests.wireshark import awkward_frames

SESSION = Path(__file__).parent / "desk" / "session_v1.json"
AGENTS = sorted(file.parent for file in SHIPPED_FOLDER.glob(f"*/{DESCRIPTION_FILE}"))


@cache
def table(form=".pcap"):
    return read_table([SAMPLES[0].path.with_suffix(form)])


@cache
def baseline():
    return find_agent("random")


def used(exploration, *exports):
    """What was accepted must also show and export."""
    Desk(exploration, Clock()).perform(lambda: None)
    for key in exports:
        with suppress(AtenaError):
            find_export(key).stream(Subject(exploration, Request()), io.BytesIO())


def text_of(data):
    return data.decode(errors="surrogateescape")  # as a command line gives it


def operations(data, _):
    exploration = Exploration(table(".csv" if len(data) % 2 else ".pcap"), baseline())
    for line in text_of(data).split(";")[:5]:
        complete_operation(Desk(exploration, Clock()), line)
        exploration.apply(line)
    used(exploration, "sql", "pandas", "wireshark")


def wireshark_filter(data, _):
    exploration = Exploration(table(".csv" if len(data) % 2 else ".pcap"), baseline())
    complete_filter(Desk(exploration, Clock()), text_of(data))
    exploration.apply(f"where {text_of(data)}")
    used(exploration, "sql", "pandas", "wireshark")


def session(data, folder):
    (path := folder / "session.json").write_bytes(data)
    exploration = SavedSession.load(path).reopened(table(), baseline())
    assert exploration.notes.keys() <= set(range(len(exploration.session.nodes)))
    used(exploration, "markdown")


def known(data, folder):
    (path := folder / "known.toml").write_bytes(data)
    used(Request(agent="random", known=path).explore(table()), "markdown")


def targets(data, folder):
    (path := folder / "targets").write_bytes(data)
    exploration = Request(agent="random", targets=path).explore(table())
    exploration.apply("facet protocol")
    used(exploration)


def agent(data, folder):
    """A description or a file of weights, beside the other half of a shipped agent."""
    shipped = next((found for found in AGENTS if architecture(found) in data), AGENTS[0])
    for name in DESCRIPTION_FILE, WEIGHTS_FILE:
        shutil.copyfile(shipped / name, folder / name)
    (folder / (WEIGHTS_FILE if data.startswith(b"PK") else DESCRIPTION_FILE)).write_bytes(data)
    exploration = Exploration(table(), find_agent(str(folder)))
    list(exploration.play(1))
    used(exploration, "markdown")


@cache
def drill_data(folder):
    """By file name: a capture, a log with host names and no zone, and one that counts seconds."""
    (folder / "a.pcap").write_bytes(pcap(awkward_frames()))
    (folder / "b.csv").write_text(
        "when,from,to\n01/02/2024 23:59:00,Web-1.example.,10.0.0.2\n02/02/2024 00:01:00,::ffff:10.0.0.1,db\n"
    )
    (folder / "c.csv").write_text(
        "No.,Time,Source,Destination\n1,0.0,10.0.0.1,10.0.0.2\n9,30.5,10.0.0.2,::1\n"
    )


def answer_key(data, folder):
    """A key that is accepted can be stored, can be answered in full, and shows in a debrief."""
    drill_data(folder)
    (path := folder / "key.toml").write_bytes(data)
    material = read_key(path)
    key, hosts = material.key, Hosts(material.reading.read(list(map(str, material.data))))
    assert Key.from_json(unpacked(packed(asdict(key)))) == key
    assert debriefed(key.answer, key, hosts) == 100


def typed_answer(data, folder):
    """Attackers, victims, start and end, with a bar between them."""
    key, hosts, times = drill(folder)
    attackers, victims, *moments = (text_of(data) + "|||").split("|")[:4]
    start, end = (times.read(text) if text else None for text in moments)
    answer = Answer("port_scan", hosts.read(attackers), hosts.read(victims), start, end)
    # The form offers each field for editing as it shows it.
    assert hosts.read(", ".join(answer.victims)) == tuple(map(spelled, answer.victims)) == answer.victims
    assert start is None or abs(times.read(times.text(start)) - start) < 0.002
    assert 0 <= debriefed(answer, key, hosts) <= 100


@cache
def drill(folder):
    drill_data(folder)
    (path := folder / "key.toml").write_text(KEYS[0])
    capture = read_table([folder / "a.pcap"])
    return read_key(path).key, Hosts(capture), Times(capture, Clock.named("Europe/Paris"))


def debriefed(answer, key, hosts):
    marks = mark(answer, key, hosts)
    attempt = Attempt("user", 1, "manual", 1, 60.0, None, None, total(marks), answer, marks, (), None)
    pages.answer(attempt, key, Clock(), 80)
    return attempt.score


@cache
def architecture(folder):
    name = json.loads((folder / DESCRIPTION_FILE).read_bytes())["architecture"]
    return f'"architecture": "{name}"'.encode()


def short_description(folder):
    document = json.loads((folder / DESCRIPTION_FILE).read_bytes())
    return json.dumps(document | {"curve": document["curve"][:2], "training": {}})


ALERT = {"event_type": "alert", "src_ip": "10.0.0.1", "dest_ip": "::1", "dest_port": 80, "proto": "TCP"}
KEYS = [
    """version = 1
files = ["a.pcap"]
brief = "Slow."
story = "A laptop."
kind = ["port scan", "other"]
attackers = ["10.0.0.1 = 02:00:00:00:00:01", "2001:db8::1"]
victims = ["10.0.0.2", "10.7.0.0/16"]
start = 22:13:21
end = "#20"
outcome = "failed"
[events]
scan = 2023-11-14T22:13:21Z
"service probes" = "+5"
""",
    """files = "b.csv"
kind = "c2"
attackers = "web-1.example"
victims = ["10.0.0.1-2"]
start = "23:59"
end = "2024-02-02 00:01"
date_order = "dmy"
[map]
time = "when"
src_ip = "from"
dst_ip = "to"
""",
    'files = ["c.csv"]\nkind = "spam"\nattackers = ["10.0.0.*"]\nstart = 0\nend = 30.5\n',
    'files = ["a.pcap"]\nkind = "none"\n',
]
# For each function, well-formed inputs to start from.
EXAMPLES = {
    operations: [
        "filter src_ip in 10.0.0.0/8,::1;group dst_port distinct src_port;back",
        'filter info !contains "GET \\u00e9";filter time >= 2024-01-01T00:00:00Z;group host avg length',
        "facet time,port;open 1;neighbors time;back;superset 3",
        "filter length <= 0x400;filter protocol == TCP;distribution;open 1;group minute max time",
    ],
    wireshark_filter: [
        "ip.addr == 10.0.0.0/8 && !(tcp.port in {80, 8000..8080} || dns)",
        'http.host matches r"\\.ru$" or dns.qry.name contains "\\x41" and not eth.src === 02:00:00:00:00:01',
        'tcp.flags & 0x12 == 2 || frame.time > "Oct 5, 2009 06:06:10.5 UTC" || frame.number in {1..5}',
        "icmp.type != 8 || frame.time_relative < 1.5 || tcp.stream == 3 || outcome == refused",
    ],
    session: [SESSION.read_text()],
    known: ['good = ["10.0.0.0/8", "02:00:00:00:00:01", "a.example"]\n[names]\n"::1" = "gateway"\n'],
    targets: [
        "# leads\n10[.]0[.]0[.]1\nhxxp://evil[.]example/a\n192.168.0.0/16\n[::1]:443\n02-00-00-00-00-01\n",
        json.dumps(ALERT),
        "#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_h\tp\tnote\n1.5\t10.0.0.1\t-\t22\tScan\n",
    ],
    agent: list(map(short_description, AGENTS)),
    answer_key: KEYS,
    typed_answer: [
        "10[.]0[.]0[.]1:80 and 0200.0000.0001|10.0.0.0/24, 10.7.0.1 to 2; [2001:DB8::2]:22|23:13:21.5|#20",
        "forged|010.0.0.2 10.5.*|2023-11-14 22:13:25 UTC|+12.5 s",
        "02-00-00-00-00-01|::ffff:10.0.0.2 2001:db8::/32|1700000001|frame 3",
    ],
}
