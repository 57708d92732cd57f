"""Copying and comparing individuals of any type, quickly for the usual ones."""

import array
import copy
import pickle
from typing import Any

import numpy as np

ATOMS = {int, float, bool, str, bytes, complex, type(None), np.int64, np.float64, np.bool_}
CONTAINERS = (list, array.array, tuple, str, bytes, set, frozenset, dict, int, float)


def clone(individual: Any) -> Any:
    """A copy that shares nothing that could be changed."""
    kind = type(individual)
    if kind in ATOMS:
        return individual
    if kind is np.ndarray and individual.dtype != object:
        return individual.copy()
    if kind in (list, tuple, set, frozenset) and ATOMS.issuperset(map(type, individual)):
        return kind(individual)
    return copy.deepcopy(individual)


def same(one: Any, other: Any) -> bool:
    """Whether they are sure to be equal. A class's own `==` is not trusted, since it may compare only a part."""
    try:
        if isinstance(one, CONTAINERS):
            return bool(one == other)
        if isinstance(one, np.ndarray):
            return np.array_equal(one, other)
        return pickle.dumps(one) == pickle.dumps(other)
    except Exception:  # such as a list of arrays, or what cannot be pickled: it is then evaluated again
        return False


def as_text(individual: Any) -> str:
    if isinstance(individual, array.array | np.ndarray):
        return str(individual.tolist())
    if isinstance(individual, set | frozenset):
        return "{" + ", ".join(sorted(map(repr, individual), key=lambda text: (len(text), text))) + "}"
    if (text := str(individual)) == object.__repr__(individual):  # an address, which would never repeat
        return f"{type(individual).__name__}({getattr(individual, '__dict__', '')})"
    return text


class Member:
    """An individual with what is known of it. It never changes, so an unchanged copy is the same member."""

    __slots__ = ("individual", "result", "row")

    def __init__(self, individual: Any, equal: "Member | None" = None) -> None:
        self.individual = individual
        self.result: Any = equal and equal.result
        self.row: Any = equal and equal.row  # the numbers by which its distance from others is measured
