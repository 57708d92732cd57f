"""Problems without cases on the screen."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from piloting import driving, live_app, piloted, replay_app, text_of, until
from running import record, start_order, stored

import niche_tui
from niche_tui.common.records import Event
from niche_tui.common.text import percent

BOWL = """
def create(rng): return rng.normal(size=3).tolist()
def mutate(point, rng): return [value + rng.normal() / 20 for value in point]
def fitness(point): return -1000 - sum(value * value for value in point)
"""


@pytest.mark.parametrize("problem", ["peaks", "himmelblau"])
@piloted
async def test_a_replay_shows_each_peaks_shares_at_any_size(problem):
    path = record(problem, generations=20)
    app = replay_app(path)
    async with driving(app, (80, 24)) as pilot:
        await pilot.press("end")
        for niche in stored(path)["frames"][-1]["niches"]:
            assert f"{percent(niche['share'])} ┃{percent(niche['equilibrium'])}" in text_of(app)
        assert ("equilibrium: a prediction" in text_of(app)) == (problem == "peaks")
        for size in ((200, 60), (45, 14), (20, 8)):
            await pilot.resize_terminal(*size)
            await pilot.pause()
            assert "Landsc" in text_of(app) or size == (20, 8)
            assert not re.search("nan|solved", text_of(app))


@piloted
async def test_the_radius_follows_its_keys_and_the_prediction_follows_the_radius():
    def bracket():
        return len(re.search("├─*┤", text_of(app))[0])

    app = live_app(start_order("peaks"))
    async with driving(app, (110, 30)) as pilot:
        await until(pilot, "radius 0.0997")
        assert "shared" not in text_of(app) and "8 restricted" in text_of(app)
        before = bracket()
        await pilot.press(*["right_square_bracket"] * 4)
        await until(pilot, "radius 0.3 ")
        assert bracket() / before == pytest.approx(3, abs=0.3) and "┃38%" in text_of(app)


@piloted
async def test_a_race_on_a_landscape_has_the_five_treatments_that_suit_it():
    app = replay_app(record("peaks", [Event(0, "raw")], generations=60), speed=1000)
    async with driving(app, (80, 24)) as pilot:
        await pilot.press("home", "v")
        await until(pilot, "finished")
        text = text_of(app)
        assert re.findall(r"╭ (\d) . (\w+)", text) == list(
            zip("15678", ["raw", "explicit", "clearing", "crowding", "restricted"], strict=True)
        )
        assert "Peaks held" in text and text.count("5 of 5 peaks") >= 3 and re.search("[12] of 5 peaks", text)


@piloted
async def test_the_inspector_gives_a_peaks_best_point_and_its_neighbours():
    app = replay_app(record("peaks", treatment="crowding", generations=60))
    async with driving(app, (100, 30)) as pilot:
        await pilot.press("end", "i")
        await until(pilot, "best member")
        assert re.search(r"x = 0\.\d{3}", text_of(app)) and re.search(r"│ peak \d +■+ +0\.(2|19)", text_of(app))


@piloted
async def test_one_fitness_is_shown_in_its_own_units_beside_the_distances():
    Path("bowl.py").write_text(BOWL)
    run = niche_tui.run("bowl.py", seed=1, generations=15, population=40, output="bowl.json")
    app = replay_app(run.path)
    async with driving(app, (80, 24)) as pilot:
        await pilot.press("end")
        text = text_of(app)
        assert "fitness -1,000" in text and f"{run.timeline[15].mean_distance:.4f}" in text
        assert "cluster" in text and not re.search("nan|Cover|error|sharing|solved", text)


@piloted
async def test_a_session_whose_formula_was_spoilt_still_opens():
    session = stored(record("peaks", generations=3))
    session["outline"]["landscape"]["fitness"] = "open(x)"
    Path("edited.json").write_text(json.dumps(session))
    async with driving(replay_app("edited.json")) as pilot:
        await until(pilot, "Unknown function 'open'")


def test_a_landscape_is_drawn_without_numba_or_scipy():
    script = (
        "import sys, pathlib, niche_tui.tui.race, niche_tui.charts.session as charts, niche_tui.sessions.reading as r\n"
        f"view = charts.graphs(r.read_session(pathlib.Path({str(record('peaks', generations=2))!r})))[1].landscape\n"
        "print(view.ground(50).heights.max().round(6), {'numba', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1.0 set()\n"


@pytest.mark.parametrize("problem", ["peaks", "himmelblau"])
def test_a_figure_shows_the_landscape_with_everyone_on_it(problem):
    panels = {axes.get_title("left"): axes for axes in niche_tui.run(problem, seed=1, generations=5).plot().axes}
    assert list(panels) == ["Niche proportions", "Generation 5", "Fitness", "Mean distance"]
    assert len(panels["Generation 5"].collections[-1].get_offsets()) == 200
