"""Graded errors, formulas and metrics on the screen, in figures and in the shell."""

import numpy as np
import pytest
from piloting import driving, piloted, replay_app, text_of, until
from running import record, stored

import niche_tui
from niche_tui.charts import session as charts
from niche_tui.cli.printing import print_summary
from niche_tui.common.text import figure
from niche_tui.sessions.reading import read_session


def loop(size=1.0, **logged):
    chance = np.random.default_rng(1)
    with niche_tui.Recorder("loop.json", cases=[f"row {n}" for n in range(8)]) as recorder:
        for generation in range(11):
            errors = size * chance.uniform(1, 2, (20, 8)) / 2**generation
            errors[:, 5] = np.nan
            metrics = {"test_mae": 4096 / 2**generation} | ({} if generation % 5 else {"gain": generation - 20})
            recorder.log(errors=errors, metrics=metrics, **logged)
    return recorder.path


def test_a_figure_has_errors_on_a_log_scale_and_a_panel_for_each_metric():
    timeline = read_session(loop())
    graphs = {graph.title: graph for graph in charts.graphs(timeline)}
    median, best = graphs["Error"].series
    assert graphs["Error"].scale == graphs["test_mae"].scale == "log10"
    assert 10**median.y == pytest.approx([frame.median_error for frame in timeline.frames()])
    assert 10**best.y == pytest.approx([frame.best_error for frame in timeline.frames()])
    assert 10 ** graphs["test_mae"].series[0].y == pytest.approx(4096 / 2 ** np.arange(11))
    assert graphs["gain"].series[0].x.tolist() == [0, 5, 10] and graphs["gain"].bottom == -20


@pytest.mark.parametrize("size", [1e-200, 1e200])
@piloted
async def test_an_outside_loop_shows_its_metrics_and_names_its_lost_cases(size):
    app = replay_app(loop(size))
    async with driving(app, (160, 48)) as pilot:
        await pilot.press("end")
        await until(pilot, "test_mae 4 ")
        assert "gain -10" in text_of(app) and "relative to the generation" in text_of(app)
        await pilot.press("i")
        await until(pilot, "✕ row 5")
        assert "1 lost" in text_of(app) and "row 4" not in text_of(app)


@piloted
async def test_a_formula_is_shown_with_its_held_out_fit_and_can_be_inspected():
    path = record("poly10", population=60, generations=6)
    summary, app = stored(path)["summary"], replay_app(path)
    async with driving(app, (160, 48)) as pilot:
        await pilot.press("end")
        await until(pilot, f"held-out R² {summary['test_r2']:.3f}")
        assert summary["best"][:12] in text_of(app) and f"RMSE {figure(summary['test_rmse'])}" in text_of(app)
        await pilot.press("i")
        await until(pilot, "worst targets")
        subject = app.screen.subject
        (cases, held_out), niche = subject.scatters, subject.about(subject.niche)
        assert np.mean((niche.predicted - cases.actual) ** 2) / cases.actual.var() == pytest.approx(niche.error, 0.01)
        assert np.sqrt(np.mean((held_out.predicted - held_out.actual) ** 2)) == pytest.approx(summary["test_rmse"])
        await pilot.press("tab")
        await until(pilot, f"niche predicts  {niche.predicted[0]:.6g}")


def printed(path, capsys):
    timeline = read_session(path)
    print_summary(timeline.header, timeline.summary(), path, as_json=False)
    return timeline.summary(), capsys.readouterr().out


def test_the_summary_gives_graded_errors_in_their_units(capsys):
    summary, text = printed(loop(1e4), capsys)
    assert f"Best error  {summary.best_error:.1f}\n" in text and summary.tolerance is None


def test_the_summary_keeps_the_tolerance(capsys):
    summary, text = printed(loop(tolerance=0.5), capsys)
    assert "Best error  12%\n" in text and summary.tolerance == 0.5


def test_the_summary_gives_a_formulas_fit(capsys):
    summary, text = printed(record("poly10", population=60, generations=3), capsys)
    assert f"Formula     {summary.best}\nR²          {summary.test_r2:.3f} on held-out rows, " in text
