"""Hits: which individual gets which case right."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from niche_tui.common.arrays import Bools, Floats, Ints, Words, pack, unpack
from niche_tui.common.compiled import count_bits, kernel
from niche_tui.measures.case_distances import HitDistances
from niche_tui.measures.lanes import Lanes
from niche_tui.measures.results import CaseResults

CACHED_WORDS = 50_000  # so few that the processor's cache holds them, and their order in memory does not matter


class Hits(CaseResults):
    """A bit-packed matrix. A hit earns a reward of 1, and a miss 0."""

    def __init__(self, rows: Words, cases: int, weights: Floats | None = None, copies: Floats | None = None) -> None:
        super().__init__(rows, cases, weights, copies)

    @classmethod
    def of(cls, matrix: Bools, weights: Floats | None = None) -> Self:
        return cls(pack(matrix), matrix.shape[1], None if weights is None else weights / weights.sum())

    def matrix(self, individuals: Ints | slice = slice(None)) -> Bools:
        return unpack(self.rows[individuals], self.cases)

    def of_individuals(self, individuals: Ints | slice, copies: Floats | None = None) -> Self:
        return type(self)(self.rows[individuals], self.cases, self.unequal_weights, copies)

    def followed_by(self, others: Self) -> Self:
        return type(self)(np.concatenate([self.rows, others.rows]), self.cases, self.unequal_weights)

    def on_cases(self, cases: Ints) -> Self:
        rows = np.empty((len(self), -(-len(cases) // 64)), np.uint64)
        _gather(self.rows, cases, rows)
        weights = None
        if self.unequal_weights is not None:
            weights = self.weights[cases] / (self.weights[cases].sum() or 1)
        return type(self)(rows, len(cases), weights, self.copies)

    @cached_property
    def cover(self) -> Floats:
        """(cases,) the share of the population that gets each case right."""
        if self.copies is not None:
            # Not a matrix product: BLAS sums in an order that depends on the processor.
            return np.asarray((self.matrix() * self.copies[:, None]).sum(axis=0) / self.population)
        words = self.rows.shape[1]
        counts = np.zeros(words * 64)
        _count_columns(self.rows, np.zeros((8, words), np.uint64), counts)
        return counts[: self.cases] / self.population

    @cached_property
    def misses(self) -> Ints:
        """(individuals,) how many cases each gets wrong."""
        misses = np.empty(len(self), np.int64)
        _count_misses(self.rows, self.cases, misses)
        return misses

    @cached_property
    def errors(self) -> Floats:
        """(individuals,) the weighted share of cases that each gets wrong."""
        if self.unequal_weights is None:
            return self.misses / self.cases
        return Hits(~self.rows, self.cases).earn(self.weights)

    def earn(self, pay: Floats) -> Floats:
        """(individuals,) the sum of `pay` (cases,) over the cases that each gets right."""
        earned = np.zeros(len(self))
        _earn(self._by_word, pay, np.zeros((8, 256)), earned)
        return earned

    def cover_of(self, shares: Floats) -> Floats:
        cover = np.empty(self.rows.shape[1] * 64)
        _add_shares(self._by_word, shares, np.empty((8, 256)), cover)
        return cover[: self.cases]

    @cached_property
    def _by_word(self) -> Words:
        """The rows, for kernels that take one word from each in turn."""
        return np.asfortranarray(self.rows) if self.rows.size > CACHED_WORDS else self.rows

    def group_means(self, groups: Sequence[Ints]) -> Floats:
        """(individuals, groups) the share of each group's cases that each gets right; NaN for an empty group."""
        means = np.empty((len(self), len(groups)))
        _share_of_each(self.rows, *Lanes.of(groups), np.zeros((len(groups), self.rows.shape[1]), np.uint64), means)
        return means

    @property
    def distances(self) -> HitDistances:
        return HitDistances(self)

    @property
    def mean_distance(self) -> float:
        """The weight of the cases on which two individuals drawn at random differ."""
        return 2 * float(self.weights.dot(self.cover * (1 - self.cover)))

    @property
    def raw_fitness(self) -> Floats:
        """The weight of the cases that each gets right."""
        return 1 - self.errors if self.unequal_weights is None else self.earn(self.weights)

    def checksum(self, start: int) -> int:
        return zlib.crc32(self.rows.data, zlib.crc32(self.weights.data, start))


