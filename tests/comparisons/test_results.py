import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from niche_tui.comparisons.curves import curves
from niche_tui.comparisons.estimates import wilson
from niche_tui.comparisons.plan import plan
from niche_tui.comparisons.records import MAX_POINTS, Group, Trial
from niche_tui.comparisons.results import results
from niche_tui.comparisons.significance import with_tests
from niche_tui.problems.files import load_problem


def made_up(**solved_at):
    """Ten generations. A run's error is 0.5 until it is solved, and its variance is its generation over 100."""
    groups = []
    for name, moments in solved_at.items():
        trials = []
        for seed, moment in enumerate(moments):
            last = 10 if moment is None else moment
            errors = [0.5] * last + [0.5 if moment is None else 0.0]
            facts = {"generations": last, "fitted_at": moment, "solved_at": moment, "cpu_seconds": 1}
            trials.append(Trial(seed=seed, best_error=errors, cover_variance=[*np.arange(last + 1) / 100], **facts))
        groups.append(Group(name, 20, len(trials), trials))
    return plan(load_problem("mux6"), groups, {"generations": 10, "seed": 0})


@pytest.mark.parametrize(("count", "runs"), [(0, 1), (0, 30), (17, 30), (99, 100), (100, 100)])
def test_intervals_are_scipys(count, runs):
    assert wilson(count, runs) == pytest.approx(tuple(stats.binomtest(count, runs).proportion_ci(method="wilson")))


def test_unsolved_runs_stay_in_the_median():
    raw, shared = results(made_up(raw=[1, 2, None, None, None], shared=[1, 2, 9, None, None]))
    assert (raw.median_generations, shared.median_generations) == (None, 9)
    assert (raw.solved, raw.evaluations) == (2, 20 * (2 + 3 + 3 * 11))


def test_a_stopped_run_holds_its_last_values():
    comparison = made_up(raw=[2, 4, None])
    drawn = curves(comparison, comparison.groups[0])
    assert drawn.outcome[[1, 2, 4, 10]] == pytest.approx([0, 1 / 3, 2 / 3, 2 / 3])
    assert drawn.quartiles["best_error"][1, [3, 4, 10]] == pytest.approx([0.5, 0, 0])
    assert drawn.quartiles["cover_variance"][:, 10] == pytest.approx([0.03, 0.04, 0.07])


def test_the_log_rank_test_counts_censored_runs():
    # Of the ten ways to choose two of the five runs, shared's are the quickest. The test is two-sided.
    assert with_tests(made_up(raw=[7, None, None], shared=[1, 2])).p_values == [None, pytest.approx(2 / 10)]
    assert with_tests(made_up(raw=[None, None], shared=[None])).p_values == [None, None]


def test_the_baseline_is_the_first_treatment_at_the_same_population():
    groups = [Group(name, size, 1) for size in (10, 20) for name in ("shared", "raw")]
    comparison = replace(made_up(raw=[1]), groups=groups)
    assert comparison.baselines() == [None, 0, None, 2]


@pytest.mark.parametrize("runs", [1, 100_000])
def test_curves_stay_bounded_however_long_the_runs(runs):
    grid = plan(load_problem("mux6"), [Group("raw", 10, runs)], {"generations": 1_000_000}).curve_generations
    assert (grid[0], grid[-1]) == (0, 1_000_000)
    assert len(grid) < 5000
    assert (len(grid) - 1) * runs <= MAX_POINTS
