import asyncio

from textual.app import App

from atena_tui.clock import Clock
from tests.tables import packets_table, plain_table
from tests.tui.driver import DESKTOP, SCANNER, VICTIM, workbench


async def test_arrows_and_letters_move_the_cursor():
    async with workbench() as driver:
        for keys, value in (
            (["j"], DESKTOP),
            (["up"], VICTIM),
            (["l"], "192.168.100.53"),
            (["G", "k", "k", "left"], DESKTOP),
            (["g", "pagedown", "j", "j"], VICTIM),
        ):
            await driver.press(*keys)
            assert driver.bench.cursor_value() == value
        assert "13/300" in driver.text


async def test_one_key_keeps_excludes_or_groups():
    async with workbench() as driver:
        await driver.press("-", "=", "l", "b")
        assert driver.path == [f"filter src_ip != {VICTIM}", f"filter src_ip == {DESKTOP}", "group dst_ip"]
        await driver.press("l", "=")
        assert "count is worked out" in driver.text and len(driver.path) == 3


async def test_enter_drills_into_a_group_and_backspace_returns_to_it():
    async with workbench() as driver:
        await driver.press("b", ":", '"filter length < 100"', "enter", "enter")
        assert driver.path == ["filter length < 100", f"filter src_ip == {VICTIM}"]
        assert len(driver.bench.view.grid) == 60 and "Standard query" in driver.text
        await driver.press("backspace", "j", "enter", "u")
        assert driver.path == ["group src_ip", "filter length < 100"]
        assert driver.bench.cursor_value() == SCANNER


async def test_the_null_group_can_be_opened():
    async with workbench(packets_table(src_ip=[None, None, "10.0.0.1"])) as driver:
        await driver.press("b")
        assert "(none)" in driver.text
        await driver.press("enter")
        assert driver.path == ["filter src_ip == null"] and len(driver.bench.view.grid) == 2


async def test_brackets_sort_and_undo():
    async with workbench(plain_table(size=[20, 3, 100])) as driver:
        for key, first in (("[", "3"), ("]", "100"), ("]", "20")):
            await driver.press(key)
            assert driver.bench.cursor_value() == first


async def test_a_burst_of_keys_does_what_slow_typing_does():
    async with workbench() as driver:
        driver.send("b", "j", "j", "enter", ":", '"group dst_ipx"', "backspace", "enter")
        await driver.settle()
        assert driver.path == [f"filter src_ip == {SCANNER}", "group dst_ip"]
        driver.send("0", ":", '"group protocol"', "enter", "j", "enter")
        await driver.settle()
        assert driver.path == ["filter protocol == DNS"]
        driver.send("M", "j", "enter")
        await driver.shows("Next steps")


async def test_tab_completes_verbs_attributes_and_values():
    async with workbench() as driver:
        driver.send(":", '"fi"', "tab", '"protoc"', "tab", '"== d"', "tab", "enter")
        await driver.until(lambda: driver.path)
        assert driver.path == ["filter protocol == DNS"]
        await driver.press(":", "up")
        assert driver.bench.prompt.text == "filter protocol == DNS"


async def test_a_wrong_operation_is_named_and_can_be_mended():
    async with workbench() as driver:
        await driver.press(":", '"group protocl"', "enter")
        assert "did you mean protocol?" in driver.text and driver.path == []
        await driver.press("backspace", '"ol"', "enter")
        assert driver.path == ["group protocol"]


async def test_slash_takes_wiresharks_syntax_and_points_at_errors():
    async with workbench() as driver:
        await driver.press("/", '"ip.src == 203.0.113.0/24 && tcp.prt < 31"', "enter")
        *_, pointer, typed = driver.text.splitlines()
        assert typed[pointer.index("▼") :].startswith("tcp.prt")
        await driver.press("ctrl+k", '"tcp.dstport < 31"', "enter")
        assert len(driver.bench.view.grid) == 10


async def test_an_empty_display_says_so_and_keys_do_no_harm():
    async with workbench() as driver:
        await driver.press(":", '"filter length > 9999"', "enter")
        assert "Nothing matches" in driver.text
        await driver.press("j", "G", "=", "enter", "c", "y", "]", "b", "enter", "u", "u")
        assert driver.path == []


async def test_a_filter_that_matches_only_outside_the_display_says_how_to_see_it():
    async with workbench() as driver:
        await driver.press("/", '"tcp"', "enter", "/", '"dns"', "enter")
        assert "but 60 rows outside it. To see them: 0 / Up Enter" in driver.text
        await driver.press("0", "/", "up", "enter")
        assert len(driver.bench.view.grid) == 60
        await driver.press("/", '"arp"', "enter")
        assert "Nothing matches" in driver.text and "outside" not in driver.text


async def test_slash_and_a_bare_word_or_address_tells_how_to_search():
    async with workbench() as driver:
        for typed, search in ("Hello", 'info contains "Hello"'), (SCANNER, f"host == {SCANNER}"):
            await driver.press("0", "/", f'"{typed}"', "enter")
            assert search in " ".join(driver.text.split())
            await driver.press("ctrl+e", "ctrl+u", f'"{search}"', "enter")
            assert 0 < len(driver.bench.view.grid) < 300


