import json
import random
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from piloting import driving, piloted, text_of, until

from niche_tui.comparisons.files import read_comparison
from niche_tui.problems.files import bundled
from niche_tui.tui.app import NicheApp
from niche_tui.tui.comparison import ComparisonScreen
from niche_tui.tui.engine_link import EngineLink
from niche_tui.tui.home import HomeScreen


def app_for(latest):
    return NicheApp(lambda: ComparisonScreen(latest), EngineLink())


@piloted
async def test_it_fills_in_as_runs_finish_and_shows_a_failure(stored):
    finished = read_comparison(stored)
    states = [replace(finished, status="running", groups=[replace(group, trials=[]) for group in finished.groups])]

    async with driving(app_for(lambda: states[-1]), (80, 24)) as pilot:
        await until(pilot, "Waiting for the first")
        states.append(replace(states[0], groups=[finished.groups[0], states[0].groups[1]]))
        await until(pilot, "4 of 8 runs")
        assert "…" not in text_of(pilot.app)
        states.append(replace(states[1], status="failed", error="The disk is [/full]."))
        await until(pilot, "The disk is [/full].")


@piloted
async def test_a_seed_opens_in_the_monitor_after_its_problem_file_is_gone(compared):
    shutil.copy(bundled()["mux6"], "mine.toml")
    comparison = compared("mine.toml", ["raw", "shared"], 40, 3, True, generations=6, speed=1000)
    Path("mine.toml").unlink()

    async with driving(app_for(lambda: comparison)) as pilot:
        await pilot.press("down", "enter", "down", "down", "enter")
        await until(pilot, "6/6")

    session = json.loads(pilot.app.engine.saved[0].read_text())
    assert (session["settings"]["treatment"], session["summary"]["seed"]) == ("shared", 3)
    variances = [frame["cover_variance"] for frame in session["frames"]]
    assert variances == pytest.approx(comparison.groups[1].trials[2].cover_variance, abs=1e-8)


@piloted
async def test_the_home_screen_opens_a_saved_comparison(stored):
    Path("sessions").mkdir()
    shutil.copy(stored, "sessions")

    async with driving(NicheApp(HomeScreen, EngineLink())) as pilot:
        await until(pilot, "compared 8 runs")
        await pilot.press("tab", "enter")
        await until(pilot, "Runs solved")


@piloted
async def test_keys_clicks_and_tiny_windows_never_crash_it(stored):
    comparison, rng = read_comparison(stored), random.Random(1)
    comparison = replace(comparison, problem={}, outline=replace(comparison.outline, name="[/x]\x1b[31m"))

    async with driving(app_for(lambda: comparison)) as pilot:
        for size in ((20, 5), (160, 48), (45, 12)):
            await pilot.resize_terminal(*size)
            await pilot.press(*rng.choices(["up", "end", "enter", "escape", "tab", "f", "c"], k=7))
            await pilot.click(offset=(rng.randrange(size[0]), rng.randrange(size[1] - 2)))
        await until(pilot, "[/x]\ufffd[31m")
