"""Recursive programs that say whether `x` is a member of the list `y`, or answer any such question."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from msgspec import Meta, Struct, field

from niche_tui.common.arrays import Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError
from niche_tui.problems.problem import Case, Name
from niche_tui.problems.programs.grammar import PASS
from niche_tui.problems.programs.problem import ProgramProblem, ProgramSettings

if TYPE_CHECKING:
    from niche_tui.problems.population import Population

MOST_ITEMS = 100
MOST_TABULATED = 1000  # states; each costs every node two bytes, so with more the programs are interpreted
TRUTH, LIST = "true or false", "a list or a number"
# What each primitive takes, and last what it gives.
SIGNATURES = {
    "if": (TRUTH, TRUTH, TRUTH, TRUTH),
    "atom": (LIST, TRUTH),
    "eq": (LIST, LIST, TRUTH),
    "member": (LIST, LIST, TRUTH),
    "first": (LIST, LIST),
    "rest": (LIST, LIST),
}
TERMINALS = {"x": LIST, "y": LIST, "true": TRUTH, "false": TRUTH, "''": TRUTH}

Value = int | tuple[int, ...]


class ListCase(Struct, forbid_unknown_fields=True, omit_defaults=True):
    x: int
    y: Annotated[list[int], Meta(max_length=MOST_ITEMS)]
    answer: bool
    group: Name | None = None

    def parts(self) -> list[Value]:
        return [self.x, *self.y, *(tuple(self.y[start:]) for start in range(len(self.y) + 1))]


class ListsProblem(ProgramProblem, kw_only=True):
    cases: Annotated[list[ListCase], Meta(min_length=1, max_length=2000)]
    checks: Annotated[list[ListCase], Meta(max_length=2000)] = field(default_factory=list)  # never seen by selection

    def check(self) -> None:
        grammar = self.parsed
        types: dict[int, str] = {number + 1: kind for number, kind in enumerate(TERMINALS.values())} | {~0: TRUTH}
        for production in grammar.productions * len(grammar.symbols):
            place = f"grammar.{grammar.symbols[production.symbol]}"
            codes = (*production.arguments, ~production.symbol)
            if production.operator == PASS:
                wanted = tuple(types[code] for code in codes if code in types)[:1] * 2
            else:
                wanted = SIGNATURES[grammar.operators[production.operator]]
                if grammar.operators[production.operator] == "member" and production.arguments[0] != 1:
                    raise InputError(f"In {place}, the first argument of 'member' must be x.")
            for code, kind in zip(codes, wanted, strict=False):
                if types.setdefault(code, kind) != kind:
                    name = grammar.symbols[~code] if code < 0 else grammar.terminals[code - 1]
                    raise InputError(f"In {place}, {name} has to be {kind}, but it is also {types[code]}.")

    def populate(self, settings: ProgramSettings, rng: Rng) -> "Population":
        from niche_tui.problems.programs.list_population import ListsPopulation

        return ListsPopulation(self, settings, rng)

    def primitives(self) -> dict[str, int]:
        return {name: len(signature) - 1 for name, signature in SIGNATURES.items()}

    def terminals(self) -> list[str]:
        return list(TERMINALS)

    @cached_property
    def states(self) -> list[tuple[int, Value]]:
        """Every pair of arguments that a program can be called with, or none if they are too many to tabulate."""
        states: dict[tuple[int, Value], None] = {}
        for case in (*self.cases, *self.checks):
            states |= dict.fromkeys((case.x, part) for part in case.parts())
            if len(states) > MOST_TABULATED:
                return []
        return list(states)

    def case_count(self) -> int:
        return len(self.cases)

    def bytes_per_node(self) -> int:
        return 2 * len(self.states)

    def case(self, index: int) -> Case:
        case = self.cases[index]
        return Case(f"x={case.x} y=[{' '.join(map(str, case.y))}]", str(case.answer).lower())

    def named_groups(self) -> Mapping[str, Ints]:
        if not any(case.group for case in self.cases):
            return {}
        names = np.array([case.group or "other" for case in self.cases])
        return {str(name): np.flatnonzero(names == name) for name in dict.fromkeys(names)}
