"""Keys and the mouse on stored frames."""

import gc
import json
import math
import random
from pathlib import Path

import pytest
from piloting import driving, live_app, piloted, replay_app, text_of, until
from running import opened, record, share, start_order, stored
from textual.strip import Strip

from niche_tui.common.records import Event
from niche_tui.common.text import percent
from niche_tui.tui.app import NicheApp
from niche_tui.tui.engine_link import EngineLink
from niche_tui.tui.home import HomeScreen


@pytest.fixture
def session():
    return record("two-niche", [Event(40, "raw")])


@piloted
async def test_redraws_leave_no_rows_for_the_cycle_collector(session):
    def rows_in_memory():
        text_of(app)
        return sum(issubclass(type(thing), Strip) for thing in gc.get_objects())

    app = replay_app(session)
    async with driving(app) as pilot:
        gc.disable()
        try:
            before = rows_in_memory()
            await pilot.press(*["right"] * 10)
            assert rows_in_memory() - before < app.size.height
        finally:
            gc.enable()


@piloted
async def test_seeking_by_key(session):
    lost = stored(session)["summary"]["first_extinction"]
    app = replay_app(session)
    async with driving(app) as pilot:
        for key, generation in [
            ("right", 1),
            ("pagedown", 11),
            ("n", 40),
            ("n", lost),
            ("p", 40),
            ("left", 39),
            ("end", 100),
            ("home", 0),
        ]:
            await pilot.press(key)
            head, frame = text_of(app).splitlines()[0], stored(session)["frames"][generation]
            assert f"gen {generation}/100" in head and frame["treatment"] in head
            assert ("B extinct" in head) == (generation >= lost)
            assert f"{frame['cover_variance']:.4f}" in text_of(app) and percent(share(frame, "A")) in text_of(app)


