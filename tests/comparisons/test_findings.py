"""The papers' findings, on fixed seeds."""

import json
from pathlib import Path

import numpy as np
import pytest

from niche_tui.comparisons.pool import perform
from niche_tui.comparisons.results import results
from niche_tui.papers import horn, mckay


@pytest.fixture(scope="module")
def small_mux6(compared):
    return compared("mux6", ["raw", "shared"], 100, 40)


def test_sharing_solves_mux6_more_often_in_a_small_population(small_mux6):
    raw, shared = results(small_mux6)
    assert shared.solved_interval[0] > raw.solved_interval[1]
    assert shared.p_value < 0.001


def test_sharing_keeps_cover_variance_lower_before_either_has_solved(small_mux6):
    raw, shared = (group.trials for group in small_mux6.groups)
    lower = []
    for first, second in zip(raw, shared, strict=True):
        if (end := min(first.generations, second.generations)) > 5:
            lower.append(np.mean(second.cover_variance[5:end]) < np.mean(first.cover_variance[5:end]))
    assert len(lower) > 30
    assert np.mean(lower) > 0.9


def test_sharing_solves_mux11_far_more_often_and_first_fits_are_mostly_wrong(compared):
    raw, shared = compared("mux11", ["raw", "shared"], 500, 12).groups
    solved = [sum(trial.solved_at is not None for trial in group.trials) for group in (raw, shared)]
    assert solved[0] + 3 <= solved[1] >= 9
    assert sum(trial.fitted_at == trial.solved_at for trial in shared.trials) <= 3


def test_simulated_niches_agree_with_horns_exact_chain_and_formulas():
    calls = [entry for entry in horn.simulations(100, 1) if entry[0].population in (8, 20, 100)]
    calls = [entry for entry in calls if entry[0] not in ((3, 0.3, 20), (5, 1 / 3, 100))]  # the slow ones
    points = horn.points({setup: perform({}, *call) for setup, call in calls})
    assert {point.figure for point in points} == {3, 4, 5, 6}
    for point in points:
        assert abs(point.simulated - point.theory) <= (point.high - point.low) + 1e-3, point  # four standard errors
    complete = next(point for point in points if (point.figure, point.overlap, point.population) == (3, 0.5, 20))
    assert complete.approximation < complete.low / 2  # as they found, equation 14 fails here


def test_mckays_cells_are_planned_at_his_run_counts():
    groups = {plan.outline.name: plan.groups for plan in mckay.plans(None, 1)}
    assert [(group.population, group.planned) for group in groups["mux11"] if group.treatment == "shared"] == [
        (500, 100),
        (400, 50),
        (300, 50),
        (200, 50),
        (100, 50),
    ]
    assert [sum(group.planned for group in groups[name]) for name in ("mux6", "member")] == [1200, 1200]


def test_reproduce_mckay_reports_what_its_saved_runs_hold(command, saved_runs, monkeypatch):
    monkeypatch.setattr(mckay, "TABLES", {number: mckay.TABLES[number] for number in (6, 7, 11)})  # the quick ones
    status, out, _ = command("reproduce", "mckay", "--runs", 2, "--jobs", 1, "--json", "-o", "mckay.svg")
    report = json.loads(out)
    table_7 = [row for row in report["results"] if row["table"] == 7]
    assert (status, len(report["results"])) == (0, 3 + 3 + 11)
    assert [row["paper_percent"] for row in table_7] == [50, 99, 99]
    for row, trials in zip(table_7, saved_runs(report["comparisons"][1]), strict=False):
        assert [row[key] for key in ("fitted", "solved")] == [
            sum(trial[key] is not None for trial in trials) for key in ("fitted_at", "solved_at")
        ]
    assert "Table 11" in Path("mckay.svg").read_text()


def test_reproduce_horn_draws_all_four_figures(command):
    status, out, _ = command("reproduce", "horn", "--runs", 2, "--jobs", 1, "-o", "horn.csv")
    assert status == 0
    assert all(f"Figure {number}:" in out for number in (3, 4, 5, 6))
    assert Path("horn.csv").read_text().startswith("figure,overlap,population")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["koza"], "mckay, horn"), (["horn", "--runs", 1], "--runs"), (["mckay", "-o", "a.bmp"], ".svg")],
)
def test_reproduce_refuses_before_any_work(command, arguments, cause):
    status, _, err = command("reproduce", *arguments)
    assert (status, cause in err, list(Path().iterdir())) == (2, True, [])
