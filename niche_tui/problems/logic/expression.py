"""Boolean gates, and expressions over them written as the screen writes programs: `(if a (not b) c)`."""

import re
from collections.abc import Callable, Mapping
from functools import reduce

from niche_tui.common.arrays import Bools
from niche_tui.common.errors import InputError, unknown

GATES: dict[str, Callable[..., Bools]] = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "not": lambda a: ~a,
    "if": lambda a, b, c: a & b | ~a & c,
    "xor": lambda a, b: a ^ b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
}
ARITIES = {name: gate.__code__.co_argcount for name, gate in GATES.items()}
CHAINED = ("and", "or", "xor")


def evaluate(text: str, columns: Mapping[str, Bools], place: str) -> Bools:
    """The expression's value on every case, given each terminal's. The outer brackets are optional."""
    open_calls: list[list[str | Bools]] = [[]]
    for token in re.findall(r"[()]|[^\s(),]+", text):
        if token == "(":
            open_calls.append([])
        elif token != ")":
            open_calls[-1].append(token)
        elif len(open_calls) == 1:
            raise InputError(f"{place} has a ')' too many.")
        else:
            value = _call(open_calls.pop(), columns, place)
            open_calls[-1].append(value)
    if len(open_calls) > 1:
        raise InputError(f"{place} has a '(' that is never closed.")
    return _call(open_calls[0], columns, place)


def _call(items: list[str | Bools], columns: Mapping[str, Bools], place: str) -> Bools:
    def value(item: str | Bools) -> Bools:
        if not isinstance(item, str):
            return item
        if item in GATES:
            raise InputError(f"In {place}, '{item}' must come first within its own brackets, as in (and a (not b)).")
        if item not in columns:
            raise unknown("input", item, columns, place)
        return columns[item]

    if not items:
        raise InputError(f"{place} has an empty expression.")
    name, *rest = items
    if not rest:
        return value(name)
    if not isinstance(name, str) or name in columns:
        raise InputError(f"In {place}, each operator comes before its arguments, as in (and a (not b)).")
    if name not in GATES:
        raise unknown("primitive", name, GATES, place)
    arguments = [value(item) for item in rest]
    if name in CHAINED and len(arguments) >= 2:
        return reduce(GATES[name], arguments)
    if len(arguments) != ARITIES[name]:
        raise InputError(f"In {place}, '{name}' takes {ARITIES[name]} arguments, not {len(arguments)}.")
    return GATES[name](*arguments)
