"""What the charts and the words say."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from piloting import driving, piloted, replay_app, text_of
from running import ROOT, record, stored
from textual.geometry import Region

from niche_tui import Recorder
from niche_tui.charts import session as charts
from niche_tui.charts.graphs import Role, Series
from niche_tui.charts.scene import Scene
from niche_tui.charts.theme import DARK, LIGHT, Theme
from niche_tui.common.records import Event
from niche_tui.common.text import percent
from niche_tui.sessions.reading import read_session
from niche_tui.tui.drawing.canvas import Canvas
from niche_tui.tui.drawing.plot import EIGHTHS, Plot
from niche_tui.tui.monitor.pay import pay_of

GROUPS = {"left": range(4), "right": range(4, 8)}
LEFT, RIGHT, BOTH = [1] * 4 + [0] * 4, [0] * 4 + [1] * 4, [1] * 8
GUESSES = [[1, 0] * 4, [0, 1] * 4] * 2


def loop(*generations):
    with Recorder("loop.json", groups=GROUPS) as recorder:
        for hits in generations:
            recorder.log(hits=hits)
    return recorder.path


def whole(path):
    timeline = read_session(path)
    return Scene(timeline, len(timeline) - 1, (0, len(timeline) - 1))


def test_a_stream_has_a_band_for_each_guild_with_the_most_skilled_on_top():
    graph = charts.niches(whole(loop(GUESSES, [LEFT, LEFT, LEFT, RIGHT], [LEFT, BOTH, BOTH, BOTH])))
    shares = {band.label: band.y.tolist() for band in graph.series}
    assert shares["left"] == [0, 0.75, 0.25] and shares["right"] == [0, 0.25, 0]
    assert (graph.series[-1].label, graph.series[-1].hue) == ("solution", Role.SOLUTION)
    assert sum(band.y for band in graph.series).tolist() == [1, 1, 1]
    assert len({band.hue for band in graph.series}) == len(graph.series)


def test_variety_tells_a_takeover_within_one_guild():
    graph = charts.niches(whole(loop(GUESSES, GUESSES, GUESSES[:1] * 4)))
    assert graph.series[-1].y.tolist() == [1, 1, 1] and graph.ribbon.y.tolist() == [1, 1, 0]


def test_bands_keep_their_colours_as_the_run_grows():
    timeline = read_session(record("mux6", generations=30, population=100))
    early, late = ({s.label: s.hue for s in charts.niches(Scene(timeline, end, (0, end))).series} for end in (10, 30))
    assert len(early.keys() & late.keys()) > 5 and all(late.get(name, hue) == hue for name, hue in early.items())


def test_a_stream_is_drawn_to_scale_and_a_mark_hides_none_of_it():
    theme, x = Theme(), np.arange(2.0)
    canvas = Canvas(4, 5, theme)
    plot = Plot(canvas, Region(0, 0, 4, 5), (0, 1), (0, 1))
    plot.stream([Series("", x, np.full(2, share), hue) for hue, share in enumerate((0.3, 0.7))])
    plot.rule(0, "┊", "#ffffff")
    first, eighths = theme.colour_of(0), 0
    for glyphs, inks in zip(canvas.glyphs, canvas.inks, strict=True):
        filled = max(EIGHTHS.find(glyphs[0]), 0)
        eighths += (filled if inks[0].colour == first else 0) + (8 - filled if inks[0].background == first else 0)
    assert eighths == 12 and canvas.glyphs[0][0] == "┊"


@pytest.mark.parametrize("palette", [DARK, LIGHT])
def test_no_colour_has_two_meanings(palette):
    colours = [*palette.series, *palette.treatments, palette.good, palette.bad, palette.theory, palette.text]
    assert len(set(colours)) == len(colours)


def test_at_horns_equilibrium_both_species_are_paid_alike():
    pay = pay_of(np.array([[1, 1, 0], [0, 1, 1]], bool), np.array([4, 2, 1.0]), np.array([80, 20.0]))
    assert pay.shared == pytest.approx([1, 1]) and pay.raw[0] == pytest.approx(2 * pay.raw[1])


@piloted
async def test_now_maps_each_guilds_skills_and_a_lost_solution_is_not_called_solved():
    app = replay_app(loop(GUESSES, [BOTH, LEFT, LEFT, RIGHT], [LEFT, LEFT, LEFT, RIGHT]))
    async with driving(app) as pilot:
        await pilot.press("right")
        assert "solved at 1" in text_of(app).splitlines()[0]
        await pilot.press("right")
        assert "solution of gen 1 lost" in text_of(app).splitlines()[0]
        assert re.search(r"left +▇ · .* 75%", text_of(app)) and re.search(r"right +· ▇ .* 25%", text_of(app))
        assert "Press" not in text_of(app)


@piloted
async def test_an_old_session_shows_no_hashes():
    path = ROOT / "tests" / "fixtures" / "programs-format-1.json"
    app = replay_app(path)
    async with driving(app) as pilot:
        await pilot.press("end")
        assert "largest niche" in text_of(app)
        assert not any(niche.id[:4] in text_of(app) for niche in read_session(path).tally.last.niches)


@piloted
async def test_a_small_screen_says_that_tournaments_lost_a_species():
    app = replay_app(record("two-niche", [Event(5, settings={"selection": "tournament"})], generations=40))
    async with driving(app, (80, 24)) as pilot:
        await pilot.press("end")
        assert all(part in text_of(app).splitlines()[0] for part in ("extinct at", "tournaments of 5"))


@piloted
async def test_a_small_screen_shows_a_tables_reading_scores_and_rules():
    shutil.copy(ROOT / "problems/seedlings.csv", "mine.csv")
    Path("mine.toml").write_text('kind = "rules"\ndescription = "Mine."\ntable = "mine.csv"\ntarget = "outcome"')
    path = record("mine.toml", generations=20, population=100)
    summary, app = stored(path)["summary"], replay_app(path)
    async with driving(app, (80, 24)) as pilot:
        await pilot.press("end")
        wanted = [f"accuracy {percent(summary['test_accuracy'])}", f"baseline {percent(summary['baseline_accuracy'])}"]
        wanted += [percent(share) for share in summary["recall"].values()]
        assert all(part in text_of(app) for part in [*wanted, "400 rows", "THEN"])


@piloted
async def test_graded_errors_keep_their_units_on_a_logarithmic_axis():
    with Recorder("loop.json") as recorder:
        for size in (4000, 40, 0.004, 0):
            recorder.log(errors=np.array([[1.0, 1.0], [2.0, 2.0], [3.5, 3.5]]) * size)
    app = replay_app(recorder.path)
    async with driving(app) as pilot:
        await pilot.press("right")
        assert all(part in text_of(app) for part in ("error 40 ", "best 40 ", "median 80 "))
        await pilot.press("end")
        assert "best 0 " in text_of(app) and charts.error(app.screen.scenes[0]).scale == "log10"
