"""Copying and comparing individuals of any type, quickly for the usual ones."""

import array
import copy
import operator
import pickle
from typing import Any

import numpy as np

ATOMS = {int, float, bool, str, bytes, complex, type(None), np.int64, np.float64, np.bool_}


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


def attributes(individual: Any) -> dict[str, Any]:
    """All but DEAP's record of its fitness."""
    found = getattr(individual, "__dict__", None)
    if found is None:
        found = {name: getattr(individual, name, None) for name in getattr(individual, "__slots__", ())}
    return {name: value for name, value in found.items() if not hasattr(value, "wvalues")}


def same(one: Any, other: Any) -> bool:
    """Whether they are sure to be equal. A class's own `==` is not trusted, since it may compare only a part."""
    try:
        if type(one) is not type(other) or not _same_items(one, other):
            return False
        ours, theirs = attributes(one), attributes(other)
        return not (ours or theirs) or _pickled_alike(ours, theirs)
    except Exception:  # such as a list of arrays, or what cannot be pickled: it is then evaluated again
        return False


def _same_items(one: Any, other: Any) -> bool:
    if isinstance(one, array.array):
        return bool(one == other)
    if isinstance(one, (list, tuple, set, frozenset)):
        if len(one) != len(other):
            return False
        if all(map(operator.is_, one, other)):
            return True
        return bool(one == other) and _pickled_alike(_in_order(one), _in_order(other))
    if isinstance(one, np.ndarray):
        return one.dtype == other.dtype and np.array_equal(one, other)
    if isinstance(one, dict):
        return _pickled_alike(dict(one), dict(other))
    return hasattr(getattr(one, "fitness", None), "wvalues") or _pickled_alike(one, other)


def _in_order(items: Any) -> list[Any]:
    return sorted(items, key=repr) if isinstance(items, set | frozenset) else list(items)


def _pickled_alike(one: Any, other: Any) -> bool:
    """Which tells 1 from 1.0 and True, as `==` does not."""
    return pickle.dumps(one) == pickle.dumps(other)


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
