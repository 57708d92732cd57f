from itertools import combinations, product

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from niche_tui.charts.graphs import value_at
from niche_tui.comparisons import wording
from niche_tui.comparisons.curves import graphs
from niche_tui.comparisons.estimates import Sample, chance_of_larger, holm, kaplan_meier, median_interval, median_of
from niche_tui.comparisons.outcomes import LOG_RANK, RANK_SUM, Contrast
from niche_tui.comparisons.plan import plan
from niche_tui.comparisons.records import Group, Trial
from niche_tui.comparisons.results import results
from niche_tui.comparisons.significance import p_value, with_tests
from niche_tui.problems.files import load_problem


def with_outcomes(key, first, second, **outline):
    def trial(seed, value):
        facts = {"fitted_at": None, "solved_at": None, "best_error": [0.5], "cover_variance": [0.0], key: value}
        return Trial(seed=seed, generations=1, cpu_seconds=0, **facts)

    groups = [Group(name, 10, len(values), [trial(*entry) for entry in enumerate(values)])
              for name, values in (("raw", first), ("shared", second))]  # fmt: skip
    planned = plan(load_problem("mux6"), groups, {"generations": 1, "seed": 0})
    return with_tests(replace(planned, outline=replace(planned.outline, **outline)))


@pytest.mark.parametrize("runs", [1, 5, 6, 9, 30, 101, 5000])
def test_the_median_and_its_interval_are_numpys_and_scipys(runs):
    values = np.random.default_rng(runs).normal(size=runs)
    expected = [None if np.isnan(end) else end for end in stats.quantile_test(values).confidence_interval()]
    assert list(median_interval(Sample.exact(values))) == expected
    assert median_of(Sample.exact(values)) == pytest.approx(np.median(values))


@pytest.mark.parametrize("seed", range(5))
def test_censored_samples_agree_with_scipy_and_with_counting_pairs(seed):
    rng = np.random.default_rng(seed)
    first, second = (Sample(rng.integers(0, 12, size).astype(float), rng.random(size) < 0.3) for size in (20, 13))
    moments, shares = kaplan_meier(first)
    assert shares == pytest.approx(stats.ecdf(stats.CensoredData.right_censored(*first)).cdf.evaluate(moments))
    scores = []
    for (a, a_censored), (b, b_censored) in product(zip(*first, strict=True), zip(*second, strict=True)):
        larger = not b_censored and (a >= b if a_censored else a > b)
        smaller = not a_censored and (b >= a if b_censored else b > a)
        scores.append(1 if larger else 0 if smaller else 0.5)
    assert chance_of_larger(first, second) == pytest.approx(np.mean(scores))


