"""Intervals, effect sizes and corrections. They are written out because the screen starts without scipy."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Bools, Floats

Interval = tuple[float, float]
Z_95 = NormalDist().inv_cdf(0.975)


class Sample(NamedTuple):
    """A value from each run. A censored one is known only to be larger, like the time to solve of an unsolved run."""

    values: Floats
    censored: Bools

    @classmethod
    def exact(cls, values: Sequence[float]) -> "Sample":
        return cls(np.array(values, float), np.zeros(len(values), bool))

    @property
    def least(self) -> Floats:
        return np.where(self.censored, np.nextafter(self.values, np.inf), self.values)

    @property
    def most(self) -> Floats:
        return np.where(self.censored, np.inf, self.values)


def wilson(count: int, runs: int) -> Interval:
    """The 95% score interval for a proportion."""
    if not runs:
        return 0.0, 1.0
    centre, reach = count + Z_95**2 / 2, Z_95 * math.sqrt(count * (runs - count) / runs + Z_95**2 / 4)
    low, high = ((centre + side) / (runs + Z_95**2) for side in (-reach, reach))
    return low if count else 0.0, high if count < runs else 1.0


def kaplan_meier(sample: Sample) -> tuple[Floats, Floats]:
    """Each distinct uncensored value, and the estimated share of runs whose value is no larger.

    That is the plain share, unless some run was censored before another's value.
    """
    values, hazards = _hazards(sample)
    return values, np.asarray(1 - np.cumprod(1 - hazards), float).round(10)


def log_rank_scores(sample: Sample) -> Floats:
    """For each run, 1 if it had the event, less the hazard that it met. A group's total is its log-rank statistic."""
    values, hazards = _hazards(sample)
    met: Floats = np.append(0.0, np.cumsum(hazards))[np.searchsorted(values, sample.values, "right")]
    return np.where(sample.censored, 0.0, 1.0) - met


def _hazards(sample: Sample) -> tuple[Floats, Floats]:
    """Each distinct uncensored value, and the share of the runs that got so far which ended there."""
    values, counts = np.unique(sample.values[~sample.censored], return_counts=True)
    at_risk = len(sample.values) - np.searchsorted(np.sort(sample.values), values)
    return values, counts / at_risk


def median_of(sample: Sample) -> float | None:
    """None if it lies beyond what was observed."""
    values, shares = kaplan_meier(sample)
    lower, upper = np.searchsorted(shares, 0.5, "left"), np.searchsorted(shares, 0.5, "right")
    return float(values[lower] / 2 + values[upper] / 2) if upper < len(values) else None


def median_interval(sample: Sample) -> tuple[float | None, float | None]:
    """Two of the values, which enclose the true median 95% of the time or more, whatever the distribution.

    An end is None if it is unbounded: both are, below six runs.
    """
    if not (rank := _interval_rank(len(sample.values))):
        return None, None
    low, high = float(np.sort(sample.values)[rank - 1]), float(np.sort(sample.most)[-rank])
    return low, high if high < math.inf else None


@lru_cache(maxsize=256)
def _interval_rank(runs: int) -> int:
    """The largest k for which fewer than k heads in this many tosses has a chance of 2.5% at most."""
    heads = np.arange(1, runs // 2 + 1)
    log_ways = np.concatenate([[0.0], np.cumsum(np.log((runs - heads + 1) / heads))])
    return int(np.count_nonzero(np.cumsum(np.exp(log_ways - runs * math.log(2))) <= 0.025))


def chance_of_larger(first: Sample, second: Sample, paired: bool = False) -> float:
    """Vargha and Delaney's A: how often a value of the first exceeds one of the second. If `paired`, its own partner.

    A tie counts a half, and so does a pair that censoring leaves undecided.
    """
    if paired:
        return 0.5 + float(np.sign(first.values - second.values).mean()) / 2
    larger = np.searchsorted(np.sort(second.most), first.least).sum()
    smaller = np.searchsorted(np.sort(first.most), second.least).sum()
    return 0.5 + float(larger - smaller) / (2 * len(first.values) * len(second.values))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction, over those that there are."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    largest = 0.0
    for smaller, (p, place) in enumerate(ranked):
        largest = max(largest, min(1.0, p * (len(ranked) - smaller)))
        corrected[place] = largest
    return corrected
