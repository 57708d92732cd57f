"""Turning an individual of any type into a row of numbers that can be compared with another's."""

import array
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.problems.python.individuals import ATOMS, attributes

PLACES, REALS, SETS = range(3)
WORDS = {
    PLACES: "the share of places that differ",
    REALS: "Euclidean, over each variable's range in generation 0",
    SETS: "Jaccard, on the members of a set or the subtrees of a tree",
}
NUMBERS = {int, float, bool, np.int64, np.float64, np.float32, np.bool_}
COLLECTIONS = (list, np.ndarray, set, frozenset, Sequence, Mapping)
CODE_MASK = 2**52 - 1  # so that a code is exact as a float
DEEPEST = 100  # deeper, it may well refer to itself


class Shape:
    def __init__(self, examples: Sequence[Any]) -> None:
        self.kind, self._ranges = SETS, np.ones(0)
        if any(isinstance(example, set | frozenset) or _is_deap_tree(example) for example in examples):
            return
        leaves = [_leaves(_places(example)) for example in examples]
        kinds = set[type]().union(*(map(type, each) for each in leaves))
        has_reals = any(issubclass(kind, float | np.floating) for kind in kinds)
        flat = all(len(each) == len(_places(example)) for each, example in zip(leaves, examples, strict=True))
        record = isinstance(examples[0], Mapping) or not isinstance(examples[0], COLLECTIONS)
        regular = len(set(map(len, leaves))) == 1 and (record or has_reals or kinds <= NUMBERS)
        if not (flat or regular):
            return
        self.kind = PLACES
        if has_reals:
            width = min(map(len, leaves))
            table = np.nan_to_num(np.array([self.row(example)[:width] for example in examples]))
            measured = [type(leaf) in NUMBERS for leaf in leaves[0][:width]] & (np.ptp(table, axis=0) > 0)
            self.kind, self._ranges = REALS, np.where(measured, np.ptp(table, axis=0), 1)

    def row(self, individual: Any) -> Floats:
        """A word becomes a whole number, which is at least 1 from any other word's."""
        if self.kind == SETS:
            return np.array(sorted(_parts(_contents(individual))), np.float64)
        if _is_numeric(individual):
            row = np.array(individual, np.float64).ravel()
        else:
            leaves = _leaves(_places(individual))
            row = np.array([leaf if type(leaf) in NUMBERS else _code_of(leaf) for leaf in leaves], np.float64)
        if self.kind == REALS:
            row[: len(self._ranges)] /= self._ranges[: len(row)]
        return row


def _is_numeric(individual: Any) -> bool:
    """Whether it is a row of numbers already, as most are."""
    if isinstance(individual, array.array):
        return individual.typecode not in "uw"
    if isinstance(individual, np.ndarray):
        return individual.dtype.kind in "biuf"
    return isinstance(individual, (list, tuple)) and NUMBERS.issuperset(map(type, individual))


def _contents(individual: Any) -> Any:
    """An object of the user's own class is compared by its attributes."""
    if isinstance(individual, COLLECTIONS) or callable(individual):
        return individual
    values = [value for name, value in attributes(individual).items() if not name.startswith("_")]
    if not values:
        return individual
    return values[0] if len(values) == 1 else values


def _places(individual: Any) -> list[Any]:
    contents = _contents(individual)
    if isinstance(contents, np.ndarray):
        return list(contents.ravel().tolist())
    if isinstance(contents, Mapping):
        return list(contents.values())
    return list(contents) if isinstance(contents, Sequence | array.array) else [contents]


def _leaves(places: list[Any], depth: int = 0) -> list[Any]:
    if depth == DEEPEST or ATOMS.issuperset(map(type, places)):
        return places
    leaves = []
    for place in places:
        contents = _contents(place)
        if isinstance(contents, list | tuple | Mapping | np.ndarray | array.array):
            leaves += _leaves(_places(contents), depth + 1)
        else:
            leaves.append(contents)
    return leaves


def _is_deap_tree(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("deap.gp"), "PrimitiveTree", ()))


def _code_of(value: Any) -> int:
    """Codes are only ever compared for equality."""
    if isinstance(value, set):
        value = frozenset(value)
    elif type(value).__hash__ is None or (type(value) in NUMBERS and value == -1):  # -1 and -2 have one hash
        value = repr(value)
    return hash((value,)) & CODE_MASK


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
    if isinstance(contents, list | tuple) and depth < DEEPEST:
        code = _code_of(tuple(_add_subtrees(part, found, depth + 1) for part in contents))
    else:
        code = _code_of(contents if type(contents) in ATOMS or callable(contents) else repr(contents))
    found.add(code)
    return code
