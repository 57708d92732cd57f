"""A DEAP toolbox, as the functions that a problem in Python has."""

import array
import copy
import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from niche_tui.common.errors import InputError
from niche_tui.problems.python.individuals import ATOMS


def find_toolbox(names: dict[str, Any]) -> Any:
    """The one called `toolbox`, or else the only one."""
    kind = getattr(sys.modules.get("deap.base"), "Toolbox", ())
    found = {name: value for name, value in names.items() if isinstance(value, kind)}
    return found.get("toolbox", next(iter(found.values())) if len(found) == 1 else None)


def registered(toolbox: Any) -> set[int]:
    """The ids of the functions behind its tools."""
    functions = set()
    for tool in vars(toolbox).values():
        while isinstance(tool, partial):
            tool = inspect.unwrap(tool.func)
        functions.add(id(tool))
    return functions


def functions_of(toolbox: Any) -> dict[str, tuple[str, Callable[..., Any]]]:
    """By our name for each, the tool's own name and a function of our form. `crossover` gives both children."""
    found: dict[str, tuple[str, Callable[..., Any]]] = {}
    if hasattr(toolbox, "individual"):
        found["create"] = "individual", lambda rng: toolbox.individual()
    elif hasattr(toolbox, "population"):
        found["create"] = "population", lambda rng: toolbox.population(n=1)[0]
    if hasattr(toolbox, "mutate"):
        found["mutate"] = "mutate", lambda individual, rng: _children("mutate", toolbox.mutate(individual), 1)[0]
    if hasattr(toolbox, "mate"):
        found["crossover"] = "mate", lambda one, other, rng: _children("mate", toolbox.mate(one, other), 2)
    return found


def _children(alias: str, value: Any, count: int) -> Any:
    if type(value) not in (tuple, list) or len(value) != count:
        wanted = "a tuple of one individual, as in `return individual,`" if count == 1 else "two individuals"
        raise InputError(f"toolbox.{alias} must return {wanted}, but it returned {type(value).__name__}.")
    return value


def cloner(toolbox: Any, example: Any) -> Callable[[Any], Any]:
    """`toolbox.clone`, or something several times quicker for the individuals that `creator` usually makes."""
    kind, fitness = type(example), type(example.fitness)
    deep: Callable[[Any], Any] = toolbox.clone
    if getattr(deep, "func", None) is not copy.deepcopy or kind.__module__ != "deap.creator":
        return deep
    base = array.array if issubclass(kind, array.array) else kind.__base__
    trees = getattr(sys.modules.get("deap.gp"), "PrimitiveTree", None)

    def copy_of(individual: Any) -> Any:
        twin: Any
        if type(individual) is not kind or len(individual.__dict__) > 1:
            return deep(individual)
        if base is array.array:
            twin = array.array.__new__(kind, individual.typecode, individual)
        elif base is trees or (base is list and ATOMS.issuperset(map(type, individual))):
            twin = list.__new__(kind)
            twin.extend(individual)
        else:
            return deep(individual)
        twin.fitness = object.__new__(fitness)
        twin.fitness.__dict__.update(individual.fitness.__dict__)
        return twin

    return copy_of
