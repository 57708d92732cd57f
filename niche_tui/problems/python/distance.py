"""The distance between individuals of any type: the user's own, or else one that suits their shape."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import kernel
from niche_tui.common.errors import InputError
from niche_tui.common.user_code import running
from niche_tui.measures.distances import Distances
from niche_tui.problems.python.code import Code
from niche_tui.problems.python.individuals import Member
from niche_tui.problems.python.shapes import PLACES, REALS, Shape


def distances_for(code: Code, first: Sequence[Any]) -> Callable[[NDArray[Any]], Distances]:
    """Generation 0 decides which shape the individuals have, and on what scale."""
    if code.distance:
        scale = max(1.0, float(OwnDistances(code, [Member(each) for each in first], math.inf).largest()))
        return lambda members: OwnDistances(code, members, scale)
    with running(code.name):
        shape = Shape(first)
    return lambda members: ShapeDistances(code, members, shape)


class OwnDistances(Distances):
    """By the user's function, divided by `scale` and no more than 1."""

    SAMPLE = 300

    def __init__(self, code: Code, members: Any, scale: float) -> None:
        super().__init__(len(members))
        self._code, self._members, self._scale = code, members, scale

    def largest(self) -> float:
        pairs = np.arange(self.count), np.roll(np.arange(self.count), 1)
        return float(self._unscaled(*pairs).max())

    def between(self, these: Ints, those: Ints) -> Floats:
        return np.minimum(self._unscaled(these, those) / self._scale, 1)

    def _unscaled(self, these: Ints, those: Ints) -> Floats:
        code, members = self._code, self._members
        assert code.distance
        with running(code.name), code.chance.seeded(0):
            found = [
                code.distance(members[a].individual, members[b].individual) for a, b in zip(these, those, strict=True)
            ]
        for value in found:
            if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise InputError(f"In {code.name}, distance must return a number from 0 to 1, not {value!r}.")
        return np.array(found, np.float64)

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        return _numbered([id(member) for member in self._members])


class ShapeDistances(Distances):
    def __init__(self, code: Code, members: Any, shape: Shape) -> None:
        super().__init__(len(members))
        with running(code.name):
            for member in members:
                if member.row is None:
                    member.row = shape.row(member.individual)
        self._rows = [member.row for member in members]
        self._table = np.concatenate(self._rows), np.cumsum([0, *map(len, self._rows)]), shape.kind

    def between(self, these: Ints, those: Ints) -> Floats:
        found = np.empty(len(these))
        _between(*self._table, np.asarray(these, np.int64), np.asarray(those, np.int64), found)
        return found

    def leaders(self, fitness: Floats, radius: float) -> Ints:
        leader_of = np.empty(self.count, np.int64)
        _lead(*self._table, np.argsort(-fitness, kind="stable"), radius, np.empty(self.count, np.int64), leader_of)
        return leader_of

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        return _numbered([row.tobytes() for row in self._rows])


def _numbered(keys: list[Any]) -> tuple[Ints, Ints]:
    firsts: dict[Any, int] = {}
    first_of = [firsts.setdefault(key, place) for place, key in enumerate(keys)]
    first, number = np.unique(first_of, return_inverse=True)
    return first, number


@kernel
def _distance(values: Floats, starts: Ints, kind: int, one: int, other: int) -> float:
    """A place that only the longer has counts as wholly different. Sets are in order."""
    a, b = values[starts[one] : starts[one + 1]], values[starts[other] : starts[other + 1]]
    shorter, longer = min(len(a), len(b)), max(len(a), len(b), 1)
    if kind == PLACES:
        equal = 0
        for place in range(shorter):
            equal += a[place] == b[place]
        return (max(len(a), len(b)) - equal) / longer
    if kind == REALS:
        squares = float(max(len(a), len(b)) - shorter)
        for place in range(shorter):
            squares += min((a[place] - b[place]) ** 2, 1.0)
        return math.sqrt(squares / longer) if squares < longer else 1.0
    i = j = common = 0
    while i < len(a) and j < len(b):
        x, y = a[np.uint64(i)], b[np.uint64(j)]
        common, i, j = common + (x == y), i + (x <= y), j + (y <= x)
    return (len(a) + len(b) - 2 * common) / max(len(a) + len(b) - common, 1)


@kernel
def _between(values: Floats, starts: Ints, kind: int, these: Ints, those: Ints, found: Floats) -> None:
    for pair in range(len(found)):
        found[pair] = _distance(values, starts, kind, these[pair], those[pair])


@kernel
def _lead(values: Floats, starts: Ints, kind: int, order: Ints, radius: float, leaders: Ints, leader_of: Ints) -> None:
    count = 0
    for individual in order:
        place = 0
        while place < count and _distance(values, starts, kind, leaders[place], individual) >= radius:
            place += 1
        if place == count:
            leaders[count], count = individual, count + 1
        leader_of[individual] = leaders[place]
