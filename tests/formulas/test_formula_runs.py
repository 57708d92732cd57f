"""Formulas from tables, as a user gets them."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import sympy
from running import ROOT, evolution

import niche_tui
from benchmarks.formula_tables import table_text
from niche_tui.common.errors import InputError
from niche_tui.problems.files import open_problem, problem_from
from niche_tui.tables.options import TableOptions

SMALL = {"seed": 1, "population": 120, "generations": 12}


def columns_of(rows, seed=0):
    chance = np.random.default_rng(seed)
    a, b, year = (
        chance.uniform(1, 9, rows).round(2),
        chance.normal(0, 300, rows).round(),
        chance.integers(1990, 2025, rows),
    )
    return {"a": a, "b": b, "year": year, "y": (a * b / 100 + np.sin(a) + (year - 2000) ** 2 / 50).round(3)}


def by_hand(text, columns):
    names = [str(symbol) for symbol in sympy.sympify(text).free_symbols]
    return sympy.lambdify(names, sympy.sympify(text))(*(np.asarray(columns[name], float) for name in names))


def r2(predicted, actual):
    return 1 - np.mean((predicted - actual) ** 2) / np.var(actual)


def problem_file(grammar, more=""):
    Path("p.toml").write_text(
        f'kind = "formulas"\ntable = "t.csv"\ntarget = "y"\n{more}\n[grammar]\nE = {json.dumps(grammar)}'
    )
    return "p.toml"


EVERYTHING = [*(f"{name} E E" for name in ("+", "-", "*", "/", "aq")), "INPUT", "INPUT", "INPUT", "CONSTANT"]
EVERYTHING += [f"{name} E" for name in ("square", "sqrt", "log", "exp", "sin", "cos", "tanh")]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("grammar", [[], EVERYTHING], ids=["default", "everything"])
def test_the_printed_formula_gives_the_reported_figures(saved, grammar, seed):
    training, test = columns_of(150), columns_of(60, seed=1)
    test["b"][0] = test["a"][1] = 0
    saved(training), saved(test, "test.csv")
    source = {"problem": "t.csv", "target": "y", "test": "test.csv"}
    if grammar:
        source = {"problem": problem_file(grammar, 'test = "test.csv"')}
    run = niche_tui.run(**source, **SMALL | {"seed": seed})
    summary = run.summary
    predicted = by_hand(summary["best"], test)
    assert summary["training_r2"] == pytest.approx(r2(by_hand(summary["best"], training), training["y"]), abs=1e-8)
    assert summary["training_r2"] == pytest.approx(1 - summary["best_error"]) and summary["training_r2"] > 0.7
    assert summary["test_r2"] == pytest.approx(r2(predicted, test["y"]), rel=1e-7)
    assert summary["test_rmse"] == pytest.approx(math.sqrt(np.mean((predicted - test["y"]) ** 2)), rel=1e-7)
    assert run.predict("test.csv") == pytest.approx(predicted, rel=1e-7)


def test_held_out_rows_change_nothing_but_their_own_figures(saved):
    columns = columns_of(100) | {"kind": ["p", "q"] * 50}
    first = niche_tui.run(saved(columns), target="y", **SMALL)
    for row in problem_from(first.header.problem).divided[1]:
        columns["y"][row], columns["a"][row], columns["kind"][row] = -row - 0.5, 1000, "other"
    second = niche_tui.run(saved(columns), target="y", **SMALL)
    assert first.summary["best"] == second.summary["best"]
    assert [first.timeline[g].cover for g in range(13)] == [second.timeline[g].cover for g in range(13)]
    assert second.summary["test_r2"] < 0 < first.summary["test_r2"]


def test_a_noisy_line_gives_a_line(saved):
    chance = np.random.default_rng(3)
    dose = chance.uniform(0, 10, 120).round(2)
    table = saved({"dose": dose, "yield": (3 * dose + 7 + chance.normal(0, 0.5, 120)).round(1)})
    line = sympy.Poly(niche_tui.run(table, target="yield", seed=1, generations=30).summary["best"])
    assert line.all_coeffs() == pytest.approx([3, 7], abs=0.2)


@pytest.mark.parametrize("unit", [1, 1e-150, 1e150])
def test_an_exact_law_is_found_in_the_tables_own_units(saved, unit):
    mass, speed = np.random.default_rng(4).integers(1, 900, (2, 80))
    table = saved({"mass": mass, "speed": speed, "energy": mass * speed**2 / 2 * unit})
    summary = niche_tui.run(table, target="energy", seed=1, generations=15).summary
    assert summary["best"] == f"{0.5 * unit:.3g}*mass*speed**2"
    assert summary["solved_at"] is not None and summary["test_r2"] == 1


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("E", "E_"),
        ("gamma", "gamma_"),
        ("lambda", "lambda_"),
        ("sqrt", "sqrt_"),
        ("mass (kg)", "mass_kg"),
        ("2nd dose", "x_2nd_dose"),
        ("Größe", "Größe"),
        ("a b", "a_b_"),
        ("EXPR", "EXPR"),
        ("__import__('os')", "import_os"),
    ],
)
def test_a_column_gets_a_name_that_sympy_reads_as_a_symbol(saved, column, name):
    values = np.arange(40) ** 2 % 37
    table = saved({column: values, "a_b": np.arange(40) % 3, "y": values + 0.5})
    summary = niche_tui.run(table, target="y", **SMALL).summary
    assert sympy.sympify(summary["best"]) == sympy.Symbol(name) + 0.5
    assert summary.get("where", {}) == ({} if name == column else {name: column})


def test_categories_dates_and_gaps_are_inputs(saved):
    chance = np.random.default_rng(5)
    colour, day = chance.choice(["dark red", "blue", "green"], 200), chance.integers(0, 28, 200)
    size = chance.integers(0, 9, 200).astype(object)
    y = 10.5 * (colour == "dark red") + day / 2 + size
    y[::10], size[::10] = y[::10] - size[::10] + 4, ""
    table = saved({"colour": colour, "day": [f"2024-02-{n + 1:02}" for n in day], "size": size, "y": y})
    run = niche_tui.run(table, target="y", seed=1, generations=40, output="s.json")
    assert run.summary["test_r2"] > 0.99
    assert (
        run.summary["where"].items()
        >= {
            "colour_dark_red": "1 if colour is dark red, else 0",
            "day": "day in days since 1970-01-01",
            "size": "size, or 4 if it is missing",
        }.items()
    )
    new = saved({"size": ["", 1], "day": ["2024-02-11"] * 2, "colour": ["Dark Red", "pink"]}, "new.csv")
    found = niche_tui.load("s.json").predictions(new)
    assert found.values == pytest.approx([19.5, 6], abs=0.6)
    assert "never had 'pink'" in found.notes[0]
    assert "1 missing value taken as 4" in found.notes[1]


@pytest.mark.parametrize(
    ("values", "kinds", "kind", "said"),
    [
        (range(30), {}, "rules", "read as classes"),
        ([f"{n}.0" for n in range(30)], {}, "rules", "read as classes"),
        ([*range(20), "unknown"], {}, "rules", "read as classes"),
        (range(31), {}, "formulas", "read as a number"),
        ([0.5, 1], {}, "formulas", "read as a number"),
        (["$1.50", "$2.25"], {}, "formulas", "from 1.5 to 2.25"),
        ([f"{n:03}" for n in range(40)], {}, "rules", "40 classes"),
        (range(5), {"y": "number"}, "formulas", "from 0 to 4"),
        ([n / 2 for n in range(40)], {"y": "category"}, "rules", "40 classes"),
    ],
)
def test_the_targets_values_decide_the_kind_unless_the_user_does(saved, values, kinds, kind, said):
    table = saved({"x": [n % 7 for n in range(4 * len(values))], "y": list(values) * 4})
    problem = open_problem(table, TableOptions("y", kinds=kinds))
    assert problem.kind == kind and said in problem.reading()


def test_a_grammar_can_name_columns_and_numbers(saved):
    x = np.linspace(-3, 3, 60).round(2)
    saved({"x": x, "other": x[::-1] ** 3, "y": 4 * np.sin(2.5 * x) + 1})
    assert niche_tui.run(problem_file(["sin E", "* E E", "x", "2.5"]), **SMALL).summary["best"] == "4*sin(2.5*x) + 1"


@pytest.mark.parametrize(
    ("y", "grammar", "message"),
    [
        ([2.5] * 20, ["INPUT"], "is 2.5 throughout"),
        ([*np.arange(19) / 2, "oops"], ["INPUT"], "line 21: y holds numbers, but 'oops'"),
        (range(20), ["+ E E", "sise"], "'sise' in grammar.E. Did you mean 'size'"),
        (range(20), ["sine E", "size"], "'sine' in grammar.E. Did you mean 'sin'"),
        (range(20), ["+ E E"], "cannot terminate.*such as 'INPUT'"),
    ],
)
def test_a_fault_is_named(saved, y, grammar, message):
    saved({"size": [n % 7 for n in range(20)], "y": y})
    with pytest.raises(InputError, match=message):
        niche_tui.run(problem_file(grammar), **SMALL)


def test_an_edited_formula_is_refused_and_never_run(saved):
    niche_tui.run(saved(columns_of(40)), target="y", output="s.json", **SMALL)
    session = json.loads(Path("s.json").read_text())
    for frame in session["frames"]:
        if "champion" in frame:
            frame["champion"]["formula"]["steps"] = ["open('ran', 'w')"]
    Path("s.json").write_text(json.dumps(session))
    with pytest.raises(InputError, match="edited"):
        niche_tui.load("s.json").predict("t.csv")
    assert not Path("ran").exists()


def test_a_long_table_is_scored_on_all_its_rows_though_selection_sees_few(saved):
    columns = columns_of(500)
    run = niche_tui.run(saved(columns), target="y", cases=50, held_out=0, **SMALL)
    assert run.header.outline.cases == 50 and run.summary["test_r2"] is None
    assert run.summary["training_r2"] == pytest.approx(r2(by_hand(run.summary["best"], columns), columns["y"]))


def test_a_comparison_reports_each_runs_own_held_out_figure():
    trials = niche_tui.compare("poly10", treatments=["shared"], runs=2, jobs=1, **SMALL).table("runs")
    runs = [niche_tui.run("poly10", **SMALL | {"seed": seed}) for seed in (1, 2)]
    assert list(trials["test_r2"]) == [run.summary["test_r2"] for run in runs]


def test_each_formulas_errors_are_those_of_its_text_even_in_a_copy():
    run = evolution("poly10", population=60)
    for _ in range(8):
        run.step()
    twin = run.copy()
    for _ in range(8):
        run.step(), twin.step()
    assert twin.digest() == run.digest()
    table, rows = twin.problem.examples(), twin.problem.cases
    columns = {column.name: values[rows] for column, values in zip(table.columns, table.values, strict=True)}
    for individual in range(60):
        residuals = eval(twin.population.describe(individual), dict(columns)) - table.numbers[rows]
        errors = twin.population.results.rows[individual]
        assert np.sqrt(errors) == pytest.approx(abs(residuals) / table.numbers[rows].std(), abs=0.08)


def test_poly10_stalls_under_raw_and_lexicase_rescues_it():
    stalled = evolution("poly10", treatment="raw", seed=2)
    for _ in range(60):
        stalled.step()
    rescued = stalled.copy()
    rescued.change({"treatment": "lexicase"})
    for _ in range(40):
        stalled.step(), rescued.step()
    assert stalled.population.champion(None).fit.test_r2 < 0.9
    assert rescued.population.champion(None).text == "x1*x2 + x3*x4 + x5*x6 + x1*x7*x9 + x3*x6*x10"


def test_the_bundled_table_is_the_generated_one():
    assert (ROOT / "problems/poly10.csv").read_text() == table_text("poly10", 400)
