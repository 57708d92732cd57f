"""A Boolean function of a few inputs, which programs or rules are to learn."""

import re
from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from niche_tui.common.arrays import Bools, Ints
from niche_tui.common.errors import InputError
from niche_tui.problems.logic.expression import ARITIES, evaluate
from niche_tui.problems.problem import Case, Name, refuse_repeats

MAX_INPUTS = 16
CONSTANTS = {"false": False, "true": True}


class Group(Struct, forbid_unknown_fields=True):
    name: Name
    when: str


class BooleanFunction:
    """Cases count up in binary, the first input being the highest bit. `outputs` has a 0 or a 1 for each."""

    def __init__(self, inputs: list[str], target: str, outputs: str) -> None:
        check_inputs(inputs)
        cases = np.arange(1 << len(inputs))
        self.inputs = inputs
        self.columns: dict[str, Bools] = {
            name: (cases >> bit & 1).astype(bool) for bit, name in enumerate(reversed(inputs))
        } | {name: np.full(len(cases), value) for name, value in CONSTANTS.items()}
        if bool(target) == bool(outputs):
            raise InputError('Give either target = "(an expression)" or truth_table = "a-file.csv".')
        if outputs and (len(outputs) != len(cases) or outputs.strip("01")):
            raise InputError(f"outputs must be {len(cases):,} digits, each 0 or 1.")
        if re.fullmatch(r"[^()]*\.[ct]sv", target, re.IGNORECASE):
            raise InputError(f'target is an expression. For a file, write truth_table = "{target}".')
        self.answers: Bools = evaluate(target, self.columns, "target") if target else np.array(list(outputs)) == "1"

    def case(self, index: int) -> Case:
        inputs = " ".join(f"{name}={int(self.columns[name][index])}" for name in self.inputs)
        return Case(inputs, str(int(self.answers[index])))

    def grouped(self, groups: list[Group], cases: Ints | slice = slice(None)) -> Mapping[str, Ints]:
        """Each group's places among `cases`."""
        refuse_repeats("group", [group.name for group in groups])
        found = {g.name: np.flatnonzero(evaluate(g.when, self.columns, f"group '{g.name}'")[cases]) for g in groups}
        for name, places in found.items():
            if not len(places):
                raise InputError(f"The group '{name}' has no cases: its condition is never true of one.")
        return found


def check_inputs(inputs: list[str]) -> None:
    if not 1 <= len(inputs) <= MAX_INPUTS:
        raise InputError(f"There are {len(inputs)} inputs; there must be 1 to {MAX_INPUTS}.")
    refuse_repeats("input", inputs)
    for name in inputs:
        if name in ARITIES or name in CONSTANTS or re.search(r"[\s(),]", name):
            raise InputError(f"An input cannot be called '{name}': use one word that is not a primitive.")
