"""Explorations to export, with an agent whose findings are given."""

import json
from dataclasses import dataclass, replace

from atena_models.agents.agent import Finding
from atena_models.agents.baselines import RandomAgent
from atena_models.agents.catalog import shipped_reward
from atena_models.engine.operations import Filter
from atena_models.exploration.exploration import Exploration
from atena_tui.export.catalog import Subject
from atena_tui.request import Request

HOSTILE = [
    "\x1b]0;title\x07\x1b[2J",
    "<script>alert(1)</script><img src=//evil.example onerror=x>",
    "[link](http://evil.example) ![](//evil.example/a.png) www.evil.example a@evil.example",
    "`` | ``` \\| <b>`\n```\n# heading\n$$x$$ **bold** _it_ ~~gone~~ &lt;",
    "=cmd|' /C calc'!A0",
    "'); DROP TABLE traffic; --",
    '""" + str(1/0) + """ \\',
    "\u202egpj.exe\x00",
    "é" * 5000,
]
GUESSING = Finding(
    summary="10.0.0.1 guessed passwords on 10.0.0.2.",
    severity="high",
    kind="password guessing",
    confidence=0.9,
    actors=("10.0.0.1",),
    targets=("10.0.0.2",),
    first="2023-11-14T22:13:20Z",
    last="2023-11-14T22:13:25Z",
    outcome="none succeeded",
    rows=6,
    conditions=(Filter("client", "==", "10.0.0.1"), Filter("service_port", "==", "443")),
    step=1,
)
NOTABLE = replace(
    GUESSING, severity="low", actors=("10.7.0.1",), conditions=(Filter("host", "==", "10.7.0.1"),)
)


@dataclass
class Told(RandomAgent):
    told: tuple = ()

    def findings(self, session):
        return list(self.told)


def write_records(path, names, rows):
    path.write_text("".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows))


def exploration_of(table, *operations, findings=(GUESSING, NOTABLE), **settings):
    exploration = Exploration(table, Told("told", "", shipped_reward(), told=findings), **settings)
    for operation in operations:
        exploration.apply(operation)
    return exploration


def subject_of(path, *operations, **settings):
    request = Request((str(path),))
    return Subject(exploration_of(request.read(), *operations, **settings), request)
