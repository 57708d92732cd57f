"""A new kind and a new treatment need no change to the source."""

from itertools import pairwise
from pathlib import Path

import pytest
from piloting import driving, live_app, piloted, until
from running import start_order, stored

import niche_tui
from niche_tui.common import registry
from niche_tui.problems import KINDS
from niche_tui.treatments import TREATMENTS

SMALL = {"population": 10, "generations": 80, "seed": 1}


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    KINDS.add("lamps", "toys:Lamps")
    TREATMENTS.add("climbing", "toys:Climbing")
    Path("lamps.toml").write_text('kind = "lamps"\nlamps = 12\n')
    yield
    registry.additions.clear()


def mean_errors(run):
    return run.table()["mean_error"].tolist()


def test_run_and_branch():
    run = niche_tui.run("lamps.toml", treatment="climbing", **SMALL)
    assert run.summary["best"] == "*" * 12
    assert all(later <= earlier for earlier, later in pairwise(mean_errors(run)))
    lax = niche_tui.run("lamps.toml", treatment="climbing", slack=0.5, **SMALL)
    assert any(later > earlier for earlier, later in pairwise(mean_errors(lax)))

    branch = niche_tui.load(run.save("run.json")).branch(at=20, treatment="raw")
    straight = niche_tui.run("lamps.toml", treatment="climbing", switches={20: "raw"}, **SMALL)
    assert branch.table().equals(straight.table())


def test_compare():
    runs = niche_tui.compare("lamps.toml", treatments=["raw", "climbing"], runs=3, jobs=1, **SMALL).table("runs")
    alone = niche_tui.run("lamps.toml", treatment="climbing", **SMALL).summary["solved_at"]
    assert runs.query("treatment == 'climbing' and seed == 1")["solved_at"].tolist() == [alone]


def test_the_treatment_works_on_our_own_kinds():
    errors = niche_tui.run("mux6", treatment="climbing", **SMALL).table()["best_error"]
    assert errors.is_monotonic_decreasing and errors.iloc[-1] < errors.iloc[0]


@piloted
async def test_the_screen():
    app = live_app(start_order("lamps.toml", treatment="raw", **SMALL))
    async with driving(app) as pilot:
        await until(pilot, lambda: len(app.screen.feed.timeline))
        await pilot.press(str(len(TREATMENTS)), "right")
        await until(pilot, lambda: len(app.screen.feed.timeline) == 2)
        await pilot.press("i")
        await until(pilot, "lamp 3")
    assert stored(app.engine.saved[0])["events"] == [{"generation": 1, "treatment": "climbing"}]
