"""Programs that compute a Boolean function of a few inputs."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec import Struct

from niche_tui.arrays import Bools, Ints
from niche_tui.errors import InputError
from niche_tui.spec.expression import ARITIES, evaluate
from niche_tui.spec.problem import Case, Name, refuse_repeats
from niche_tui.spec.programs import ProgramProblem

MAX_INPUTS = 16
CONSTANTS = {"false": False, "true": True}


class Group(Struct, forbid_unknown_fields=True):
    name: Name
    when: str


class BooleanProblem(ProgramProblem, kw_only=True):
    inputs: list[Name]
    target: str
    groups: list[Group] = []

    def check(self) -> None:
        if not 1 <= len(self.inputs) <= MAX_INPUTS:
            raise InputError(f"There are {len(self.inputs)} inputs; there must be 1 to {MAX_INPUTS}.")
        refuse_repeats("input", self.inputs)
        refuse_repeats("group", [group.name for group in self.groups])
        for name in self.inputs:
            if name in ARITIES or name in CONSTANTS or re.search(r"[\s(),]", name):
                raise InputError(f"An input cannot be called '{name}': use one word that is not a primitive.")
        _ = self.parsed, self.answers

    def primitives(self) -> dict[str, int]:
        return ARITIES

    def terminals(self) -> list[str]:
        return [*self.inputs, *CONSTANTS]

    @cached_property
    def columns(self) -> dict[str, Bools]:
        """Each terminal's value on every case. Cases count up in binary, the first input being the highest bit."""
        cases = np.arange(self.case_count())
        inputs = {name: (cases >> bit & 1).astype(bool) for bit, name in enumerate(reversed(self.inputs))}
        return inputs | {name: np.full(len(cases), value) for name, value in CONSTANTS.items()}

    @cached_property
    def answers(self) -> Bools:
        return evaluate(self.target, self.columns, "target")

    def case_count(self) -> int:
        return 1 << len(self.inputs)

    def bytes_per_node(self) -> int:
        return max(8, self.case_count() // 8)

    def case(self, index: int) -> Case:
        inputs = " ".join(f"{name}={int(self.columns[name][index])}" for name in self.inputs)
        return Case(inputs, str(int(self.answers[index])))

    def named_groups(self) -> Mapping[str, Ints]:
        groups = {g.name: np.flatnonzero(evaluate(g.when, self.columns, f"group '{g.name}'")) for g in self.groups}
        for name, cases in groups.items():
            if not len(cases):
                raise InputError(f"The group '{name}' has no cases: its condition is never true.")
        return groups
