"""Graded errors: how wrong each individual is on each case, and the rewards that follow from that."""

import copy
import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arithmetic import EXP_SERIES, LN2
from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import kernel
from niche_tui.common.records import LARGEST_ERROR
from niche_tui.measures.case_distances import RewardDistances
from niche_tui.measures.results import CaseResults

Matrix = NDArray[np.floating[Any]]
"""(individuals, cases), of single or double precision."""
SCALE_SAMPLE = 4096  # how many errors the scale is taken from
DISTANCE_SAMPLE = 64  # how many cases the mean distance is taken from
FAINT = 1e-15  # a cover so small that some of its rewards may have been lost
FAINTEST_POWER = 230.0  # from here on a reward, about 1e-100, counts as 0, so that dividing by a cover is safe
LANES = 32
LOG2_E = 1.4426950408889634


class GradedErrors(CaseResults):
    """`rows` are errors of 0 or more, with infinity for the worst and no NaN. The cases weigh the same.

    A reward is `exp(-error / scale)`, where the scale is four times the median of the errors that are neither 0 nor
    infinite. So it has no unit, and is relative to the generation. If those errors are all equal, rewards are 0 and 1.
    """

    def __init__(self, rows: Matrix, scale: float | None = None) -> None:
        """`scale` fixes the scale."""
        super().__init__(rows, rows.shape[1], None, None)
        self._fixed_scale = scale

    @classmethod
    def of(cls, errors: Floats) -> Self:
        """From any numbers. A negative error counts by its size, and NaN is the worst."""
        sizes = np.minimum(np.abs(errors, order="C"), LARGEST_ERROR)
        sizes[~np.isfinite(errors)] = np.inf
        return cls(sizes)

    def of_individuals(self, individuals: Ints | slice) -> Self:
        return type(self)(self.rows[individuals])

    def representatives(self, individuals: Ints) -> Self:
        chosen = type(self)(self.rows[individuals], self.scale)
        chosen.rewards = self.rewards[individuals]
        return chosen

    def followed_by(self, others: Self) -> Self:
        return type(self)(np.concatenate([self.rows, others.rows]))

    def on_cases(self, cases: Ints) -> Self:
        return type(self)(self.rows.take(cases, axis=1), self._fixed_scale)

    def for_sharing(self) -> Self:
        """Where a case is so hard for all that its rewards could round to 0, its least error is taken off first."""
        if not self.scale or not len(hard := np.flatnonzero(self.cover < FAINT)):
            return self
        errors, lifted = self.on_cases(hard), copy.copy(self)
        eased = type(self)(errors.rows - errors._least, self.scale)
        lifted.rewards, lifted.cover = self.rewards.copy(), self.cover.copy()
        lifted.rewards[:, hard], lifted.cover[hard] = eased.rewards, eased.cover
        return lifted

    def checksum(self, start: int) -> int:
        return zlib.crc32(self.rows.data, start)

    @cached_property
    def scale(self) -> float:
        """0 if rewards are 0 and 1."""
        if self._fixed_scale is not None:
            return self._fixed_scale
        values = self.rows.ravel()
        if len(values) > SCALE_SAMPLE:
            sample = _wrong(values[_sampled_places(len(values))])
            if len(sample) > 100 and sample.min() < sample.max():
                return 4 * float(np.partition(sample, len(sample) // 2)[len(sample) // 2])
        values = _wrong(values)
        return 4 * float(np.median(values)) if len(values) and values.min() < values.max() else 0.0

    @cached_property
    def _least(self) -> Matrix:
        """(cases,) each one's least error, or 0 if all are infinite."""
        least = self.rows.min(axis=0)
        return np.asarray(np.where(np.isfinite(least), least, 0))

    @cached_property
    def rewards(self) -> Matrix:
        if not self.scale:
            return np.asarray(self.rows == 0, self.rows.dtype)
        rewards = np.empty(self.rows.shape, self.rows.dtype)
        if self.rows.dtype == np.float64:
            _double_rewards(self.rows.ravel(), self.scale, rewards.ravel())
        else:
            _single_rewards(self.rows.ravel(), np.float32(min(LOG2_E / self.scale, 1e38)), rewards.ravel())
        return rewards

    def matrix(self, individuals: Ints | slice = slice(None)) -> Floats:
        return np.asarray(self.rewards[individuals], np.float64)

    @cached_property
    def cover(self) -> Floats:
        return self.cover_of(np.ones(len(self))) / len(self)

    def cover_of(self, shares: Floats) -> Floats:
        totals = np.zeros(self.cases)
        _add_rows(self.rewards, shares, totals)
        return totals

    def earn(self, pay: Floats) -> Floats:
        return _weighted_sums(self.rewards, pay)

    def group_means(self, groups: Sequence[Ints]) -> Floats:
        shares = np.zeros((self.cases, len(groups)))
        for group, cases in enumerate(groups):
            shares[cases, group] = 1 / max(len(cases), 1)
        return np.where(shares.any(axis=0), self.matrix() @ shares, np.nan)

    @cached_property
    def misses(self) -> Ints:
        return np.asarray(np.count_nonzero(self.rows, axis=1))

    @cached_property
    def errors(self) -> Floats:
        """Each one's mean error. An infinite error counts as the largest finite one in the generation."""
        means = _weighted_sums(self.rows, self.weights)
        if len(failing := np.flatnonzero(np.isinf(means))):
            finite = np.isfinite(self.rows)
            if not finite.any():
                return np.full(len(self), LARGEST_ERROR)
            worst = float(self.rows.max(initial=0, where=finite)) or 1.0  # a failure must not pass for exact
            means[failing] = _weighted_sums(np.minimum(self.rows[failing], worst), self.weights)
        return means

    @cached_property
    def raw_fitness(self) -> Floats:
        """The share of the population that is no better, since errors have no upper end to measure from.

        Fewer infinite errors come first, and then the least mean. Each case's least error is left out of that, so that
        a huge penalty on everyone does not drown the other cases.
        """
        excess = self.rows - self._least
        failures = np.isinf(excess).sum(axis=1)
        if failures.any():
            excess[np.isinf(excess)] = 0
        # Means that differ only by rounding are equal.
        means = _weighted_sums(excess, self.weights)
        order = np.lexsort((means, failures))
        worse = (np.diff(failures[order]) > 0) | (np.diff(means[order]) > 1e-13 * means[order][1:])
        first_equal = np.maximum.accumulate(np.where(np.append(True, worse), np.arange(len(order)), 0))
        fitness = np.empty(len(order))
        fitness[order] = 1 - first_equal / len(order)
        return np.where(failures == self.cases, 0, fitness)

    @property
    def distances(self) -> RewardDistances:
        return RewardDistances(self, self.rewards)

    @property
    def mean_distance(self) -> float:
        """On some of the cases, if there are many."""
        ordered, count = self.rewards[:, :: -(-self.cases // DISTANCE_SAMPLE)].T.copy(), len(self)
        ordered.sort()
        by_rank = ordered.mean(axis=0, dtype=np.float64)
        return max(0.0, float(by_rank @ (2 * np.arange(count) - count + 1)) * 2 / count**2)


@lru_cache(maxsize=4)
def _sampled_places(count: int) -> Ints:
    """Steps of the golden ratio fall evenly on both individuals and cases."""
    return np.sort((np.arange(SCALE_SAMPLE) * 0.6180339887498949 % 1 * count).astype(np.int64))


def _wrong(errors: Matrix) -> Matrix:
    return np.asarray(errors[(errors > 0) & (errors < np.inf)])


def _weighted_sums(rows: Matrix, weights: Floats) -> Floats:
    """Not a matrix product: BLAS sums in an order that depends on the processor, and a run must not."""
    sums = np.empty(len(rows))
    _sum_each_row(rows, weights, np.empty(LANES, weights.dtype), sums)
    return sums


@kernel
def _sum_each_row(rows: Matrix, weights: Matrix, lanes: Matrix, sums: Floats) -> None:
    for i in range(len(rows)):
        sums[i] = dot(rows[i], weights, lanes)


@kernel
def dot(a: Matrix, b: Matrix, lanes: Matrix) -> float:
    """The sum of the products, in a fixed order that the processor can still take many at a time.

    `lanes` (LANES,) is room to work in.
    """
    done = len(a) // 128 * 128
    for lane in range(32):
        lanes[lane] = 0
    for start in range(0, done, 128):
        x, y = a[start:], b[start:]
        for lane in range(32):
            first = x[lane] * y[lane] + x[lane + 32] * y[lane + 32]
            lanes[lane] += first + (x[lane + 64] * y[lane + 64] + x[lane + 96] * y[lane + 96])
    while done < len(a):
        x, y = a[done:], b[done:]
        for lane in range(min(32, len(x))):
            lanes[lane] += x[lane] * y[lane]
        done += 32
    total = 0.0
    for lane in range(8):
        total += (lanes[lane] + lanes[lane + 8]) + (lanes[lane + 16] + lanes[lane + 24])
    return total


@kernel
def _add_rows(rows: Matrix, shares: Floats, totals: Floats) -> None:
    for i in range(len(rows)):
        share = shares[i]
        if share != 0:
            for case in range(len(totals)):
                totals[case] += share * rows[i, case]


@kernel
def _double_rewards(errors: Matrix, scale: float, rewards: Matrix) -> None:
    """`exp(-error / scale)`, to the last digit or so. numpy's own gives other last digits on other processors."""
    for i in range(len(errors)):
        power = errors[i] / scale
        power = power if power < FAINTEST_POWER else FAINTEST_POWER
        whole = np.int32(power * LOG2_E + 0.5)
        x, series = (whole * LN2[0] - power) + whole * LN2[1], 0.0
        for term in range(len(EXP_SERIES)):
            series = series * x + EXP_SERIES[len(EXP_SERIES) - 1 - term]
        halving = np.int64((1023 - np.int64(whole)) << 52).view(np.float64)  # a float's exponent field
        rewards[i] = series * halving if power < FAINTEST_POWER else 0.0


@kernel
def _single_rewards(errors: Matrix, rate: np.float32, rewards: Matrix) -> None:
    """`2 ** (-rate * error)`, likewise, to six figures."""
    f = np.float32
    for i in range(len(errors)):
        power = errors[i] * rate
        power = power if power < f(127) else f(127)
        whole = np.int32(power + f(0.5))
        x = (f(whole) - power) * f(0.6931471805599453)
        series = f(1 / 24) + x * (f(1 / 120) + x * f(1 / 720))
        series = f(1) + x * (f(1) + x * (f(0.5) + x * (f(1 / 6) + x * series)))
        # A float's exponent field, which makes 0 of the largest power.
        halving = np.int32((np.int32(127) - whole) << np.int32(23)).view(np.float32)
        rewards[i] = series * halving if whole < 100 else f(0)
