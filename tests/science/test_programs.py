"""The compiled engine against a plain interpreter that sees only the printed programs and the problem file."""

import re
import tomllib
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from running import ROOT, evolution, record, stored

from niche_tui.common.errors import Failure

LISTS = """
kind = "lists"
cases = [
    { x = 1, y = [], answer = false }, { x = 1, y = [1], answer = true }, { x = 2, y = [3, 2, 1], answer = true },
    { x = 3, y = [1, 1], answer = false }, { x = 2, y = [2, 2], answer = true },
]
[grammar]
B = ["if B B B", "atom L", "eq L L", "member x L", "true", "''"]
L = ["first L", "rest L", "x", "y"]
"""
GATES = """
kind = "boolean"
inputs = ["p", "q", "r"]
target = "(xor p q r)"
[grammar]
E = ["xor E E", "nand E p", "nor q E", "if r E F", "not F", "true"]
F = ["E", "false", "and p q", "or F r"]
"""


def parse(text):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        else:
            item = tuple(stack.pop()) if token == ")" else token
            stack[-1].append(item)
    return stack[0][0]


def truth(tree, inputs):
    if isinstance(tree, str):
        return inputs[tree]
    a, b, c = [*(truth(argument, inputs) for argument in tree[1:]), None, None][:3]
    return {
        "and": lambda: np.logical_and(a, b),
        "or": lambda: np.logical_or(a, b),
        "not": lambda: np.logical_not(a),
        "if": lambda: np.where(a, b, c),
        "xor": lambda: a != b,
        "nand": lambda: np.logical_not(np.logical_and(a, b)),
        "nor": lambda: np.logical_not(np.logical_or(a, b)),
    }[tree[0]]()


class WrongError(Exception):
    pass


def member(program, x, y):
    """True or False, or None after an error or more than 20 nested calls."""

    @cache
    def call(y, depth):
        if depth > 20:
            raise WrongError
        return value(program, y, depth)

    def value(tree, y, depth):
        if isinstance(tree, str):
            return {"x": x, "y": y, "true": True, "false": False, "''": False}[tree]
        name, first = tree[0], value(tree[1], y, depth)
        if name == "if":
            return value(tree[2 if first else 3], y, depth)
        if name == "atom":
            return not isinstance(first, tuple) or first == ()
        if name in ("first", "rest"):
            if not isinstance(first, tuple):
                raise WrongError
            return first and (first[0] if name == "first" else first[1:])
        second = value(tree[2], y, depth)
        return first == second if name == "eq" else call(second, depth + 1)

    try:
        return call(tuple(y), 0)
    except WrongError:
        return None


def least_depth(tree, symbol, grammar, passed=()):
    """Of any derivation of the tree from the symbol; infinite if there is none."""
    if symbol not in grammar:
        return 0 if tree == symbol else np.inf
    depths = [np.inf]
    for name, *arguments in map(str.split, grammar[symbol]):
        if not arguments and name not in passed:
            depths.append(1 + least_depth(tree, name, grammar, (*passed, symbol)))
        elif arguments and isinstance(tree, tuple) and tree[0] == name:
            depths.append(1 + max(least_depth(t, s, grammar) for t, s in zip(tree[1:], arguments, strict=True)))
    return min(depths)


def problem_file(name):
    if name in ("mux6", "mux11", "member"):
        return str(ROOT / "problems" / f"{name}.toml")
    Path("own.toml").write_text({"lists": LISTS, "gates": GATES}[name])
    return "own.toml"


def generations(name, count=40, every=8, **settings):
    """Long enough for the node pool to be cleared out, and with mutation raised to test it well."""
    path = problem_file(name)
    run = evolution(path, **{"population": 61, "crossover": 0.6, "initial_depth": 6} | settings)
    for generation in range(count + 1):
        if generation % every == 0:
            programs = [parse(run.population.describe(i)) for i in range(len(run.population.results))]
            yield tomllib.loads(Path(path).read_text()), run.population, programs
        run.step()


@pytest.mark.parametrize("name", ["mux6", "mux11", "gates"])
def test_boolean_hits(name):
    for file, population, programs in generations(name, 400, 100):
        table = np.array(list(product([False, True], repeat=len(file["inputs"]))))
        inputs = dict(zip(file["inputs"], table.T, strict=True)) | {"true": True, "false": False}
        if name == "gates":
            answers = table.sum(axis=1) % 2 == 1
        else:
            address = sum(inputs.get(f"a{bit}", 0) * 2**bit for bit in range(3))
            answers = np.array([inputs[f"d{line}"][case] for case, line in enumerate(address)])
        assert (population.results.matrix() == [truth(program, inputs) == answers for program in programs]).all()


@pytest.fixture(params=["table", "interpreter"])
def either_runner(request, monkeypatch):
    if request.param == "interpreter":
        monkeypatch.setattr("niche_tui.problems.programs.list_problem.MOST_TABULATED", 0)


@pytest.mark.parametrize("name", ["member", "lists"])
@pytest.mark.parametrize("seed", range(3))
def test_list_hits(name, seed, either_runner):
    for file, population, programs in generations(name, seed=seed, population=150, treatment="lexicase"):
        for cases, hits in ((file["cases"], population.results), (file.get("checks"), population.checks)):
            if cases:
                wanted = [[member(p, case["x"], case["y"]) is case["answer"] for case in cases] for p in programs]
                assert (hits.matrix() == wanted).all()


