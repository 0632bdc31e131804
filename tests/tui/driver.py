"""Drive the workbench by keys and read the screen back as text."""

import asyncio
import os
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
from textual import events
from textual.keys import _character_to_key

from atena_models.agents.agent import Agent, CurvePoint, Finding, Proposal
from atena_models.engine.operations import Filter
from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_models.rewards.coherency import LabelModel
from atena_models.rewards.reward import RewardModel, Weights
from atena_tui.clock import Clock
from atena_tui.desk.desk import Desk
from atena_tui.screens.assistant import Mode
from atena_tui.screens.workbench import Workbench
from atena_tui.terminal import TerminalApp
from tests.tables import NOON, packets_table

SCANNER, VICTIM, DESKTOP = "203.0.113.199", "192.168.100.200", "192.168.100.201"
LONG_V6 = "2001:db8:1111:2222:3333:4444:5555:6666", "2001:db8:aaaa:bbbb:cccc:dddd:eeee:ffff"
STORY = ("group src_ip", "back", f"filter src_ip == {SCANNER}", "group dst_ip")
OTHER_IDEAS = ("group protocol", "group dst_port", "filter protocol == DNS", "group length")
SNAPSHOTS = Path(__file__).parent / "screens" / "snapshots"


def office(**provenance):
    """300 packets, a second apart. The scanner sends rows 100 to 159; the last two are IPv6."""
    rows = []
    for row in range(300):
        if 100 <= row < 160:
            rows.append((SCANNER, VICTIM, 40000, row - 79, "TCP", 60, f"40000 > {row - 79} [SYN]"))
        elif row >= 298:
            rows.append((*LONG_V6, 50001, 443, "TLS", 300, "Client Hello"))
        elif row % 4:
            rows.append((DESKTOP, "198.51.100.7", 50000, 443, "TLS", 1000 + row, "Application Data"))
        else:
            rows.append(
                (VICTIM, "192.168.100.53", 5353, 53, "DNS", 80, f"Standard query A host{row}.example")
            )
    names = "src_ip", "dst_ip", "src_port", "dst_port", "protocol", "length", "info"
    times = pa.array([(NOON + second) * 10**9 for second in range(300)], pa.timestamp("ns", "UTC"))
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    table = packets_table(
        time=times, transport=["UDP" if row[4] == "DNS" else "TCP" for row in rows], **columns
    )
    table.provenance = replace(table.provenance, **{"name": "office.pcap"} | provenance)
    return table


@dataclass
class Scripted(Agent):
    """Tells `STORY`, and finds the scan once it has been shown."""

    def propose(self, situation, rng):
        taken = len(situation.session.moves)
        for rank, text in enumerate([*STORY[taken : taken + 1], *OTHER_IDEAS], 1):
            yield Proposal(parse(text), 0.6 / rank**2)

    def findings(self, session):
        scan = Filter("src_ip", "==", SCANNER)
        steps = [number for number, move in enumerate(session.moves, 1) if move.operation == scan]
        summary = f"{SCANNER} tried 60 ports of {VICTIM}; none answered."
        times = "2023-11-15T12:01:40Z", "2023-11-15T12:02:39Z"
        facts = "high", "port scan", 0.9, (SCANNER,), (VICTIM,), *times, "0 of 60 accepted", 60, (scan,)
        return [Finding(summary, *facts, step) for step in steps[:1]]


def scripted(kind=Scripted):
    curve = tuple(CurvePoint(1000 * n, 9 - 8 / n) for n in range(1, 21))
    return kind("scripted", "Follows a script.", RewardModel(Weights(), LabelModel({})), curve)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def bench(self):
        return next(screen for screen in self.app.screen_stack if isinstance(screen, Workbench))

    @property
    def path(self):
        return [str(operation) for operation in self.bench.view.node.path]

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips) + "\n"

    def send(self, *keys):
        """All at once, as they come over a slow link. A key in quotes is typed letter by letter."""
        for key in keys:
            for one in key[1:-1] if len(key) > 2 and key[0] == key[-1] == '"' else [key]:
                is_letter = len(one) == 1
                self.app.post_message(
                    events.Key(_character_to_key(one) if is_letter else one, one if is_letter else None)
                )

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.settle()

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.005)

    async def shows(self, words):
        await self.until(lambda: words in self.text)

    async def settle(self):
        """Until every key is handled and only a menu, a page or the agent's pause is being waited for."""
        calm = 0
        async with asyncio.timeout(20):
            while calm < 2:
                await self.pilot.pause(0.001)
                calm = calm + 1 if self._is_calm() else 0
        assert "unexpected" not in self.text

    def _is_calm(self):
        benches = [screen for screen in self.app.screen_stack if isinstance(screen, Workbench)]
        if any(bench.worker.is_busy for bench in benches) or self.app.message_queue_size:
            return False
        is_waiting = self.app.screen.is_modal or any(
            b.assistant.is_playing and b.assistant.pace for b in benches
        )
        return is_waiting or not self.app.workers

    def matches_snapshot(self, name):
        """Run with UPDATE_SNAPSHOTS=1 to accept what is on screen."""
        path = SNAPSHOTS / f"{name}_{self.app.size.width}x{self.app.size.height}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(self.text, "utf-8")
        assert self.text == path.read_text("utf-8")


@asynccontextmanager
async def driving(app, size=(80, 24)):
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver


@asynccontextmanager
async def workbench(
    table=None, size=(80, 24), *, agent=None, kind=Workbench, ascii_only=False, clock=None, **options
):
    exploration = Exploration(table or office(), agent or scripted(), names=options.pop("names", None))
    options = {"mode": Mode.MANUAL, "steps": len(STORY), "pace": 0} | options
    async with driving(TerminalApp(ascii_only=ascii_only), size) as driver:
        await driver.app.push_screen(kind(Desk(exploration, clock or Clock()), **options))
        await driver.settle()
        yield driver