@kernel
def _count_misses(rows: Words, cases: int, misses: Ints) -> None:
    for i in range(rows.shape[0]):
        right = 0
        for word in range(rows.shape[1]):
            right += count_bits(rows[i, word])
        misses[i] = cases - right


@kernel
def _share_of_each(rows: Words, cases: Ints, edges: Ints, masks: Words, means: Floats) -> None:
    for group in range(len(masks)):
        for place in range(edges[group], edges[group + 1]):
            case = np.uint64(cases[place])
            masks[group, case >> np.uint64(6)] |= np.uint64(1) << (case & np.uint64(63))
    for i in range(len(rows)):
        for group in range(len(masks)):
            right = 0
            for word in range(rows.shape[1]):
                right += count_bits(rows[i, word] & masks[group, word])
            means[i, group] = right / (edges[group + 1] - edges[group])


@kernel
def _count_columns(rows: Words, lanes: Words, counts: Floats) -> None:
    """Each byte of `lanes` counts one case, so that one addition serves eight; they are emptied before they fill."""
    for start in range(0, rows.shape[0], 255):
        for i in range(start, min(start + 255, rows.shape[0])):
            for word in range(rows.shape[1]):
                bits = rows[i, word]
                for lane in range(8):
                    lanes[lane, word] += (bits >> np.uint64(lane)) & np.uint64(0x0101010101010101)
        for lane in range(8):
            for word in range(rows.shape[1]):
                for byte in range(8):
                    counts[word * 64 + byte * 8 + lane] += (lanes[lane, word] >> np.uint64(byte * 8)) & np.uint64(255)
                lanes[lane, word] = 0


@kernel
def _earn(rows: Words, pay: Floats, sums: Floats, earned: Floats) -> None:
    """`sums[byte, value]` is the pay for that pattern of eight cases, so a word takes eight look-ups."""
    for word in range(rows.shape[1]):
        for byte in range(8):
            for bit in range(8):
                case = word * 64 + byte * 8 + bit
                amount = pay[case] if case < len(pay) else 0.0
                for value in range(1 << bit):
                    sums[byte, np.uint64((1 << bit) + value)] = sums[byte, value] + amount
        for i in range(rows.shape[0]):
            bits = rows[i, word]
            if bits != 0:
                total = 0.0
                for byte in range(8):
                    total += sums[byte, (bits >> np.uint64(byte * 8)) & np.uint64(255)]
                earned[i] += total


@kernel
def _add_shares(rows: Words, shares: Floats, sums: Floats, cover: Floats) -> None:
    """`_earn` backwards: `sums[byte, value]` gathers the shares of the rows with that pattern of eight cases."""
    for word in range(rows.shape[1]):
        for byte in range(8):
            for value in range(256):
                sums[byte, value] = 0
        for i in range(rows.shape[0]):
            bits = rows[i, word]
            if bits != 0:
                share = shares[i]
                for byte in range(8):
                    sums[byte, (bits >> np.uint64(byte * 8)) & np.uint64(255)] += share
        for byte in range(8):
            for bit in range(7, -1, -1):
                total = 0.0
                for value in range(1 << bit):
                    with_bit = sums[byte, np.uint64((1 << bit) + value)]
                    sums[byte, value] += with_bit
                    total += with_bit
                cover[word * 64 + byte * 8 + bit] = total


@kernel
def _gather(rows: Words, cases: Ints, gathered: Words) -> None:
    for i in range(rows.shape[0]):
        for word in range(gathered.shape[1]):
            bits = np.uint64(0)
            for bit in range(min(64, len(cases) - word * 64)):
                case = np.uint64(cases[np.uint64(word * 64 + bit)])
                bits |= ((rows[i, case >> np.uint64(6)] >> (case & np.uint64(63))) & np.uint64(1)) << np.uint64(bit)
            gathered[i, word] = bits