@piloted
async def test_seeking_by_mouse_and_zooming(session):
    app = replay_app(session)
    async with driving(app) as pilot:
        playhead = app.screen.playhead
        start, width, _ = app.screen.query_one("Scrubber").axis
        await pilot.click("Scrubber", offset=(start + (width - 1) // 2, 0))
        assert playhead.cursor == 50
        await pilot.press("z", "z")
        assert playhead.view == (38, 63)
        await pilot.click("NichesPanel", offset=(app.screen.query_one("NichesPanel").axis[0], 4))
        assert playhead.cursor == 38
        await pilot.press("left", "x", "x", "x")
        assert (playhead.cursor, playhead.view) == (37, (0, 100))


@piloted
async def test_play_runs_to_the_end_and_then_starts_again(session):
    app = replay_app(session, speed=math.inf)
    async with driving(app) as pilot:
        await until(pilot, "finished")
        await pilot.press(*["minus"] * 12, "space", "space")
        assert "paused 0.5/s" in text_of(app) and app.screen.playhead.cursor < 10


@piloted
async def test_fill_help_and_palette(session):
    app = replay_app(session)
    async with driving(app, (120, 100)) as pilot:
        await pilot.press("f")
        assert "Niche proportions" in text_of(app) and "Cover variance" not in text_of(app)
        await pilot.press("tab", "tab", "tab")
        assert "Niche proportions" not in text_of(app) and app.screen.query_one("VariancePanel").size.width == 120
        await pilot.press("escape", "question_mark")
        assert all(panel.GUIDE[:40] in text_of(app) for panel in app.screen_stack[0].query("Panel"))
        await pilot.press("escape", "ctrl+p", *"go to the end")
        await until(pilot, "Return to the present")
        await until(pilot, lambda: "Faster" not in text_of(app))
        await pilot.press("enter")
        await until(pilot, "gen 100/100")


@piloted
async def test_a_session_being_written_is_followed_but_not_steered():
    run = opened(start_order("two-niche"))
    app = replay_app(run.journal.path)
    async with driving(app) as pilot:
        await until(pilot, "No generation has been recorded yet")
        for _ in range(8):
            run.advance()
        await until(pilot, "gen 7/100")
        assert "● live" in text_of(app) and "1 raw" not in text_of(app)
        run.finish()
        await until(pilot, "■ stopped")


@piloted
async def test_sessions_of_different_lengths_side_by_side(session):
    app = replay_app(session, record("mux6", generations=12, population=20))
    async with driving(app, (160, 40)) as pilot:
        await pilot.press("end")
        assert "gen 100/100" in text_of(app) and "ended at 12" in text_of(app) and "B extinct at" in text_of(app)


@piloted
async def test_side_by_side_says_which_runs_lack_the_charts_figure(session):
    app = replay_app(session, record("peaks", generations=5), record("mux6", generations=5, population=20))
    async with driving(app, (160, 40)):
        assert "not measured in run 2 " in text_of(app)


@piloted
async def test_plain_charts_have_no_braille_and_no_colour_keeps_series_apart(session, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    app = replay_app(session, plain=True)
    async with driving(app) as pilot:
        await pilot.press("end", "f")
        assert not any("\u2800" <= glyph <= "\u28ff" for glyph in text_of(app))
        assert "● A" in text_of(app) and "■ B" in text_of(app) and text_of(app).count("■") > 10
        await pilot.press("c")
        assert any("\u2800" <= glyph <= "\u28ff" for glyph in text_of(app))


@piloted
async def test_users_text_stays_text_on_screen():
    name = json.dumps("[/x]\x1b[31m漢字e\u0301")
    resources = f"[{{ name = {name}, species = [{name}] }}, {{ species = ['b'] }}]"
    Path("own.toml").write_text(f'kind = "species"\nname = {name}\ndescription = {name}\nresources = {resources}')
    record("own.toml", generations=3)
    app = NicheApp(HomeScreen, EngineLink())
    async with driving(app) as pilot:
        for keys, sign in [([], "species left"), (["tab", "enter"], "Niche proportions"), (["i"], "raw fitness")]:
            await pilot.press(*keys)
            await until(pilot, sign)
            assert "[/x]\ufffd[31m漢" in text_of(app) and "\x1b" not in text_of(app)
            assert {strip.cell_length for strip in app.screen._compositor.render_strips()} == {120}


KEYS = [*"12345sbveirRfnpzxtcyoa+-?[],.", "space", "left", "right", "up", "down", "home", "end", "pageup", "pagedown"]
KEYS += ["tab", "shift+tab", "enter", "escape", "escape", "escape"]
SIZES = [(20, 5), (80, 24), (31, 9), (47, 13), (120, 36)]


@pytest.mark.slow
@pytest.mark.parametrize("view", ["species", "programs", "rules", "race", "home"])
@piloted
async def test_a_storm_of_keys_clicks_and_resizes(view):
    rng = random.Random(view)
    small = {"generations": 30, "population": 30}
    app = {
        "species": lambda: live_app(start_order("five-niche", **small), 10),
        "programs": lambda: live_app(start_order("member", **small), 10, plain=True),
        "rules": lambda: live_app(start_order("seedlings", **small), 10),
        "race": lambda: replay_app(record("mux6", **small), record("two-niche", **small), speed=10),
        "home": lambda: NicheApp(HomeScreen, EngineLink()),
    }[view]()
    async with driving(app, (80, 24)) as pilot:
        for _ in range(90):
            if (draw := rng.random()) < 0.12:
                await pilot.resize_terminal(*rng.choice(SIZES))
            elif draw < 0.25:  # the last rows hold the key to quit
                await pilot.click(offset=(rng.randrange(app.size.width), rng.randrange(app.size.height - 2)))
            else:
                await pilot.press(rng.choice(KEYS))
        await pilot.resize_terminal(80, 24)
        await pilot.press(*["escape"] * 8)
        await until(pilot, "q quit")
    assert not app.failure and not app.engine.failure
