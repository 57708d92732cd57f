"""Ancestry in Python, in the shell and on the screen."""

import json
import threading
from pathlib import Path

import numpy as np
import pytest

import niche_tui
from niche_tui.common.errors import InputError, StoppedEarly
from niche_tui.tui.ancestry import AncestryScreen
from niche_tui.tui.monitor import MonitorScreen
from tests.piloting import driving, live_app, piloted, replay_app, text_of, until
from tests.running import ROOT, shell, start_order

SMALL = {"population": 60, "generations": 30, "seed": 2}
OWN_PROBLEM = """
open("ran", "w").close()
print("a word from the user's code")
def create(rng): return rng.integers(2, size=8).tolist()
def mutate(bits, rng): return [bit ^ (rng.random() < 0.1) for bit in bits]
def hits(bits): return [bool(bit) for bit in bits]
"""


def test_the_summary_tables_and_figure_tell_one_story():
    run = niche_tui.run("mux6", **SMALL)
    ancestry = run.ancestry(at=25)
    ancestors = ancestry.summary["ancestors"]
    assert [each["generation"] for each in ancestors] == list(range(26))
    assert ancestors[-1]["error"] == pytest.approx(run.timeline[25].best_error)
    assert ancestry.table()["error"].tolist() == [each["error"] for each in ancestors]
    assert np.allclose(ancestry.table("clades").groupby("generation")["share"].sum(), 1, atol=1e-4)
    changes = ancestry.table("changes")
    told = {step["generation"]: step["text"] for step in ancestry.summary["steps"]}
    assert len(changes)
    assert all(row.change in told[row.generation] and row.group in told[row.generation] for row in changes.itertuples())
    stones = {g for each in ancestry.summary["stepping_stones"] for g in range(each["from"], each["to"] + 1)}
    assert stones == {each["generation"] for each in ancestors if each["error"] > each["median_error"]}
    assert ancestry.plot().axes[2].lines[1].get_ydata().tolist() == [each["error"] for each in ancestors]


def test_the_muller_plot_nests_clades_and_keeps_the_line_in_its_own():
    descent = niche_tui.run("mux6", population=300, generations=30, seed=2).ancestry().descent
    graph, clades = descent.muller, descent.ancestry.clades
    tops = np.cumsum([band.y for band in graph.series], axis=0)
    assert len(clades) > 5
    assert np.allclose(tops[-1], 1, atol=1e-4)
    # A band with a label opens a clade, and one without closes the innermost that has children.
    enclosing, found, parents = [], [], {clade.parent for clade in clades}
    places = {tuple(np.pad(c.shares, (c.first, 31 - c.first - len(c.shares)))): p for p, c in enumerate(clades)}
    assert len(places) == len(clades), "their shares must tell them apart"
    for band in graph.series[1:]:
        own = band.y * sum(other.y is band.y for other in graph.series)
        found.append(place := places[tuple(own)])
        if not band.label:
            assert enclosing.pop() == place
            continue
        assert clades[place].parent == (enclosing[-1] if enclosing else 0)
        if place in parents:
            enclosing.append(place)
    for ancestor, height in zip(descent.ancestry.ancestors, graph.path.y, strict=True):
        assert [0, *found][np.searchsorted(tops[:, ancestor.generation], height)] == ancestor.clade


def test_a_peak_has_the_colour_that_it_has_on_the_landscape():
    bands = niche_tui.run("peaks", **SMALL).ancestry().descent.muller.series
    named = {band.label: band.hue for band in bands if "peak" in band.label}
    assert len(named) > 2 and named == {name: int(name.removeprefix("peak ")) - 1 for name in named}


def test_clades_too_many_to_draw_count_as_their_parents(monkeypatch):
    monkeypatch.setattr("niche_tui.charts.ancestry.MOST_CLADES", 3)
    descent = niche_tui.run("mux6", **SMALL).ancestry().descent
    assert sum(bool(band.label) for band in descent.muller.series) <= 5 < len(descent.ancestry.clades)
    assert np.allclose(sum(band.y for band in descent.muller.series), 1, atol=1e-4)


