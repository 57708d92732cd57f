"""Any grammar that a user may type for a table."""

import json
from pathlib import Path

import pytest
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import niche_tui
from niche_tui.common.errors import InputError

COLUMNS = {"a": [n / 7 for n in range(40)], "b": [n * n % 11 - 4.5 for n in range(40)]}
WORDS = ["E", "F", "a", "b", "y", "INPUT", "CONSTANT", "+", "log", "-0", "2.5", "1e999", "nan", "٣", "(", ")", "\x000"]
leaves = st.sampled_from(["E", "a", "b", "INPUT", "CONSTANT", "2.5", "-1e3", "0"])
sound = st.one_of(
    leaves,
    st.builds("{} {}".format, st.sampled_from(["square", "sin", "tanh", "log"]), leaves),
    st.builds("({} {} {})".format, st.sampled_from(["+", "-", "*", "/", "aq"]), leaves, leaves),
)
anything = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def run_with(saved, productions):
    table = saved(COLUMNS | {"y": [a * b for a, b in zip(*COLUMNS.values(), strict=True)]})
    text = f'kind = "formulas"\ntable = "{table}"\ntarget = "y"\n[grammar]\nE = {json.dumps(productions)}'
    Path("own.toml").write_text(text)
    return niche_tui.run("own.toml", population=10, generations=1, seed=1, initial_depth=3)


@in_one_folder
@given(st.lists(sound, max_size=4))
def test_a_sound_grammar_gives_a_formula_that_sympy_evaluates_alike(saved, productions):
    run = run_with(saved, [*productions, "a"])
    formula = sympy.lambdify(["a", "b"], sympy.sympify(run.summary["best"]), "math")
    assert run.predict("t.csv") == pytest.approx(list(map(formula, *COLUMNS.values())), rel=1e-6, abs=1e-6)


@in_one_folder
@given(st.lists(st.one_of(sound, anything), min_size=1, max_size=3))
def test_any_words_run_or_are_refused_with_their_place(saved, productions):
    try:
        run = run_with(saved, productions)
    except InputError as refusal:
        assert "grammar" in str(refusal)
    else:
        assert run.summary["status"] == "finished"
