"""Reading problem files and truth tables."""

import json
import random
import re
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from niche_tui.common.errors import InputError
from niche_tui.engine.evolution import Evolution
from niche_tui.problems.bundle import bundled
from niche_tui.problems.files import load_problem, problem_from
from niche_tui.problems.settings import header_for, settle

MANUAL = (Path(__file__).parents[2] / "docs" / "problem-files.md").read_text(encoding="utf-8")
EXAMPLES = {name: text for text, name in re.findall(r"```toml\n(# (\S+)\n.*?)```", MANUAL, re.DOTALL)}
MAJORITY, POND, LISTS = EXAMPLES["majority.toml"], EXAMPLES["pond.toml"], EXAMPLES["ends-with.toml"]
CARRY, RULES = EXAMPLES["carry.toml"], EXAMPLES["two-of-four.toml"]


@pytest.fixture
def load(tmp_path):
    def load(text, table=None):
        (tmp_path / "carry.csv").write_text(table or re.findall(r"```csv\n(.*?)```", MANUAL, re.DOTALL)[0])
        (tmp_path / "p.toml").write_text(text, encoding="utf-8")
        return load_problem(str(tmp_path / "p.toml"))

    shutil.copy(bundled()["seedlings"].with_suffix(".csv"), tmp_path)
    return load


@pytest.mark.parametrize("name", [*EXAMPLES, *bundled()])
def test_a_problem_runs_the_same_from_its_session_alone_with_keys_reordered(load, tmp_path, name):
    problem = load(EXAMPLES[name]) if name in EXAMPLES else load_problem(name)
    settings = settle(problem, {"seed": 1, "population": 30})
    stored = msgspec.json.encode(header_for(problem, settings).problem, order="sorted")
    for file in tmp_path.iterdir():
        file.unlink()
    runs = Evolution(problem, settings), Evolution(problem_from(json.loads(stored)), settings)
    for run in runs * 3:
        run.step()
    assert runs[0].digest() == runs[1].digest()


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (MAJORITY, 'kind = "boolean"', "", "kind is missing"),
        (MAJORITY, '"boolean"', '"bolean"', "Did you mean 'boolean'"),
        (MAJORITY, "target =", "traget =", "Unknown key 'traget'. Did you mean 'target'"),
        (MAJORITY, 'when = "(xor', 'wen = "(xor', r"'wen' in groups\[1\]. Did you mean 'when'"),
        (MAJORITY, "population", "populaton", "Did you mean 'population'"),
        (MAJORITY, "= 50", "= -1", "generations must be a whole number from 1 to 1,000,000"),
        (MAJORITY, "= 50", "= " + "9" * 5000, "not valid TOML.*5000 digits"),
        (MAJORITY, "[grammar]", "[grammar", "not valid TOML.*line 10"),
        (MAJORITY, "and BOOL", "annd BOOL", "'annd' in grammar.BOOL. Did you mean 'and'"),
        (MAJORITY, "and BOOL BOOL", "and BOOL BOL", "'BOL' in grammar.BOOL. Did you mean 'BOOL'"),
        (MAJORITY, "and BOOL BOOL", "and BOOL", "needs exactly 2 symbols"),
        (MAJORITY, '"BIT", ', "", "cannot terminate: no derivation from grammar.BOOL"),
        (MAJORITY, "initial_depth = 4", "initial_depth = 30\nmax_depth = 30", "Set initial_depth to"),
        (MAJORITY, "(and b c)", "(__import__ os)", "Unknown primitive '__import__' in target"),
        (MAJORITY, 'target = "(or (and a b) (and a c) (and b c))"', "", "either target .* or truth_table"),
        (MAJORITY, "(or (and a b) (and a c) (and b c))", "carry.csv", 'write truth_table = "carry.csv"'),
        (MAJORITY, '"(xor a b)"', '"false"', "'c decides' has no cases"),
        (MAJORITY, 'inputs = ["a"', 'inputs = ["b", "a"', "'b' is named twice"),
        (MAJORITY, "inputs = [", "inputs = [" + "".join(f'"i{n}", ' for n in range(14)), "17 inputs"),
        (POND, "newt = 8", "nwet = 8", "'nwet' in start. Did you mean 'newt'"),
        (POND, "weight = 2", "weight = 0", r"resources\[0\].weight"),
        (LISTS, '"atom LIST"', '"atom TEST"', "TEST has to be a list or a number"),
        (RULES, "specified = 2", "specified = 5", "at most 4"),
        (RULES, "(or (and a b) (and c (not d)))", "false", "never 1"),
        (EXAMPLES["garden.toml"], "table =", "tabel =", "Did you mean 'table'"),
        (EXAMPLES["garden.toml"], "seedlings.csv", "gone.csv", "Cannot read .*gone.csv"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_place(load, text, old, new, message):
    assert old in text
    with pytest.raises(InputError, match=f"p.toml.*{message}"):
        load(text.replace(old, new))


@pytest.mark.parametrize(
    ("keys", "table"),
    [
        ("", "x,y,output\n0,0,0\n0,1,0\n1,0,1\n1,1,0\n"),
        ("", "x;Label;y\nTRUE;FALSE;TRUE\nTRUE;TRUE;FALSE\n\nFALSE;FALSE;TRUE\nFALSE;FALSE;FALSE\nTRUE;TRUE;FALSE\n"),
        ('inputs = ["x", "y"]', "Y\tX\tz\n0\t0\t0\n1\t0\t0\n0\t1\t1\n1\t1\t0\n"),
        ('inputs = ["x", "y"]', "0,0,0\n0,1,0\n1,0,1\n1,1,0\n"),
        ('target = "z"', "z,x,y\n0,0,0\n0,0,1\n1.0,1,0\n0,1,1\n"),
    ],
)
def test_a_truth_table_gives_its_function(load, keys, table):
    problem = load(f"{keys}\n{CARRY}", table)
    assert [problem.case(index) for index in range(4)] == [
        (f"x={x} y={y}", str(int(x and not y))) for x in (0, 1) for y in (0, 1)
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x,y,output\n0,0,0\n0,1,0\n1,1,0\n", "3 of the 4 cases. Add a row for x=1 y=0"),
        ("x,y,output\n0,0,0\n0,1,0\n0,0,1\n", "line 4, has the inputs of line 2 but another output"),
        ("x,y,output\n0,0,0\n0,2,0\n", "line 3: y must be 0 or 1, not '2'"),
        ("x,y,z\n0,0,0\n", "Which column"),
        ("0,0,0\n0,1,0\n", "has no header"),
    ],
)
def test_a_faulty_truth_table_is_refused(load, table, message):
    with pytest.raises(InputError, match=message):
        load(CARRY, table)


