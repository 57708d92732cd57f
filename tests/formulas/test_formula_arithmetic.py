"""The kernels, the printer and the algebra, against Python's own arithmetic and sympy."""

import builtins
import math
import random

import numpy as np
import pytest
import sympy

from niche_tui.measures.graded import LANES, dot
from niche_tui.problems.formulas import kernels
from niche_tui.problems.formulas.inputs import _reserved
from niche_tui.problems.formulas.steps import PRIMITIVES, evaluate, infix
from niche_tui.problems.formulas.tidying import tidied

MEANINGS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "aq": lambda a, b: a / math.sqrt(1 + b * b),
    "/": lambda a, b: a / (abs(b) + 1e-6),
    "square": lambda a: a * a,
    "sqrt": lambda a: math.sqrt(abs(a)),
    "log": lambda a: math.log(abs(a) + 1e-6),
    "exp": lambda a: math.exp(min(a, 20)),
    "sin": math.sin,
    "cos": math.cos,
    "tanh": math.tanh,
}


@pytest.mark.parametrize("name", PRIMITIVES)
def test_a_primitive_is_the_same_in_the_engine_as_data_and_in_print(name):
    chance = np.random.default_rng(1)
    values = chance.normal(size=(2, 300)) * 10 ** chance.uniform(-4, 2.5, (2, 300))
    values[:, 0] = 0
    arity, steps = PRIMITIVES[name]
    expected = pytest.approx([MEANINGS[name](*pair[:arity]) for pair in values.T], rel=1e-11, abs=1e-12)
    stack, steps = np.empty((3, 300)), [*"ab"[:arity], *steps]
    kernels.run_listed(np.array([*(~0, ~1)[:arity], list(PRIMITIVES).index(name)]), values, stack)
    assert stack[0] == expected
    assert evaluate(steps, dict(zip("ab", values, strict=True)), 300) == expected
    assert [eval(infix(steps), vars(math) | {"a": a, "b": b}) for a, b in values.T] == expected


def random_steps(chance, depth):
    if not depth or chance.random() < 0.15:
        return [chance.choice(["a", "b", "c", "a", -1.0, 0.5, 2.0, 0.0])]
    arity, steps = PRIMITIVES[chance.choice([*"++--***", "aq", "aq", "square", "sqrt", "log", "sin", "/"])]
    return [step for _ in range(arity) for step in random_steps(chance, depth - 1)] + steps


@pytest.mark.parametrize("multiply_out", [False, True])
def test_tidying_and_printing_keep_a_formulas_value(multiply_out):
    chance, point = random.Random(2), {"a": 0.731, "b": -1.377, "c": 2.19}
    for _ in range(400):
        steps = random_steps(chance, 4)
        expected = evaluate(steps, {name: np.array([value]) for name, value in point.items()}, 1)[0]
        for form in (steps, tidied(steps, multiply_out)):
            assert eval(infix(form), vars(math) | point) == pytest.approx(expected, rel=1e-6, abs=1e-6), infix(steps)


@pytest.mark.parametrize(
    ("postfix", "text"),
    [
        ("a b + a - 2 3 * *", "6*b"),
        ("a a * b * a b * a * +", "2*a**2*b"),
        ("a a - b *", "0"),
        ("0 a -", "-a"),
        ("a 2 * 6 - b *", "2*b*(a - 3)"),
        ("1 a b - -", "b - a + 1"),
    ],
)
def test_tidying_gathers_terms(postfix, text):
    assert infix(tidied([float(word) if word.isdigit() else word for word in postfix.split()], False)) == text


@pytest.mark.parametrize("length", [1, 31, 32, 127, 128, 129, 300])
def test_a_dot_product_takes_every_element_once(length):
    a, b = np.random.default_rng(length).integers(1, 100, (2, length)).astype(float)
    assert dot(a, b, np.empty(LANES)) == a @ b


def test_every_name_that_sympy_takes_for_its_own_is_reserved():
    for name in {*sympy.__all__, *dir(builtins)} - _reserved():
        if not name.startswith("_"):
            assert sympy.sympify(name) == sympy.Symbol(name), name
