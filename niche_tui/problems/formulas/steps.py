"""A formula as data: numbers, names and plain operations in postfix order. Evaluating one runs no stored code."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from niche_tui.common import arithmetic
from niche_tui.common.arrays import Floats
from niche_tui.problems.formulas.kernels import GUARD, LARGEST_POWER

Steps = list[float | str]
T = TypeVar("T")

PRIMITIVES: dict[str, tuple[int, Steps]] = {
    "+": (2, ["+"]),
    "-": (2, ["-"]),
    "*": (2, ["*"]),
    "aq": (2, [2.0, "**", 1.0, "+", "sqrt", "/"]),  # the analytic quotient of Ni, Drieberg and Rockett (2013)
    "/": (2, ["abs", GUARD, "+", "/"]),
    "square": (1, [2.0, "**"]),
    "sqrt": (1, ["abs", "sqrt"]),
    "log": (1, ["abs", GUARD, "+", "log"]),
    "exp": (1, [LARGEST_POWER, "min", "exp"]),
    "sin": (1, ["sin"]),
    "cos": (1, ["cos"]),
    "tanh": (1, ["tanh"]),
}
"""What a grammar may use, as the kernels number them: how many arguments, and the steps that follow those. The
protection is in the steps, so a printed formula hides none."""


BINARY: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": lambda base, exponent: arithmetic.power(base, float(exponent.max(initial=0))),
    "min": np.minimum,
}
UNARY: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "log": arithmetic.log,
    "exp": arithmetic.exp,
    "sin": arithmetic.sin,
    "cos": arithmetic.cos,
    "tanh": lambda x: 1 - 2 / (arithmetic.exp(2 * x) + 1),
}
OPERATIONS = BINARY | UNARY
SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly each binds


def fold(steps: Sequence[float | str], leaf: Callable[[float | str], T], operate: Callable[..., T]) -> T:
    """`operate` gets an operation's name and then its arguments."""
    stack: list[T] = []
    for step in steps:
        if step in BINARY:
            second = stack.pop()
            stack.append(operate(step, stack.pop(), second))
        else:
            stack.append(operate(step, stack.pop()) if step in UNARY else leaf(step))
    (result,) = stack
    return result


def names_in(steps: Steps) -> list[str]:
    return sorted({step for step in steps if isinstance(step, str) and step not in OPERATIONS})


def evaluate(steps: Steps, values: Mapping[str, Floats], rows: int) -> Floats:
    def leaf(step: float | str) -> Floats:
        return values[step] if isinstance(step, str) else np.full(rows, step)

    with np.errstate(all="ignore"):
        return fold(steps, leaf, lambda name, *arguments: OPERATIONS[name](*arguments))


def infix(steps: Steps) -> str:
    """In Python's syntax."""
    return fold(steps, _leaf_text, _operation_text)[0]


def _leaf_text(step: float | str) -> tuple[str, int]:
    if isinstance(step, str):
        return step, ATOM
    return repr(step + 0.0).removesuffix(".0"), PRODUCT if step < 0 else ATOM


def _operation_text(name: str, *arguments: tuple[str, int]) -> tuple[str, int]:
    if name.isalpha():
        return f"{name}({', '.join(text for text, _ in arguments)})", ATOM
    binding = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "**": POWER}[name]
    (left, left_binding), (right, right_binding) = arguments
    if left_binding < binding or left_binding == binding == POWER:
        left = f"({left})"
    if right_binding <= binding or right.startswith("-"):
        right = f"({right})"
    if name == "*" and left == "-1":
        return f"-{right}", binding
    return (f"{left} {name} {right}" if binding == SUM else f"{left}{name}{right}"), binding
