import hashlib
import io
import json
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from atena_models.agents.catalog import find_agent
from atena_models.engine.operations import Filter, Group
from atena_parsers.text import printable
from atena_tui.clock import Clock
from atena_tui.export.catalog import find_export
from atena_tui.export.findings import indicators
from atena_tui.export.markdown import inline
from atena_tui.export.session import session_record, write_findings, write_heading
from tests.parsers.captures.craft import Connection, pcap
from tests.tui.export.subjects import GUESSING, HOSTILE, NOTABLE, subject_of, write_records

MARKDOWN = MarkdownIt("gfm-like")
OWN_TAGS = {
    key: set(f"h1 h2 h3 p pre table tr th td {others}".split())
    for key, others in (
        ("html", "html head meta title style body div span dl dt dd svg g rect line text"),
        ("markdown", "thead tbody code strong blockquote ul li"),
    )
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def exported(subject, key):
    find_export(key).stream(subject, out := io.BytesIO())
    return out.getvalue().decode()


def page_of(subject, key):
    text = exported(subject, key)
    assert text.replace("\n", "").isprintable()
    return Page(text if key == "html" else MARKDOWN.render(text))


def run_notebook(text):
    names, shown = {}, []
    for cell in json.loads(text)["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
            shown += [names.pop("shown")] if "shown" in names else []
    return shown


@pytest.fixture
def hostile(tmp_path):
    path = tmp_path / "<b>`[a](b)\x1b\n.json"
    write_records(path, HOSTILE[1:3], [(text, "same") for text in HOSTILE])
    findings = [
        replace(GUESSING, summary=text, kind=text, actors=(text,), outcome=text, conditions=())
        for text in HOSTILE
    ]
    subject = subject_of(path, findings=findings)
    exploration, name = subject.exploration, subject.exploration.table.shown[0]
    for operation in Filter(name, "!=", HOSTILE[6]), Filter(name, "!=", HOSTILE[3]), Group(name):
        exploration.apply(operation, by=HOSTILE[1])
    exploration.marks.update(enumerate(HOSTILE))
    exploration.notes.update(enumerate(HOSTILE[1:5]))
    return subject


@pytest.mark.parametrize("key", OWN_TAGS)
def test_a_report_tells_the_whole_session(subject, capture, key):
    subject.exploration.marks[3] = "first guess"
    subject.exploration.notes[2] = "mostly web"
    text = page_of(subject, key).text
    for expected in (
        "1 finding needs a look.",
        GUESSING.summary,
        "none succeeded",
        "ip.addr == 10.0.0.1 && tcp.port == 443",
        "Timeline",
        "Step 2: group protocol",
        "GET /admin",
        "first guess",
        "Note: mostly web",
        hashlib.sha256(capture.read_bytes()).hexdigest(),
    ):
        assert expected in text


@pytest.mark.parametrize("key", OWN_TAGS)
def test_hostile_text_stays_text(hostile, key):
    page = page_of(hostile, key)
    assert page.tags <= OWN_TAGS[key]
    assert not page.attributes & {"src", "href", "onerror"}
    assert all(printable(text) in page.text for text in HOSTILE[:-1])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"`*_[]()<>\\!#&~$.:/@ a1", "www.", "http://", ".com"]), max_size=12).map(
        "".join
    )
)
def test_any_text_survives_markdown(text):
    page = Page(MARKDOWN.renderInline(inline(text)))
    assert page.tags <= {"code"}
    assert page.text == text.strip()


def test_quoted_rows_give_away_no_password(tmp_path):
    ftp, mail, web = Connection(21), Connection(25), Connection(80)
    frames = [
        ftp.client(b"PASS hunter2\r\n"),
        mail.client(b"AUTH PLAIN hunter2\r\n"),
        mail.client(b"hunter2=\r\n"),
        web.client(b"GET /in?user=bob&password=hunter2 HTTP/1.1\r\n\r\n"),
    ]
    (path := tmp_path / "logins.pcap").write_bytes(pcap(frames))
    subject = subject_of(path, "where tcp", findings=())
    assert exported(subject, "csv").count("hunter2") == 4
    text = exported(subject, "html")
    assert "hunter2" not in text
    assert text.count("(hidden)") == 4
    assert "user=bob" in text


