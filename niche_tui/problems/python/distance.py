"""The distance between individuals of any type: the user's own, or else one that suits their shape."""

import array
import math
import sys
from collections.abc import Callable, Mapping, Sequence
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
from niche_tui.problems.python.individuals import ATOMS, Member

PLACES, REALS, SETS = range(3)
NUMBERS = {int, float, bool}
COLLECTIONS = (list, np.ndarray, set, frozenset, Sequence, Mapping)
CODE_MASK = 2**52 - 1  # so that a code is exact as a float
WORDS = {
    PLACES: "the share of places that differ",
    REALS: "Euclidean, over each variable's range in generation 0",
    SETS: "Jaccard, on the members of a set or the subtrees of a tree",
}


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


class Shape:
    """Turns an individual into a row of numbers that can be compared with another's."""

    def __init__(self, examples: Sequence[Any]) -> None:
        rows = [_flat(_contents(example)) for example in examples]
        self.kind, self._ranges = PLACES, np.ones(0)
        self._plain = all(_is_plain(example) for example in examples)
        if any(row is None for row in rows):
            self.kind = SETS
        elif any(row.dtype.kind == "f" and (row != np.round(row)).any() for row in rows if row is not None):
            self.kind, width = REALS, min(len(row) for row in rows if row is not None)
            table = np.nan_to_num(np.array([row[:width] for row in rows if row is not None], np.float64))
            self._ranges = np.where(np.ptp(table, axis=0) > 0, np.ptp(table, axis=0), 1)

    def row(self, individual: Any) -> Floats:
        if self._plain and _is_plain(individual):
            row = np.array(individual, np.float64)
        elif self.kind != SETS and (flat := _flat(_contents(individual))) is not None:
            row = flat.astype(np.float64)
        else:
            return np.array(sorted(_parts(_contents(individual))), np.float64)
        if self.kind == REALS:
            row[: len(self._ranges)] /= self._ranges[: len(row)]
        return row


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


def _is_plain(individual: Any) -> bool:
    """Whether it is a row of numbers already, as most are."""
    if isinstance(individual, array.array):
        return individual.typecode not in "uw"
    return isinstance(individual, (list, tuple)) and NUMBERS.issuperset(map(type, individual))


def _contents(individual: Any) -> Any:
    """An object of the user's own class is compared by its attributes."""
    if isinstance(individual, COLLECTIONS) or callable(individual):
        return individual
    slots = getattr(individual, "__slots__", ())
    values = list(getattr(individual, "__dict__", {}).values()) or [getattr(individual, name, 0) for name in slots]
    if not values:
        return individual
    return values[0] if len(values) == 1 else values


def _is_deap_tree(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("deap.gp"), "PrimitiveTree", ()))


def _flat(value: Any) -> NDArray[Any] | None:
    """Numbers for its places, unless it is a set or a tree."""
    if isinstance(value, set | frozenset) or _is_deap_tree(value):
        return None
    if isinstance(value, Mapping):
        value = list(value.values())
    items = list(value) if isinstance(value, str | bytes) else value
    try:
        if (numbers := np.asarray(items)).dtype.kind in "biuf":
            return numbers.ravel()
    except ValueError:  # its parts have different lengths
        return None
    items = items if isinstance(items, Sequence | np.ndarray) else [items]
    if all(type(item) in ATOMS or isinstance(item, str) or callable(item) for item in items):
        return np.array([_code_of(item) for item in items], np.int64)
    return None


def _code_of(value: Any) -> int:
    """Codes are only ever compared for equality."""
    return hash((repr(value) if value == -1 else value,)) & CODE_MASK  # -1 and -2 have one hash


def _parts(value: Any) -> set[int]:
    """A code for each member of a set, or each subtree of a tree."""
    if isinstance(value, set | frozenset):
        return set(map(_code_of, value))
    found: set[int] = set()
    if _is_deap_tree(value):
        stack: list[int] = []
        for node in reversed(value):
            if arity := node.arity:
                code = hash((node.name, *stack[-arity:])) & CODE_MASK
                del stack[-arity:]
            else:
                code = hash(str(node.value)) & CODE_MASK
            stack.append(code)
            found.add(code)
    else:
        _add_subtrees(value, found, depth=0)
    return found


def _add_subtrees(value: Any, found: set[int], depth: int) -> int:
    contents = value if type(value) in ATOMS else _contents(value)
    if isinstance(contents, Mapping | np.ndarray):
        contents = list(contents.items()) if isinstance(contents, Mapping) else contents.tolist()
    if isinstance(contents, list | tuple) and depth < 100:  # deeper, it may well refer to itself
        code = _code_of(tuple(_add_subtrees(part, found, depth + 1) for part in contents))
    else:
        code = _code_of(contents if type(contents) in ATOMS or callable(contents) else repr(contents))
    found.add(code)
    return code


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
            squares += (a[place] - b[place]) ** 2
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