@pytest.mark.parametrize("problem", ["mux6-rules", "seedlings", "poly10", "peaks"])
def test_each_kind_has_a_figure_even_of_generation_0(problem):
    run = niche_tui.run(problem, population=30, generations=4, seed=1)
    for at in (0, 4):
        muller = run.ancestry(at).plot().axes[0]
        assert len(muller.lines[0].get_xdata()) == at + 1


def test_what_has_no_ancestry_is_refused_with_the_reason():
    with pytest.raises(InputError, match="only a copy of its parent"):
        niche_tui.run("two-niche", generations=3).ancestry()
    with pytest.raises(InputError, match="outside program"):
        niche_tui.load(ROOT / "tests/fixtures/outside-format-1.json").ancestry()
    run, stop = niche_tui.run("mux6", **SMALL), threading.Event()
    for at in (-1, 31):
        with pytest.raises(InputError, match="from 0 to 30"):
            run.ancestry(at)
    stop.set()
    with pytest.raises(StoppedEarly):
        run.ancestry(stop=stop)


def test_the_command_prints_the_story_and_writes_the_figure():
    summary = niche_tui.run("mux6", output="run.json", **SMALL).ancestry(20).summary
    printed = shell("ancestry", "run.json", "--at", 20, "-o", "figure.svg").stdout
    assert all(step["text"] in printed for step in summary["steps"])
    assert "line of descent" in Path("figure.svg").read_text()


def test_a_session_in_python_runs_code_only_when_it_is_named():
    Path("own.py").write_text(OWN_PROBLEM)
    summary = niche_tui.run("own.py", output="run.json", **SMALL).ancestry().summary
    Path("ran").unlink()
    refused = shell("ancestry", "run.json")
    assert (refused.returncode, "--problem" in refused.stderr, Path("ran").exists()) == (2, True, False)
    assert json.loads(shell("ancestry", "run.json", "--problem", "own.py", "--json").stdout) == summary


@piloted
async def test_a_opens_the_ancestry_at_the_cursor_and_the_keys_walk_its_steps():
    steps = niche_tui.run("mux6", output="run.json", **SMALL).ancestry(29).summary["steps"]
    app = replay_app("run.json")
    async with driving(app) as pilot:
        await pilot.press("end", "left", "a")
        await until(pilot, f"step 1 of {len(steps)}")
        assert "best in gen 29" in text_of(app)
        await pilot.press("right", "down")
        await until(pilot, f"In generation {steps[2]['generation']} it {steps[2]['text'][:60]}")
        for size in ((80, 24), (30, 10), (12, 5), (200, 60)):
            await pilot.resize_terminal(*size)
            await pilot.pause()
        assert "address 3" in text_of(app)
        await pilot.press("a")
        assert isinstance(app.screen, MonitorScreen)


@piloted
async def test_a_live_run_goes_on_behind_its_ancestry():
    app = live_app(start_order("mux6", population=60, generations=100_000), speed=100)
    async with driving(app) as pilot:
        feed = app.screen.feed
        await until(pilot, lambda: len(feed.timeline) > 5 and app.screen.playhead.cursor > 0)
        await pilot.press("a")
        await until(pilot, "step 1 of")
        assert isinstance(app.screen, AncestryScreen)
        reached = len(feed.timeline)
        await until(pilot, lambda: len(feed.timeline) > reached + 5)


@piloted
async def test_it_is_not_offered_without_variation():
    niche_tui.run("two-niche", generations=3, output="run.json")
    app = replay_app("run.json")
    async with driving(app, (200, 40)) as pilot:
        await pilot.press("a")
        assert isinstance(app.screen, MonitorScreen)
        assert "ancestry" not in text_of(app)