def test_a_truth_table_may_have_sixteen_inputs(load):
    rows = (",".join(f"{case:016b}{case % 3 == 0:d}") for case in range(1 << 16))
    problem = load(CARRY, "\n".join([",".join([*"xyabcdefghijklmn", "output"]), *rows]))
    assert problem.answers.tolist() == [case % 3 == 0 for case in range(1 << 16)]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda data: data.update(rows=401), "damaged"),
        (lambda data: data["target"].update(categories=["one"]), "damaged"),
        (lambda data: data["target"].update(categories=[]), "every row a class"),
        (lambda data: data["columns"][0].update(cells="AAAA"), "damaged"),
        (lambda data: data.update(rows=500_000, columns=data["columns"] * 100), "more than 20,000,000 cells"),
        (lambda data: data.update(columns=[]), "length >= 1"),
    ],
)
def test_an_edited_table_is_refused(edit, message):
    contents = msgspec.to_builtins(load_problem("seedlings"))
    edit(contents["data"])
    with pytest.raises(InputError, match=message):
        problem_from(contents)


def test_any_value_anywhere_gives_a_problem_that_runs_or_a_message():
    rng, ran = random.Random(0), 0
    values = [-1, 0, 2, 10**30, 0.5, float("nan"), "", "a", "BOOL", "(", True, [], ["a"], [[]], {}, {"a": 1}]
    for _ in range(600):
        contents = tomllib.loads(rng.choice([MAJORITY, POND, LISTS, RULES])) | {"name": "p"}
        if "grammar" in contents:
            contents["start"] = next(iter(contents["grammar"]))
        holder = contents
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or rng.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = rng.choice(values)
        try:
            problem = problem_from(contents)
            settings = settle(problem, {"population": 4, "seed": 0})
        except InputError:
            continue
        Evolution(problem, settings).step()
        ran += 1
    assert 20 < ran < 300


def test_cases_without_a_group_join_one_called_other():
    contents = msgspec.to_builtins(load_problem("member"))
    case = {"x": 1, "y": [], "answer": False}
    problem = problem_from(contents | {"cases": [case | {"group": "other"}, case]})
    assert {name: cases.tolist() for name, cases in problem.lanes().items()} == {"other": [0, 1]}
