"""Drills on the office table, whose answer is known, and results to compare."""

from dataclasses import replace

import pyarrow.csv

from atena_models.engine.selection import Selection
from atena_models.engine.sheet import Sheet
from atena_tui.clock import Clock
from atena_tui.drills.answers import Answer
from atena_tui.drills.cohort import define
from atena_tui.drills.key_file import read_key
from atena_tui.drills.sitting import Sitting
from tests.tables import NOON
from tests.tui.driver import SCANNER, VICTIM, office

KEY = f"""\
files = ["port-scan-by-mallory.csv"]
brief = "The office rang."
story = "It was a contractor's laptop."
kind = "port scan"
attackers = ["{SCANNER}"]
victims = ["{VICTIM}"]
start = "12:01:40"
end = "#160"
outcome = "failed"

[events]
scan = "12:01:40"
"""
TRUE = Answer("port_scan", (SCANNER,), (VICTIM,), NOON + 100.0, NOON + 159.0, "failed", ("scan",))


def write_key(folder, text=KEY):
    table = office()
    rows = Sheet(table, Selection.of(table).rows, table.shown).texts()
    pyarrow.csv.write_csv(rows, folder / "port-scan-by-mallory.csv")
    (folder / "key.toml").write_text(text)
    return folder / "key.toml"


def office_drill(folder, rounds=2, **options):
    return define(folder / "drill", lambda: [read_key(write_key(folder))] * rounds, **options)


def sit(drill, trainee, **options):
    sitting = Sitting(drill, drill.next_attempt(trainee), Clock(), **options)
    sitting.start()
    return sitting


def finish(drill, trainee, score, seconds=60.0):
    attempt = drill.begin(drill.next_attempt(trainee))
    return drill.save(replace(attempt, score=score, seconds=seconds, marks={"kind": score / 100}))
