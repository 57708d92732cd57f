import asyncio
import json
import random
import shutil
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace
from piloting import driving, live_app, piloted, replay_app, text_of, until
from running import start_order

import niche_tui
from niche_tui.comparisons.files import read_comparison
from niche_tui.papers import sizing
from niche_tui.problems.bundle import bundled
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
        assert not any(guess in text_of(pilot.app) for guess in ("solved", "p(time)", "┤", "compiles"))
        states.append(replace(states[0], groups=[finished.groups[0], states[0].groups[1]]))
        await until(pilot, "4 of 8 runs")
        assert "…" not in text_of(pilot.app)
        states.append(replace(states[1], status="failed", error="The disk is [/full]."))
        await until(pilot, "The disk is [/full].")


@piloted
async def test_a_narrow_screen_names_each_line_and_counts_whole_peaks(compared):
    comparison = compared("peaks", ["raw", "explicit"], 200, 3, generations=30)
    async with driving(app_for(lambda: comparison), (80, 24)) as pilot:
        await until(pilot, "Peaks held")
        text = text_of(pilot.app)
    assert text.count("▼ explicit") == 3 and "2.5" not in text
    assert "  0 (0-56%)" in text and "  3 (44-100%)" in text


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


@pytest.mark.slow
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


@pytest.mark.slow
@piloted
async def test_a_key_runs_futures_from_the_cursor_and_one_opens_without_the_session():
    niche_tui.run("mux6", treatment="raw", population=40, generations=12, seed=1, speed=1000, output="run.json")

    async with driving(replay_app("run.json"), (80, 24)) as pilot:
        await pilot.press("space", "home", "right", "right", "m")
        await until(pilot, "From generation 2, ")
        comparison = pilot.app.screen.comparison
        Path("run.json").unlink()
        await pilot.press("down", "enter", "down", "enter")
        await until(pilot, "12/12")

    assert read_comparison(pilot.app.comparisons[0].path) == comparison
    session, trial = json.loads(pilot.app.engine.saved[0].read_text()), comparison.groups[1].trials[1]
    assert session["events"] == [{"generation": 2, "treatment": "shared", "stream": trial.seed}]
    variances = [frame["cover_variance"] for frame in session["frames"]]
    assert variances[: trial.generations + 1] == pytest.approx(trial.cover_variance, abs=1e-8)


@piloted
async def test_a_live_run_waits_for_its_futures_even_after_their_help_was_read():
    app = live_app(start_order("two-niche", generations=100_000), 200)
    async with driving(app) as pilot:
        playhead = app.screen.playhead
        await until(pilot, lambda: playhead.head > 3)
        await pilot.press("m", "question_mark", "escape")
        later = app.engine.open(start_order("two-niche"))  # the engine obeys in order
        await until(pilot, lambda: len(later.timeline))
        held = playhead.head
        await asyncio.sleep(0.2)
        assert playhead.head == held
        await pilot.press("escape")
        await until(pilot, lambda: playhead.head > held)
    app.comparisons[0].close()


@pytest.mark.slow
@piloted
async def test_the_home_screen_starts_a_comparison_and_leaving_keeps_its_runs():
    async with driving(NicheApp(HomeScreen, EngineLink())) as pilot:
        await pilot.press("m", "down", "down", "down", "ctrl+u", *"many", "enter")
        await until(pilot, "must be a whole number")
        await pilot.press("ctrl+u", *"20000", "down", "down", *"overlap=0,.1", "enter")
        await until(pilot, lambda: pilot.app.comparisons and pilot.app.comparisons[0].latest().done)
        await pilot.press("escape")
        (work,) = pilot.app.comparisons
        await until(pilot, lambda: work.latest().status != "running")

    saved = read_comparison(work.path)
    assert (saved.status, saved.planned, saved.varied()) == ("stopped", 80_000, ["treatment", "overlap"])
    assert saved.done == work.latest().done > 0


@piloted
async def test_the_home_screen_opens_the_theory():
    async with driving(NicheApp(HomeScreen, EngineLink())) as pilot:
        await pilot.press("h")
        await until(pilot, "A 80%, B 20%")
        await pilot.press("left_square_bracket", "left_square_bracket", "left_square_bracket", "right")
        await until(pilot, "ratio 1, overlap 0.333333 and population 75")
        assert "A 50%, B 50%" in text_of(pilot.app)


@piloted
async def test_the_theory_skips_the_questions_that_keys_have_passed_over(monkeypatch):
    forecast, asked, passed = sizing.forecast, [], threading.Event()

    def slow_forecast(question):
        asked.append(question.population)
        passed.wait(45)
        return forecast(question)

    monkeypatch.setattr(sizing, "forecast", slow_forecast)
    async with driving(NicheApp(HomeScreen, EngineLink())) as pilot:
        await pilot.press("h")
        await until(pilot, lambda: asked)
        await pilot.press("left", "left", "left")
        passed.set()
        await until(pilot, "and population 10")
    assert asked == [50, 10]


@pytest.mark.parametrize("name", ["two-niche", "seedlings", "poly10", "peaks"])
@piloted
async def test_every_kind_of_outcome_is_drawn_as_a_sweep_fills_in(in_process, name):
    finished = niche_tui.compare(name, populations=[20, 30], generations=3, runs=2, seed=1).comparison
    groups = [replace(group, trials=group.trials[: number % 3]) for number, group in enumerate(finished.groups)]
    states = [replace(finished, status="running", groups=groups)]

    async with driving(app_for(lambda: states[-1]), (160, 48)) as pilot:
        await pilot.press("enter", "enter", "escape")
        states.append(finished)
        await until(pilot, "8 runs, finished")
        assert "by population" in text_of(pilot.app)
        await pilot.press("enter")
        await until(pilot, "this run")


@piloted
async def test_a_recorded_run_opens_from_its_file():
    for name in ("first", "second"):
        with niche_tui.Recorder(f"{name}.json", treatment=f"[{name}]") as recorder:
            recorder.log(errors=[[1.5, 2.5]], metrics={"loss": -3})
    comparison = niche_tui.compare(["first.json", "second.json"], metric="loss").comparison

    async with driving(app_for(lambda: comparison)) as pilot:
        await until(pilot, "p(loss)")
        await pilot.press("down", "enter", "enter")
        await until(pilot, "Niche proportions")
        assert pilot.app.screen.feed.timeline.path == Path("second.json")