def test_captions_and_steps_give_away_no_password(tmp_path):
    ftp = Connection(21)
    (path := tmp_path / "logins.pcap").write_bytes(pcap([ftp.client(b"PASS hunter2\r\n") for _ in range(3)]))
    subject = subject_of(path, "group info", 'filter info == "Request: PASS hunter2"', findings=())
    assert all("hunter2" in step.caption + str(step.operation) for step in subject.exploration.steps)
    assert "hunter2" not in exported(subject, "html")


def test_pandas_shows_hostile_text_as_text(hostile, capsys):
    exec(exported(hostile, "pandas"), {})
    assert capsys.readouterr().out.replace("\n", "").isprintable()
    cells = [
        "".join(c["source"]) for c in json.loads(exported(hostile, "notebook"))["cells"] if "outputs" in c
    ]
    with pd.option_context("display.html.use_mathjax", True):
        exec("\n".join(cells), names := {})
        html = eval(cells[-1].splitlines()[-1], names)._repr_html_()
    assert "tex2jax_ignore" in html
    assert html.replace("\n", "").isprintable()


def test_the_page_draws_its_charts_and_loads_nothing(subject):
    html = exported(subject, "html")
    assert html.count("<svg") > 1
    assert "default-src 'none'" in html
    assert not any(loader in html for loader in ("url(", "@import", "http://", "https://"))


def test_the_notebook_computes_each_step(subject):
    displays = [step.node.display for step in subject.exploration.steps if step.operation.verb != "back"]
    assert list(map(len, run_notebook(exported(subject, "notebook")))) == [len(d.sheet) for d in displays]


def test_a_hostile_notebook_runs_until_its_input_changes(hostile):
    text = exported(hostile, "notebook")
    assert list(map(len, run_notebook(text))) == [8, 7, 7]
    prose = ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
    assert Page(MARKDOWN.render("\n\n".join(prose))).tags <= OWN_TAGS["markdown"]
    Path(hostile.request.files[0]).write_text("{}")
    with pytest.raises(ValueError, match="has changed"):
        run_notebook(text)


def test_indicators_are_the_actors_and_names_worth_a_look():
    tunnel = replace(
        GUESSING, actors=("fe80::1", "-$(x) y\n"), conditions=(Filter("domain", "==", "t.example"),)
    )
    listed = indicators([GUESSING, tunnel, GUESSING, NOTABLE]).text
    assert listed.split("\n") == ["10.0.0.1", "fe80::1", "%2D%24%28x%29%20y%0A", "t.example"]
    assert "No finding" in indicators([NOTABLE]).note


def printed(exploration):
    write_heading(exploration, out := io.StringIO())
    write_findings(exploration, out, Clock())
    return out.getvalue()


def test_the_printed_session_gives_each_finding_whole(capture):
    settings = {"exclusions": [Filter("host", "!=", "2001:db8::1")], "names": {"10.0.0.2": "intranet"}}
    exploration = subject_of(capture, findings=[GUESSING], **settings).exploration
    assert printed(exploration).splitlines()[0].endswith("21 rows, 2 rows hidden as known-good, agent told")
    assert printed(exploration).splitlines()[4:] == [
        "Finding 1 (high): 10.0.0.1 guessed passwords on 10.0.0.2.",
        "    Actors     10.0.0.1",
        "    Targets    10.0.0.2 (intranet)",
        "    When       2023-11-14 22:13:20 to 22:13:25 UTC",
        "    Outcome    none succeeded",
        "    Evidence   6 rows, step 1",
        "    Wireshark  ip.addr == 10.0.0.1 && tcp.port == 443",
    ]
    (record,) = session_record(exploration)["findings"]
    assert (record["wireshark"], record["wireshark_exact"]) == (
        "ip.addr == 10.0.0.1 && tcp.port == 443",
        True,
    )


def test_only_an_agent_that_looked_says_that_nothing_stands_out(capture):
    exploration = subject_of(capture, findings=[NOTABLE]).exploration
    assert "Nothing stands out." in printed(exploration)
    exploration.switch_agent(find_agent("random"))
    assert "did not look" in printed(exploration)
