"""Whether a group differs from its baseline by more than chance. Every test is two-sided, and is scipy's."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from niche_tui.comparisons.estimates import Sample
from niche_tui.comparisons.outcomes import FIRST_LOSS, LOG_RANK, TIME_TO_SOLVE, Contrast, contrasts, measure_of
from niche_tui.comparisons.records import Comparison

MOST_SPLITS = 3500  # of the runs into two groups, for an exact test: seven and seven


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
    own, baseline, test = contrast
    if test == LOG_RANK and own.censored.all() and baseline.censored.all():
        return None
    if test != LOG_RANK and len({*own.values, *baseline.values}) == 1:
        return None
    from scipy import stats  # slow to load, and a single group never needs it

    def times(sample: Sample) -> Any:
        return stats.CensoredData.right_censored(sample.values, sample.censored)

    with np.errstate(invalid="ignore", divide="ignore"):  # all the events may be in one generation
        if test == LOG_RANK:
            p = float(stats.logrank(times(own), times(baseline)).pvalue)
        elif contrast.paired:
            differences = np.nan_to_num(own.values - baseline.values).clip(-1e200, 1e200).round(12)
            p = float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0
        else:
            runs = len(own.values) + len(baseline.values)
            few = math.comb(runs, len(own.values)) <= MOST_SPLITS  # scipy's own exact test does not allow for ties
            method: Any = (
                stats.PermutationMethod(MOST_SPLITS)
                if few and min(len(own.values), len(baseline.values)) > 1
                else "auto"
            )
            p = float(stats.mannwhitneyu(own.values, baseline.values, method=method).pvalue)
    return None if math.isnan(p) else p
