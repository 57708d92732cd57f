"""Whether a group differs from its baseline by more than chance. Every test is two-sided."""

import math
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from niche_tui.common.arrays import Floats
from niche_tui.comparisons.estimates import Sample, log_rank_scores
from niche_tui.comparisons.outcomes import FIRST_LOSS, LOG_RANK, TIME_TO_SOLVE, Contrast, contrasts, measure_of
from niche_tui.comparisons.records import Comparison

MOST_SPLITS = 3500  # of the runs into two groups, for an exact test: seven and seven
TIE = 1e-9  # totals this close differ only by rounding


def with_tests(comparison: Comparison) -> Comparison:
    if not _has_log_rank(comparison):
        return with_outcome_tests(comparison)
    times = contrasts(comparison, FIRST_LOSS if comparison.of_species else TIME_TO_SOLVE)
    return with_outcome_tests(replace(comparison, p_values=list(map(p_value, times))))


def completed(comparison: Comparison) -> Comparison:
    """Format 1 stored only the log-rank tests."""
    return comparison if comparison.tested or not comparison.done else with_outcome_tests(comparison)


def with_outcome_tests(comparison: Comparison) -> Comparison:
    measure = measure_of(comparison)
    if measure.timed and _has_log_rank(comparison):
        return replace(comparison, tested=measure.name, outcome_p_values=comparison.p_values)
    return replace(comparison, tested=measure.name, outcome_p_values=list(map(p_value, contrasts(comparison, measure))))


def _has_log_rank(comparison: Comparison) -> bool:
    """`p_values` never compare population sizes alone."""
    return comparison.varied() != ["population"]


def p_value(contrast: Contrast | None) -> float | None:
    """None where there is nothing to test: no run had the event, or all have the same value."""
    if not contrast:
        return None
    from scipy import stats  # slow to load, and a single group never needs it

    own, baseline, test = contrast
    both = Sample(np.append(own.values, baseline.values), np.append(own.censored, baseline.censored))
    scores = log_rank_scores(both) if test == LOG_RANK else stats.rankdata(both.values)
    if scores.min() == scores.max():
        return None
    with np.errstate(invalid="ignore", divide="ignore"):  # a score may be infinite, or a variance 0
        if contrast.paired:
            differences = np.nan_to_num(own.values - baseline.values).clip(-1e200, 1e200).round(12)
            p = float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0
        elif math.comb(len(scores), len(own.values)) <= MOST_SPLITS:
            p = _exact(scores, len(own.values))
        elif test == LOG_RANK:
            censored = stats.CensoredData.right_censored
            p = float(stats.logrank(censored(*own), censored(*baseline)).pvalue)
        else:
            p = float(stats.mannwhitneyu(own.values, baseline.values).pvalue)
    return None if math.isnan(p) else p


def _exact(scores: Floats, size: int) -> float:
    """Twice the share of the ways to choose `size` scores whose total is as extreme as that of the first `size`.

    scipy's `permutation_test` gives the same, but refuses a group of one run.
    """
    if 2 * size > len(scores):  # the other group tells as much, and is quicker to list
        scores, size = scores[::-1], len(scores) - size
    excess = np.array([sum(chosen) for chosen in combinations(scores.tolist(), size)]) - scores[:size].sum()
    return min(1.0, 2 * float(min(np.mean(excess <= TIE), np.mean(excess >= -TIE))))
