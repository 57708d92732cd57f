"""The expression reader, against Python's own operators."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from niche_tui.common.errors import InputError
from niche_tui.problems.logic.expression import evaluate

CASES = [dict(zip("abc", bits, strict=True)) for bits in product([False, True], repeat=3)]
COLUMNS = {name: np.array([case[name] for case in CASES]) for name in "abc"}
MEANINGS = {
    "and": lambda *bits: all(bits),
    "or": lambda *bits: any(bits),
    "xor": lambda *bits: sum(bits) % 2 == 1,
    "not": lambda a: not a,
    "nand": lambda a, b: not (a and b),
    "nor": lambda a, b: not (a or b),
    "if": lambda a, b, c: b if a else c,
}
TREES = st.recursive(
    st.sampled_from("abc"),
    lambda tree: (
        st.tuples(st.just("not"), tree)
        | st.tuples(st.sampled_from(["and", "or", "xor", "nand", "nor"]), tree, tree)
        | st.tuples(st.sampled_from(["and", "or", "xor", "if"]), tree, tree, tree)
    ),
    max_leaves=12,
)


def written(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(written, tree))})"


def value(tree, case):
    return case[tree] if isinstance(tree, str) else MEANINGS[tree[0]](*(value(part, case) for part in tree[1:]))


@given(TREES)
def test_an_expression_means_what_python_says(tree):
    assert evaluate(written(tree), COLUMNS, "target").tolist() == [value(tree, case) for case in CASES]


@given(st.lists(st.sampled_from([*"()abz,", *MEANINGS]), max_size=10))
def test_any_words_give_a_value_or_a_message_with_the_place(words):
    try:
        assert evaluate(" ".join(words), COLUMNS, "target").shape == (8,)
    except InputError as error:
        assert "target" in str(error)


def test_depth_is_no_obstacle():
    assert (evaluate("(not " * 5000 + "a" + ")" * 5000, COLUMNS, "target") == COLUMNS["a"]).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(and a b", "never closed"),
        ("(and a b))", "too many"),
        ("a and b", "operator comes before its arguments"),
        ("(nand a b c)", "takes 2 arguments, not 3"),
        ("(and a B)", "Did you mean 'b'"),
        ("()", "empty"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        evaluate(text, COLUMNS, "target")
