"""A user's functions, found, checked and brought to one form."""

import dis
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any, Literal

import numpy as np

from niche_tui.common.errors import InputError
from niche_tui.common.user_code import running
from niche_tui.problems.python import toolbox as deap
from niche_tui.problems.python.chance import GENERATORS, Chance
from niche_tui.problems.python.individuals import as_text, clone
from niche_tui.problems.python.scripts import makes_toolbox
from niche_tui.problems.python.source import Source

Measure = Literal["hits", "errors", "fitness"]
MEASURES: tuple[Measure, ...] = ("hits", "errors", "fitness")
TOOLBOX_JUDGE = "toolbox.evaluate"
SIGNATURES = {
    "create": ("rng",),
    "mutate": ("individual", "rng"),
    "crossover": ("a", "b", "rng"),
    **dict.fromkeys((*MEASURES, "describe"), ("individual",)),
    "distance": ("a", "b"),
}


class Code:
    """Making one runs the user's file, and creates one individual to learn from."""

    def __init__(self, source: Source) -> None:
        self.source, self.name = source, source.name
        namespace = self.namespace = source.load()
        self.doc = getattr(namespace, "__doc__", None) if inspect.ismodule(namespace) else type(namespace).__doc__
        self.names = {key: getattr(namespace, key, None) for key in dir(namespace) if not key.startswith("__")}
        if deap.find_toolbox({"": namespace}):
            self.doc, self.names = None, {"toolbox": namespace}
        self.toolbox = deap.find_toolbox(self.names)
        scopes = [self.names, *map(vars, getattr(namespace, "__beside__", ()))]
        values = (scope[key] for scope in scopes for key in sorted(scope))
        self.chance = Chance(value for value in values if isinstance(value, GENERATORS))
        self.passed_over: list[str] = []  # functions that have one of our names, but another job
        own: dict[str, Any] = {key: self.names[key] for key in SIGNATURES if self._is_ours(key)}
        self.own, self.tools = list(own), list[str]()
        if crossover := own.get("crossover"):
            own["crossover"] = lambda a, b, rng: (crossover(a, b, rng),)
        for key, (alias, function) in deap.functions_of(self.toolbox).items() if self.toolbox else ():
            if key not in own:
                own[key] = function
                self.tools.append(alias)
        self._check_whole(own)
        self.create, self.mutate, self.crossover = own["create"], own.get("mutate"), own.get("crossover")
        self.describe, self.distance = own.get("describe", as_text), own.get("distance")
        with running(self.name), self.chance.seeded(0):
            self.example = self.checked_child("create", self.create(np.random.default_rng(0)))
            from_deap = self.toolbox and hasattr(self.example, "fitness")
            self.clone: Callable[[Any], Any] = deap.cloner(self.toolbox, self.example) if from_deap else clone
        self.measure, self.judge_name, self.judge, self.minimised = self._choose_judge(own)

    def checked_child(self, function: str, child: Any) -> Any:
        if child is None:
            raise InputError(f"In {self.name}, {function} returned None. It must return the individual.")
        return child

    def _is_ours(self, key: str) -> bool:
        """A DEAP script may well have a `mutate` or a `fitness` of its own, and any script a `distance` of cities."""
        if not callable(function := self.names.get(key)):
            return False
        fits = _accepts(function, len(SIGNATURES[key]))
        helper = key in (("distance", "fitness") if self.toolbox else ("distance",)) and self.uses(key)
        if helper or (self.toolbox and (not fits or id(function) in deap.registered(self.toolbox))):
            self.passed_over.append(key)
            return False
        if not fits:
            raise InputError(f"In {self.name}, {key} must be written as {key}({', '.join(SIGNATURES[key])}).")
        return True

    def uses(self, key: str) -> bool:
        """Whether the script reads this name itself, other than in the function that bears it."""
        codes = [getattr(self.namespace, "__code__", None)]
        if codes == [None]:
            home = getattr(self.namespace, "__name__", None)
            codes = [f.__code__ for f in self.names.values() if isinstance(f, FunctionType) and f.__module__ == home]
        return any(_reads(code, key) for code in codes if inspect.iscode(code))

    def _check_whole(self, own: dict[str, Any]) -> None:
        measures = [key for key in MEASURES if key in own]
        if len(measures) > 1:
            raise InputError(f"{self.name} has both {measures[0]} and {measures[1]}. Keep one, and rename the other.")
        lacking = {
            "create(rng)": "create" not in own and "individual",
            "mutate(individual, rng)": not own.keys() & {"mutate", "crossover"} and "mutate",
            "hits, errors or fitness": not (measures or hasattr(self.toolbox, "evaluate")) and "evaluate",
        }
        if not any(lacking.values()):
            return
        if self.toolbox:
            aliases = " and ".join(alias for alias in lacking.values() if alias)
            raise InputError(f"The toolbox in {self.name} lacks {aliases}. Register that outside any function.")
        if makes_toolbox(self.source.path):
            raise InputError(
                f"{self.name} has no `toolbox` at the top level. Move it, with its register calls, out of its function "
                "or `__main__` block; or add a line such as `toolbox = make_toolbox()`."
            )
        wanted = "; ".join(name for name, missing in lacking.items() if missing)
        raise InputError(f"{self.name} is not a problem yet. It needs these functions: {wanted}.")

    def _choose_judge(self, own: dict[str, Any]) -> tuple[Measure, str, Callable[[Any], Any], bool]:
        for key in MEASURES:
            if key in own:
                return key, key, own[key], False
        self.tools.append("evaluate")
        weights = getattr(getattr(self.example, "fitness", None), "weights", None)
        if not weights:
            raise InputError(
                f"In {self.name}, individuals have no fitness weights. Add a function fitness(individual)."
            )
        if len(weights) == 1:
            return "fitness", TOOLBOX_JUDGE, self.toolbox.evaluate, weights[0] < 0
        if max(weights) >= 0:
            raise InputError(several_objectives(self.name, "not all are minimised"))
        return "errors", TOOLBOX_JUDGE, self.toolbox.evaluate, False


def several_objectives(name: str, reason: str) -> str:
    return (
        f"{name} has several fitness values, and they cannot be taken as errors on cases since {reason}. "
        "Add a function errors(individual), with 0 for right, or fitness(individual), with one number to maximise."
    )


def _reads(code: CodeType, key: str) -> bool:
    if code.co_name == key:
        return False
    steps = dis.get_instructions(code) if key in code.co_names else ()
    if any(step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval == key for step in steps):
        return True
    return any(_reads(inner, key) for inner in code.co_consts if inspect.iscode(inner))


def _accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # a built-in function may have no signature
        pass
    return True
