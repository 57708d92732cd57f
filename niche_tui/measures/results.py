"""What evaluating a population gives. It is judged through nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints, Words
from niche_tui.common.compiled import kernel, mix
from niche_tui.measures.distances import Distances


class Results(ABC):
    """Not to be changed once made. With `copies` (individuals,), each row stands for that many, whole or not."""

    copies: Floats | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def errors(self) -> Floats:
        """(individuals,) finite, and the less the better."""

    @property
    @abstractmethod
    def raw_fitness(self) -> Floats:
        """(individuals,) 0 or more, and the more the better."""

    @cached_property
    def best(self) -> int:
        return int(self.raw_fitness.argmax())

    @property
    @abstractmethod
    def distances(self) -> Distances:
        """Between behaviours where there are cases, and otherwise between genomes."""

    @property
    @abstractmethod
    def mean_distance(self) -> float:
        """Between two individuals drawn at random."""

    @abstractmethod
    def of_individuals(self, individuals: Ints | slice) -> Self: ...

    @abstractmethod
    def followed_by(self, others: Self) -> Self:
        """Both together, on one scale of fitness and of distance."""

    @abstractmethod
    def checksum(self, start: int) -> int:
        """A CRC-32 that continues from `start`."""


class CaseResults(Results):
    """A result for each individual on each case, which earns it a reward from 0 to 1 there.

    `weights` (cases,) sum to 1, and are equal by default.
    """

    rows: NDArray[Any]  # (individuals, ...) equal for two individuals just when all their results are

    def __init__(self, rows: NDArray[Any], cases: int, weights: Floats | None, copies: Floats | None) -> None:
        self.rows = rows
        self.cases = cases
        self.unequal_weights = weights
        self.weights = _equal_weights(cases) if weights is None else weights
        self.copies = copies
        self.population = len(rows) if copies is None else float(copies.sum())

    def __len__(self) -> int:
        return len(self.rows)

    @abstractmethod
    def matrix(self, individuals: Ints | slice = slice(None)) -> NDArray[Any]:
        """(individuals, cases) rewards."""

    @abstractmethod
    def on_cases(self, cases: Ints) -> Self: ...

    @abstractmethod
    def earn(self, pay: Floats) -> Floats:
        """(individuals,) the sum over the cases of `pay` (cases,) times the reward."""

    @abstractmethod
    def cover_of(self, shares: Floats) -> Floats:
        """(cases,) the cover if the individuals had these shares."""

    @abstractmethod
    def group_means(self, groups: Sequence[Ints]) -> Floats:
        """(individuals, groups) the mean reward on each group's cases; NaN for an empty group."""

    @property
    @abstractmethod
    def cover(self) -> Floats:
        """(cases,) the population's mean reward."""

    @property
    @abstractmethod
    def misses(self) -> Ints:
        """(individuals,) how many cases each gets wrong."""

    def representatives(self, individuals: Ints) -> Self:
        """Some of the individuals, with the rewards that they have among all."""
        return self.of_individuals(individuals)

    def for_sharing(self) -> Self:
        """Rewards that are in proportion to these within each case, which is all that sharing looks at."""
        return self

    def variance(self, cover: Floats) -> float:
        """The weighted variance of a cover across the cases."""
        return _variance(cover, self.weights)

    @cached_property
    def keys(self) -> Words:
        """(individuals,) a 64-bit hash that depends on nothing but the row."""
        keys = np.empty(len(self), np.uint64)
        _hash_rows(self.rows.view(f"u{self.rows.itemsize}"), keys)
        return keys

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """The first individual with each distinct row, and for each individual the number of its distinct row."""
        first, number = np.empty(len(self), np.int64), np.empty(len(self), np.int64)
        found = _group(self.keys, np.full(2 << len(self).bit_length(), -1), first, number)
        return first[:found], number


if TYPE_CHECKING:  # the standard TypeVar takes a default only from Python 3.13
    from typing_extensions import TypeVar

    R = TypeVar("R", bound=Results, default=CaseResults)
else:
    from typing import TypeVar

    R = TypeVar("R", bound=Results)


@lru_cache(maxsize=8)
def _equal_weights(cases: int) -> Floats:
    return np.full(cases, 1 / cases)


@kernel
def _variance(values: Floats, weights: Floats) -> float:
    """In one pass, from each value's distance to the first, so that equal values give exactly 0."""
    origin, mean, square = values[0], 0.0, 0.0
    for case in range(len(values)):
        apart = values[case] - origin
        mean += weights[case] * apart
        square += weights[case] * apart * apart
    return square - mean * mean if square > mean * mean else 0.0


@kernel
def _hash_rows(rows: NDArray[Any], keys: Words) -> None:
    for i in range(rows.shape[0]):
        key = np.uint64(0)
        for word in range(rows.shape[1]):
            key += mix(np.uint64(rows[i, word]) ^ (np.uint64(word + 1) * np.uint64(0x9E3779B97F4A7C15)))
        keys[i] = key


@kernel
def _group(keys: Words, table: Ints, first: Ints, number: Ints) -> int:
    """Number the distinct keys in order of appearance, through an open hash table whose size is a power of two."""
    found = 0
    for i in range(len(keys)):
        slot = np.int64(keys[i] & np.uint64(len(table) - 1))
        while table[slot] >= 0 and keys[first[table[slot]]] != keys[i]:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot] = found
            first[found] = i
            found += 1
        number[i] = table[slot]
    return found
