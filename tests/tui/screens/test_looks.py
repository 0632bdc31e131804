import pytest
from textual.geometry import Region

from atena_tui.clock import Clock
from atena_tui.screens.assistant import Mode
from tests.tables import packets_table, plain_table
from tests.tui.driver import DESKTOP, LONG_V6, office, workbench

HOSTILE = "\x1b]0;owned\x07[/][bold]\u202eevil\x9b2J"


def painted(driver):
    """The screen's segments as they go to the terminal, after every filter."""
    return [segment for strip in driver.strips for segment in strip]


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_snapshots(size):
    async with workbench(size=size, mode=Mode.FULL) as driver:
        driver.matches_snapshot("played")
        for name, keys in {
            "findings": ["f"],
            "rows": ["enter"],
            "groups": ["1"],
            "training": ["a"],
            "completion": ["a", ":", '"filter dst_ip == 19"'],
            "modes": ["escape", "M"],
            "next_steps": ["2"],
            "help": ["?"],
        }.items():
            await driver.press(*keys)
            driver.matches_snapshot(name)


async def test_no_address_is_cut_at_any_width():
    async with workbench() as driver:
        await driver.press("G")
        assert all(address in driver.text for address in LONG_V6)
        for width in (60, 45, 101):
            await driver.pilot.resize_terminal(width, 24)
            await driver.press("l")
            words = [word.lstrip("›") for word in driver.text.split()]  # noqa: RUF001
            assert {word for word in words if word.startswith("2001:")} <= set(LONG_V6)
            assert {word for word in words if word.startswith("192.")} <= {
                DESKTOP,
                "192.168.100.200",
                "192.168.100.53",
            }


async def test_dropped_columns_are_reached_by_scrolling_sideways():
    async with workbench() as driver:
        assert "length" not in driver.text and "»" in driver.text
        await driver.press("$")
        assert "dst_mac" in driver.text and "«" in driver.text


async def test_it_survives_any_size():
    async with workbench(mode=Mode.FULL) as driver:
        before = driver.text
        await driver.press("r")
        for size in ((1, 1), (12, 5), (30, 10), (300, 100), (80, 24)):
            await driver.pilot.resize_terminal(*size)
            await driver.settle()
        await driver.press("r")
        assert driver.text == before


async def test_zoom_gives_a_pane_the_screen():
    async with workbench(mode=Mode.FULL) as driver:
        await driver.press("0", "z")
        assert driver.text.count("192.168.100.") >= 18 and "Displays" not in driver.text
        await driver.press("tab")
        assert "Displays" in driver.text and "protocol" not in driver.text
        await driver.press("escape")
        assert "Displays" in driver.text and "protocol" in driver.text


async def test_ascii_mode_draws_nothing_else():
    async with workbench(office(name="caf\u00e9 \u6771.pcap"), mode=Mode.FULL, ascii_only=True) as driver:
        driver.matches_snapshot("ascii")
        for key in ("r", "a", "M", "q", "?", "q", "ctrl+p"):
            await driver.press(key)
            assert driver.text.isascii()


async def test_only_the_terminals_own_colours_are_used():
    async with workbench(mode=Mode.FULL) as driver:
        for key in ("r", "M", "q", ":", "escape", "ctrl+p"):
            await driver.press(key)
            styles = [segment.style for segment in painted(driver) if segment.style]
            assert {style.bgcolor.name for style in styles if style.bgcolor} == {"default"}, key
            assert {style.color.number for style in styles if style.color} <= {None, 1, 2, 5, 6}


async def test_without_colour_the_cursor_still_shows(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench() as driver:
        await driver.press("j")
        table = driver.bench.panes.table
        segments = [s for strip in table.render_lines(Region(0, 0, *table.size)) for s in strip if s.style]
        assert all(s.style.color is None or s.style.color.is_default for s in segments)
        assert [s.text for s in segments if s.style.reverse] == [DESKTOP]


async def test_times_carry_the_chosen_zone():
    async with workbench(size=(160, 45), clock=Clock.named("+09:00")) as driver:
        assert "time UTC+09:00" in driver.text and "21:00:00.000" in driver.text
        assert "12:00:00" not in driver.text


async def test_warnings_are_always_in_sight_and_the_mapping_a_key_away():
    table = office(
        warnings=("3 rows are malformed", "the file is cut off"), mapping=(("src_ip", "id.orig_h"),)
    )
    async with workbench(table, mode=Mode.FULL) as driver:
        await driver.press("0", "z")
        assert "! 3 rows are malformed" in driver.text and "i: all 2" in driver.text
        await driver.press("i")
        assert "the file is cut off" in driver.text and "src_ip  id.orig_h" in driver.text


async def test_asset_names_stand_beside_addresses():
    async with workbench(names={DESKTOP: "reception"}) as driver:
        await driver.press("b")
        assert f"{DESKTOP} reception" in driver.text


@pytest.mark.parametrize(
    "table",
    [
        packets_table(src_ip=[HOSTILE, "10.0.0.1"], info=[HOSTILE + "A" * 100_000, "x"]),
        plain_table(**{HOSTILE: [HOSTILE + "A" * 100_000, "x"], "other": [1, 2]}),
    ],
    ids=["network", "plain"],
)
async def test_hostile_text_stays_text(table):
    table.provenance = office(name=HOSTILE, warnings=(HOSTILE,)).provenance
    async with workbench(table, (160, 45)) as driver:
        for key in (
            "enter",
            "q",
            "i",
            "q",
            "y",
            "m",
            "enter",
            "'",
            "q",
            "=",
            "v",
            "v",
            "b",
            ":",
            '"group "',
            "tab",
        ):
            await driver.press(key)
            assert not set(driver.text) & set("\x1b\x07\u202e\x9b")
            assert r"owned\x07[/][bold]\u202eevil" in driver.text
        assert driver.app.clipboard.isprintable()


async def test_a_large_terminal_shows_the_rows_of_the_group_under_the_cursor():
    async with workbench(size=(160, 45)) as driver:
        await driver.press("b")
        assert "Application Data" in driver.text and "[SYN]" not in driver.text
        await driver.press("j", "j")
        assert "Application Data" not in driver.text and "[SYN]" in driver.text
        assert driver.path == ["group src_ip"]


async def test_a_line_that_grows_twice_around_a_layout_gets_its_room():
    async with workbench() as driver:
        driver.bench.say("first " * 20)
        driver.bench._clear_arrangement_cache()
        driver.bench._refresh_layout()
        driver.bench.say("second " * 30 + "end")
        await driver.settle()
        assert "second end" in driver.text