async def test_escape_and_its_second_key_never_quit_or_destroy():
    async with workbench() as driver:
        await driver.press("b")
        for key in ("escape", "ctrl+g", "ctrl+c"):
            await driver.press(":", '"back"', key, key, key)
            assert driver.path == ["group src_ip"] and driver.bench.prompt.question is None
        assert driver.app.return_code is None
        driver.send("q")
        await driver.until(lambda: driver.app.return_code == 0)


async def test_digits_and_the_tree_jump():
    async with workbench(plain_table(n=list(range(20)))) as driver:
        driver.send(*["-"] * 12)
        await driver.settle()
        driver.send("1", "1")
        await driver.settle()
        assert len(driver.path) == 11
        await driver.press("3", "n")
        assert len(driver.path) == 4
        await driver.press("tab", "k", "k", "enter", "j")
        assert len(driver.path) == 2 and driver.bench.cursor_value() == "3"


async def test_the_palette_runs_commands():
    async with workbench() as driver:
        await driver.press("ctrl+p", '"group by"')
        await driver.until(lambda: "Group by this column" in driver.text and "Next pane" not in driver.text)
        await driver.press("enter")
        assert driver.path == ["group src_ip"]
        await driver.press("ctrl+p", '"display"', "down", "down")
        assert "display" in driver.bench.prompt.text.lower() and driver.bench.prompt.text != "display"


async def test_the_mouse_works():
    async with workbench() as driver:
        await driver.press("b")
        await driver.pilot.click(driver.bench.panes.table, offset=(3, 3), times=2)
        await driver.settle()
        assert driver.path == [f"filter src_ip == {SCANNER}"]
        await driver.pilot.click(driver.bench.panes.tree_pane, offset=(8, 2))
        await driver.settle()
        assert driver.path == ["group src_ip"]


async def test_marks_and_notes_are_kept_shown_and_found_again():
    async with workbench() as driver:
        exploration = driver.bench.desk.exploration
        driver.send("j", "m", '"odd one"', "enter")
        await driver.settle()
        assert exploration.marks == {1: "odd one"} and "● odd one" in driver.text
        await driver.press("m", "escape", "b", "N", '"who talks"', "enter")
        assert exploration.marks == {1: "odd one"} and exploration.notes == {1: "who talks"}
        await driver.press("0", "G", "1", "'", "1")
        assert driver.path == [] and driver.bench.cursor_row() == 1
        driver.send("d", "2")  # typed before the question shows, so it is no answer
        await driver.settle()
        await driver.press("enter")
        assert exploration.marks
        await driver.press("0", "d", "2")
        assert not exploration.marks


async def test_sets_are_listed_with_their_familiarity_and_opened():
    async with workbench() as driver:
        await driver.press("F")
        assert "4 sets" in driver.text and "familiarity" not in driver.text
        await driver.press("t", "3", '"dns"', "enter", "$", "h", "]")
        assert driver.bench.view.grid.column == "familiarity" and float(driver.bench.cursor_value()) == 1
        await driver.press("enter")
        assert f"src_ip == {VICTIM}" in driver.text and len(driver.bench.view.grid) == 60
        for key, operation in (("W", "superset 3"), ("B", "neighbors src_ip"), ("D", "distribution")):
            await driver.press(key)
            assert driver.path[-1] == operation
            await driver.press("u")


async def test_periods_are_told_in_the_chosen_zone_and_the_cursor_starts_on_the_targets():
    async with workbench(clock=Clock.named("+09:00")) as driver:
        await driver.press("t", "3", f'"ip.src == {SCANNER}"', "enter", ":", '"facet time"', "enter")
        assert "time 2023-11-15 21:0" in driver.text and "T12:" not in driver.text
        await driver.press("enter")
        assert SCANNER in driver.text and "T12:" not in driver.text


async def test_a_filter_completes_every_field_that_it_knows():
    async with workbench() as driver:
        await driver.press("/", '"dns && tcp.flags.re"', "tab")
        assert driver.bench.prompt.text == "dns && tcp.flags.reset "


async def test_y_copies_the_value():
    async with workbench() as driver:
        await driver.press("y")
        assert driver.app.clipboard == VICTIM


async def test_a_log_row_shows_every_field_and_its_conversation():
    async with workbench() as driver:
        await driver.press("enter", "n")
        assert "Row 2" in driver.text and "src_port  50000" in driver.text
        assert "2023-11-15 12:00:01.000000 UTC" in driver.text
        await driver.press("c")
        assert f"{DESKTOP}:50000 → 198.51.100.7:443" in driver.text and "Standard query" not in driver.text


async def test_a_burst_keeps_its_order_when_a_prompt_closes_on_a_busy_host(monkeypatch):
    route, stalls = App.on_event, [0.1]

    async def route_and_stall_once(app, event):
        await route(app, event)
        if stalls and getattr(event, "key", "") == "underscore":
            await asyncio.sleep(stalls.pop())

    monkeypatch.setattr(App, "on_event", route_and_stall_once)
    async with workbench() as driver:
        driver.send(":", '"group protocol"', "enter", ":", '"group dst_ip"', "enter")
        await driver.settle()
        assert driver.path == ["group protocol", "group dst_ip"]