def test_twenty_nested_calls_are_allowed_and_no_more(either_runner):
    cases = ", ".join(f"{{ x = 1, y = {[2] * length}, answer = true }}" for length in (19, 20, 21))
    grammar = 'S = ["if A true M"]\nA = ["atom y"]\nM = ["member x R"]\nR = ["rest y"]'
    Path("deep.toml").write_text(f'kind = "lists"\ncases = [{cases}]\n[grammar]\n{grammar}')
    assert evolution("deep.toml", population=2).population.results.matrix()[0].tolist() == [True, True, False]


def test_a_remembered_call_counts_its_own_nested_calls(either_runner):
    """The call two items on is made first, and met again one call deeper."""
    cases = [{"x": 1, "y": [2] * length, "answer": True} for length in (20, 21)]
    listed = ", ".join(f"{{ x = 1, y = {case['y']}, answer = true }}" for case in cases)
    grammar = 'S = ["if A true I"]\nA = ["atom y"]\nI = ["if N M M"]\nN = ["member x Q"]\nM = ["member x R"]\n'
    Path("deep.toml").write_text(
        f'kind = "lists"\ncases = [{listed}]\n[grammar]\n{grammar}Q = ["rest R"]\nR = ["rest y"]'
    )
    assert evolution("deep.toml", population=2).population.results.matrix()[0].tolist() == [True, False]


def test_the_largest_list_problem_runs_in_little_memory():
    rng = np.random.default_rng(0)
    cases = [
        {"x": y[3 * (y[0] % 9)], "y": y, "answer": y[1] < 500} for y in rng.integers(1000, size=(4000, 100)).tolist()
    ]
    lines = [f"{{ x = {case['x']}, y = {case['y']}, answer = {str(case['answer']).lower()} }}," for case in cases]
    grammar = "".join(LISTS.partition("[grammar]")[1:])
    Path("big.toml").write_text(
        "\n".join(['kind = "lists"', "cases = [", *lines[:2000], "]", "checks = [", *lines[2000:], "]", grammar])
    )
    run = evolution("big.toml", population=40, initial_depth=5)
    run.step()
    population = run.population
    programs = [parse(population.describe(i)) for i in range(40)]
    wanted = [[member(p, case["x"], case["y"]) is case["answer"] for case in cases[::100]] for p in programs]
    assert (np.hstack([population.results.matrix(), population.checks.matrix()])[:, ::100] == wanted).all()
    assert population.outputs.nbytes < 1e6


@pytest.mark.parametrize("name", ["mux6", "member", "gates", "lists"])
@pytest.mark.parametrize("max_depth", [6, 10])
def test_every_offspring_is_in_the_grammar_and_within_the_depth_limit(name, max_depth):
    deepest = []
    for file, _, programs in generations(name, 24, 1, max_depth=max_depth, population=31):
        deepest.append(max(least_depth(p, next(iter(file["grammar"])), file["grammar"]) for p in programs))
    assert deepest[0] == 6
    assert min(7, max_depth) <= max(deepest) <= max_depth


def test_size_and_depth_count_nonterminals():
    file, population, programs = next(generations("mux6"))
    words = [len(re.findall(r"\w+", population.describe(i))) for i in range(len(programs))]
    leaves = [len(re.findall(r"\d", population.describe(i))) for i in range(len(programs))]
    assert population.sizes().tolist() == [1 + w + leaf for w, leaf in zip(words, leaves, strict=True)]
    frame = stored(record("mux6", population=61, initial_depth=6, generations=1))["frames"][0]
    assert frame["mean_depth"] == pytest.approx(
        np.mean([least_depth(p, "EXPR", file["grammar"]) for p in programs]), abs=0.01
    )


def test_selection_sees_a_fresh_sample_of_64_and_a_fit_is_not_a_solution():
    run, samples = evolution("mux11"), set()
    while not (verdict := run.population.judge()).fitted:
        columns = {column.tobytes() for column in run.population.results.matrix().T} if run.generation < 3 else None
        seen = run.population.seen.matrix()
        assert seen.shape == (500, 64) and not seen.all(axis=1).any()
        assert not columns or {column.tobytes() for column in seen.T} <= columns
        samples.add(run.population._case_order[:64].tobytes())
        run.step()
    assert len(samples) == run.generation
    assert verdict.best_error > 0 and not verdict.solved


def test_member_is_solved_only_when_the_checks_pass_too():
    checks = tomllib.loads((ROOT / "problems/member.toml").read_text())["checks"]
    summaries = [stored(record("member", seed=seed, generations=40))["summary"] for seed in range(6)]
    for summary in summaries:
        general = all(member(parse(summary["best"]), case["x"], case["y"]) is case["answer"] for case in checks)
        assert (summary["solved_at"] is not None) == (general and summary["best_error"] == 0)
    assert any(summary["fitted_at"] != summary["solved_at"] for summary in summaries)
    assert any(summary["solved_at"] for summary in summaries)


def test_a_run_that_bloats_past_the_memory_limit_stops_with_the_cause(monkeypatch):
    run = evolution("mux11", initial_depth=4, max_depth=30)
    monkeypatch.setattr("niche_tui.problems.programs.trees.MAX_MEMORY", run.population.outputs.nbytes)
    with pytest.raises(Failure, match="Lower max_depth"):
        for _ in range(100):
            run.step()