def test_holms_correction_by_hand():
    assert holm([0.01, None, 0.04, 0.03, 0.005]) == pytest.approx([0.03, None, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_when_nothing_is_solved_final_errors_are_tested():
    comparison = with_outcomes("best_error", [[0.4], [0.5], [0.6]], [[0.1], [0.2], [0.3]])
    _, shared = results(comparison)
    # Of the 20 ways to split six values, two are as uneven as this.
    assert (shared.outcome, shared.effect, shared.p_value) == ("best_error", 1, None)
    assert shared.holm_p_value == pytest.approx(2 / 20)
    _, line = graphs(comparison)[0].series
    assert [value_at(line, error) for error in (0.15, 0.25, 0.35)] == pytest.approx([1 / 3, 2 / 3, 1])
    assert wording.table(comparison).headings[3:] == ["error", "wins", "p(error)"]


@pytest.mark.parametrize("key", ["test_accuracy", "test_r2"])
def test_held_out_scores_are_paired_by_seed(key):
    first = np.linspace(0.5, 0.9, 6)
    _, shared = results(with_outcomes(key, first.tolist(), (first + np.arange(1, 7) / 1000).tolist()))
    assert (shared.outcome, shared.test, shared.effect) == (key, "Wilcoxon signed-rank", 1)
    assert shared.outcome_p_value == pytest.approx(2 / 2**6)


@pytest.mark.parametrize(("minimised", "effect"), [(False, 4 / 6), (True, 0)])
def test_fitness_wins_in_the_problems_direction_and_none_is_the_worst(minimised, effect):
    offers = replace(load_problem("mux6").outline().offers, cases=False)
    _, shared = results(with_outcomes("best_fitness", [-5, -4], [-3, -2, None], offers=offers, minimised=minimised))
    assert (shared.outcome, shared.effect) == ("best_fitness", pytest.approx(effect))


@pytest.mark.parametrize(("generations", "outcome"), [(4, "best_error"), (40, "solved_at")])
def test_identical_treatments_differ_at_about_the_nominal_rate(compared, generations, outcome):
    pool = compared("mux6", ["lexicase"], 50, 300, generations=generations)
    (group,), rng, found = pool.groups, np.random.default_rng(0), []
    for _ in range(300):
        halves = rng.permutation(300)[:60].reshape(2, 30)
        groups = [Group(name, 30, 30, [group.trials[n] for n in half]) for name, half in zip("ab", halves, strict=True)]
        found.append(results(with_tests(replace(pool, groups=groups, p_values=[None, None])))[1])
    assert {result.outcome for result in found} == {outcome}
    assert 0.02 <= np.mean([result.holm_p_value < 0.05 for result in found]) <= 0.08


def test_few_runs_with_ties_get_the_exact_p():
    """Two of the twenty ways to split six runs in half are as uneven as this."""
    assert p_value(Contrast(Sample.exact([30] * 3), Sample.exact([29] * 3), RANK_SUM)) == pytest.approx(2 / 20)


def test_one_run_that_beats_thirty_tied_ones_could_be_chance():
    """Any of the 31 could have been the one."""
    assert p_value(Contrast(Sample.exact([5]), Sample.exact([4] * 30), RANK_SUM)) == pytest.approx(2 / 31)


@pytest.mark.parametrize(("first", "second"), [(3, 3), (4, 4), (5, 5), (6, 6), (1, 30)])
def test_with_few_runs_no_more_than_one_split_in_twenty_is_significant(first, second):
    times, found = np.arange(first + second, dtype=float), []
    for chosen in combinations(range(len(times)), first):
        own, others = Sample.exact(times[[*chosen]]), Sample.exact(np.delete(times, chosen))
        found.append(p_value(Contrast(own, others, LOG_RANK)))
    assert np.mean(np.array(found) < 0.05) <= 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_log_rank_test_is_exact_for_few_runs_and_scipys_for_many(seed):
    def excess(own, others):
        """The events among `own`, less those expected."""
        both, total = [*own, *others], 0.0
        for moment in {*both} - {8}:
            at_risk = np.sum(own >= moment) / sum(time >= moment for time in both)
            total += np.sum(own == moment) - both.count(moment) * at_risk
        return total

    def tested(*groups):
        return p_value(Contrast(*(Sample(times, times == 8) for times in groups), LOG_RANK))

    rng = np.random.default_rng(seed)
    own, others = (rng.integers(0, top, 8).clip(max=8).astype(float) for top in (9, 14))  # censored at 8
    assert tested(own[:5], others[:4]) == pytest.approx(stats.permutation_test((own[:5], others[:4]), excess).pvalue)
    large = stats.logrank(*(stats.CensoredData.right_censored(times, times == 8) for times in (own, others)))
    assert tested(own, others) == pytest.approx(large.pvalue)


@pytest.mark.parametrize(
    ("key", "value", "text"), [("best_fitness", 1_234_567, "1,234,567"), ("test_r2", 0.9999, ">0.999")]
)
def test_the_table_writes_a_figure_as_the_monitor_does(key, value, text):
    offers = replace(load_problem("mux6").outline().offers, cases=False)
    assert text in wording.table(with_outcomes(key, [value], [value], offers=offers)).rows[0]
