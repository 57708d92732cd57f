"""Whether two groups' times to a solution, or to an extinction, differ by more than chance."""

import math
from typing import Any

import numpy as np

from niche_tui.comparisons.records import Comparison, Group, Trial


def p_values(comparison: Comparison) -> list[float | None]:
    """For each group, the two-sided log-rank test against its baseline; none where there is nothing to test."""
    return [_log_rank(group, comparison.baseline(group), comparison.limit) for group in comparison.groups]


def _log_rank(group: Group, baseline: Group | None, limit: int) -> float | None:
    if not (baseline and baseline.trials and group.trials):
        return None
    from scipy import stats  # slow to load, and a single treatment never needs it

    def times(trials: list[Trial]) -> Any:
        ends = [trial.ended_at for trial in trials if trial.ended_at is not None]
        return stats.CensoredData(ends, right=[limit] * (len(trials) - len(ends)))

    with np.errstate(invalid="ignore", divide="ignore"):  # no events, or all in one generation
        p = float(stats.logrank(times(group.trials), times(baseline.trials)).pvalue)
    return None if math.isnan(p) else p
