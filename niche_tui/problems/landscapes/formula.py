"""A landscape's formula. It is parsed, checked against what is allowed, and never executed."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from niche_tui.common.arithmetic import cos, exp, log, power, sin
from niche_tui.common.arrays import Floats
from niche_tui.common.errors import InputError, unknown

MOST_CHARACTERS = 4000
MOST_OPERATIONS = 300
CONSTANTS = {"pi": math.pi, "e": math.e}
FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": exp,
    "log": log,
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "tanh": lambda x: 1 - 2 / (exp(2 * x) + 1),
    "floor": np.floor,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
OF_SEVERAL = ("min", "max")
OPERATORS: dict[type[ast.AST], Callable[..., Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
AS_TYPESET = str.maketrans({"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "π": "pi"})
ALLOWED = f"Use numbers, the variables, + - * / **, brackets, {', '.join(CONSTANTS)}, and {', '.join(FUNCTIONS)}."


class Call(NamedTuple):
    function: Callable[..., Floats]
    arguments: int


Step = Call | str | float


class Formula:
    def __init__(self, text: str, variables: Sequence[str]) -> None:
        self._variables = [normalize("NFKC", name) for name in variables]  # as the parser gives names
        steps, waiting = list[Step](), [_parsed(text)]
        while waiting:
            step, operands = self._step(waiting.pop())
            steps.append(step)
            waiting += operands
        if sum(max(step.arguments - 1, 1) for step in steps if isinstance(step, Call)) > MOST_OPERATIONS:
            raise InputError(f"The fitness formula has more than {MOST_OPERATIONS} operations, which is the most.")
        self._steps = steps[::-1]  # each operation after its operands

    def __call__(self, *coordinates: Floats) -> Floats:
        """The variables' arrays are broadcast together. NaN stands for every value that is not finite."""
        values, stack = dict(zip(self._variables, coordinates, strict=True)), list[Floats]()
        with np.errstate(all="ignore"):
            for step in self._steps:
                if isinstance(step, Call):
                    stack[-step.arguments :] = [step.function(*stack[-step.arguments :])]
                else:
                    stack.append(values[step] if isinstance(step, str) else np.array(step))
        result = np.where(np.isfinite(stack[0]), stack[0], np.nan)
        return np.broadcast_to(result, np.broadcast(*coordinates).shape)

    def _step(self, node: ast.expr) -> tuple[Step, list[ast.expr]]:
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                if number > 1e308:
                    raise InputError("The fitness formula has a number that is too large.")
                return float(number), []
            case ast.Name(name) if name in self._variables:
                return name, []
            case ast.Name(name) if name in CONSTANTS:
                return CONSTANTS[name], []
            case ast.Name(name) if name in FUNCTIONS:
                raise InputError(f"In the fitness formula, {name} needs brackets, as in {name}({self._variables[0]}).")
            case ast.Name(name):
                raise unknown("name", name, [*self._variables, *CONSTANTS], "the fitness formula")
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return Call(OPERATORS[type(operator)], 2), [left, right]
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                return Call(OPERATORS[type(sign)], 1), [operand]
            case ast.Call(ast.Name(name), arguments, []) if name not in (*self._variables, *CONSTANTS):
                return _call(name, len(arguments)), arguments
            case ast.Call(ast.Attribute(ast.Name(module), name)) if name in FUNCTIONS:
                raise InputError(f"In the fitness formula, write {name} and not {module}.{name}.")
            case ast.Call(ast.Name() | ast.Constant() | ast.BinOp(), [_], []):
                raise InputError("In the fitness formula, a product needs a *, as in 2*(x + 1).")
        raise InputError(f"The fitness formula has something that is not arithmetic. {ALLOWED}")


def _call(name: str, arguments: int) -> Call:
    if name not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS, "the fitness formula")
    if arguments < 2 if name in OF_SEVERAL else arguments != 1:
        wanted = "two or more arguments" if name in OF_SEVERAL else "one argument"
        raise InputError(f"In the fitness formula, {name} takes {wanted}, not {arguments}.")
    return Call(FUNCTIONS[name], arguments)


def _parsed(text: str) -> ast.expr:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The fitness formula has {len(text):,} characters; the most is {MOST_CHARACTERS:,}.")
    text = re.sub("[⁰¹²³⁴-⁹]+", lambda raised: "**" + normalize("NFKC", raised[0]), text)
    text = " ".join(text.translate(AS_TYPESET).split())
    if not text:
        raise InputError("The fitness formula is empty.")
    if stray := re.search(r"[^\w .,+\-*/()]", text):
        raise InputError(f"The fitness formula cannot have {stray[0]!r}. {ALLOWED}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        place = max((error.offset or len(text)) - 1, 0)
        hint = " A product needs a *, as in 2*x." if re.search(r"\b\d+ ?[a-df-z(]|\) ?\w|\w \w", text) else ""
        reason = error.msg.partition(". ")[0]
        raise InputError(f"Cannot read the fitness formula at '{text[place : place + 20]}': {reason}.{hint}") from None
    except (RecursionError, MemoryError):
        raise InputError("The fitness formula is nested too deeply.") from None
