"""Learning rules from a table, judged by what a user reads."""

import operator
import random
import re
from pathlib import Path

import numpy as np
import pytest

from niche_tui.common.text import percent
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.run import Run
from niche_tui.problems.rules.problem import WATCHED, TableProblem
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.reading import read_session
from niche_tui.tables.options import TableOptions

DATA = Path(__file__).parents[3] / "shared" / "data"
RELATIONS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">": operator.gt, "<": operator.lt}
RELATIONS[">="] = operator.ge


def invented(count, noise=0.0, seed=0):
    rng, rows = random.Random(seed), []
    for _ in range(count):
        colour, size = rng.choice(["red", "green", "blue"]), round(rng.uniform(0, 100), 1)
        kind = "big" if size > 70 else "warm" if colour == "red" else "plain"
        kind = rng.choice(["big", "warm", "plain"]) if rng.random() < noise else kind
        rows.append({"colour": colour, "size": size, "luck": rng.choice([1, 2, 3, "?"]), "class": kind})
    return rows


@pytest.fixture
def problem_of(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)]))
        return tmp_path / name

    return lambda rows, test=None: TableProblem.of_file(
        write("t.csv", rows), TableOptions(test=test and write("u.csv", test))
    )


@pytest.fixture
def learn(tmp_path):
    def learn(problem, **chosen):
        settings = settle(problem, {"seed": 1, "generations": 30, "population": 200} | chosen)
        journal = Journal(tmp_path / "s.json", header_for(problem, settings))
        run = Run(Evolution(problem.for_run(settings), settings), journal)
        while not run.done:
            run.advance()
        run.finish()
        return read_session(journal.path)

    return learn


def first_match(rules, row):
    """The place of the printed rule that takes the row, and whether its class is right."""

    def holds(name, relation, value):
        return row[name] != "?" and RELATIONS[relation](row[name], value if value.isalpha() else float(value))

    for place, rule in enumerate(rules):
        tests, kind = re.match(r"(?:IF (.*) THEN|ELSE|ALWAYS) class = (\w+)", rule).groups()
        if not tests or all(holds(*test.split()) for test in tests.split(" AND ")):
            return place, kind == row["class"]
    raise AssertionError("no default rule")


@pytest.mark.parametrize("count", [300, WATCHED + 500])
def test_the_printed_figures_are_those_of_the_printed_rules(problem_of, learn, count):
    training, test = invented(count, 0.1), invented(200, 0.1, seed=1)
    summary = learn(problem_of(training, test)).summary()
    assert summary.test_accuracy == pytest.approx(np.mean([first_match(summary.rules, row)[1] for row in test]))
    results = [first_match(summary.rules, row) for row in training]
    assert summary.best_error == pytest.approx(np.mean([not right for _, right in results]))
    for place, rule in enumerate(summary.rules):
        taken = [right for at, right in results if at == place]
        assert rule.endswith(f"(covers {len(taken):,} rows, precision {percent(np.mean(taken))})")


@pytest.mark.parametrize(("noise", "most_rules"), [(0, 3), (0.15, 5), (0.4, 5)])
def test_noisy_labels_give_a_short_rule_set_that_is_right_on_clean_rows(problem_of, learn, noise, most_rules):
    summary = learn(problem_of(invented(600, noise), invented(500, seed=1))).summary()
    assert len(summary.rules) <= most_rules
    assert summary.test_accuracy > 0.95


def test_random_labels_give_no_rule(problem_of, learn):
    assert [rule.split()[0] for rule in learn(problem_of(invented(600, 1))).summary().rules] == ["ALWAYS"]


def test_a_test_file_changes_nothing_but_the_held_out_figure(problem_of, learn):
    training = invented(300, 0.1)
    alien = [row | {"colour": "amber", "size": row["size"] + 0.05, "class": "alien"} for row in invented(900, seed=2)]
    runs = [learn(problem_of(training, test)) for test in (invented(50, seed=1), alien)]
    assert [run.summary().test_accuracy > 0.9 for run in runs] == [True, False]
    assert runs[0].summary().rules == runs[1].summary().rules
    assert [frame.digest for frame in runs[0] if not frame.champion] == [f.digest for f in runs[1] if not f.champion]


def test_the_values_in_held_out_rows_do_not_reach_the_rules(problem_of, learn):
    rows = [row | {"size": row["size"] + i / 10_000} for i, row in enumerate(invented(300, 0.1))]
    problem = problem_of(rows)
    held_out = problem.for_run(settle(problem, {"seed": 1})).rows()[2]
    moved = [row | {"size": 100 - row["size"], "colour": "red"} if i in held_out else row for i, row in enumerate(rows)]
    honest, spoilt = learn(problem).summary(), learn(problem_of(moved)).summary()
    assert honest.rules == spoilt.rules
    assert honest.test_accuracy > 0.8 > spoilt.test_accuracy


def test_a_split_is_seeded_and_stratified(problem_of):
    rows = invented(200) * 2 + [row | {"class": "plain"} for row in invented(20)]
    problem, splits = problem_of(rows), set()
    for seed in (1, 2, 3, 1):
        training, _, held_out = problem.for_run(settle(problem, {"seed": seed})).rows()
        assert sorted([*training, *held_out]) == list(range(len(rows)))
        classes = problem.examples().classes
        assert np.bincount(classes[held_out]) / np.bincount(classes) == pytest.approx([0.3] * 3, abs=0.012)
        splits.add(tuple(held_out))
    assert len(splits) == 3


def test_test_rows_that_occur_in_training_are_counted(problem_of):
    training = invented(50)
    problem = problem_of(training, training[:7] + [row | {"size": -1} for row in training[:5]])
    assert "testing on 12 of u.csv, of which 7 also occur in training" in problem.outline().reading


@pytest.mark.parametrize("seed", range(4))
def test_a_clean_table_of_repeated_rows_keeps_every_combination_in_training(problem_of, learn, seed):
    pairs = [(plan, billing) for plan in ("basic", "plus", "pro") for billing in ("monthly", "yearly")] * 20
    rows = [{"plan": p, "billing": b, "class": "churn" if (p, b) == pairs[0] else "stay"} for p, b in pairs]
    summary = learn(problem_of(rows), seed=seed, generations=5).summary()
    assert (summary.test_accuracy, summary.test_rows, summary.repeated_test_rows) == (1, 36, 36)
    assert summary.unseen_accuracy is None


def test_the_figures_beside_accuracy(problem_of, learn):
    training = invented(300, 0.1)
    test = training[:40] + [row | {"size": row["size"] + 0.03} for row in invented(200, 0.2, seed=1)]
    summary = learn(problem_of(training, test)).summary()
    right = np.array([first_match(summary.rules, row)[1] for row in test])
    kinds = np.array([row["class"] for row in test])
    commonest = max(set(kinds), key=[row["class"] for row in training].count)
    assert (summary.repeated_test_rows, summary.unseen_accuracy) == (40, pytest.approx(right[40:].mean()))
    assert (summary.baseline_class, summary.baseline_accuracy) == (
        commonest,
        pytest.approx(np.mean(kinds == commonest)),
    )
    assert summary.recall == pytest.approx({kind: right[kinds == kind].mean() for kind in set(kinds)})


@pytest.mark.parametrize("other_cause", [False, True])
def test_the_rarest_of_many_values_is_found(problem_of, learn, other_cause):
    """With another cause, the rare value accounts for under 1% of its class."""
    rng = random.Random(0)
    rows = [{"store": f"s{rng.randrange(300)}", "shift": rng.choice("abc")} for _ in range(6000)]
    rows += [{"store": "rare", "shift": "b"}] * 12
    faulty = [row["store"] == "rare" or (other_cause and row["shift"] == "a") for row in rows]
    rows = [row | {"class": "fault" if fault else "ok"} for row, fault in zip(rows, faulty, strict=True)]
    summary = learn(problem_of(rows)).summary()
    assert summary.test_accuracy == 1
    assert any("store = rare" in rule or "store != rare" in rule for rule in summary.rules)


def test_thresholds_fall_where_the_classes_change(problem_of, learn):
    rng = random.Random(0)
    points = [(rng.randrange(1000), rng.randrange(1000)) for _ in range(3000)]
    rows = [{"a": a / 1000, "b": b / 1000, "class": f"k{a // 200}{b // 250}"} for a, b in points]
    assert learn(problem_of(rows)).summary().test_accuracy >= 0.98


def test_a_rule_set_is_as_long_as_its_classes_need(problem_of, learn):
    rows = [{"code": f"c{i % 130}", "class": f"k{i % 130}"} for i in range(1300)]
    assert learn(problem_of(rows), population=1500, generations=3).summary().test_accuracy == 1


@pytest.mark.parametrize("treatment", ["shared", "lexicase"])
def test_a_rare_class_gets_its_rule_when_the_classes_are_balanced(problem_of, learn, treatment):
    rows = [{"load": i % 100, "class": "fault" if i % 100 >= 90 and i % 3 == 0 else "ok"} for i in range(3000)]
    plain, balanced = (learn(problem_of(rows), balanced=on, treatment=treatment).summary() for on in (False, True))
    assert (plain.recall, plain.baseline_accuracy) == ({"ok": 1, "fault": 0}, plain.test_accuracy)
    assert balanced.rules[0].startswith("IF load >= 90 THEN class = fault")
    assert balanced.recall["fault"] == 1
    assert balanced.best_error == pytest.approx(200 / 2900 / 2, abs=0.01)


def test_balancing_finds_no_rule_in_noise(problem_of, learn):
    rng = random.Random(1)
    rows = [row | {"class": "fault" if rng.random() < 0.03 else "ok"} for row in invented(800)]
    assert len(learn(problem_of(rows), balanced=True).summary().rules) == 1


AWKWARD = {
    "one class": [row | {"class": "only"} for row in invented(30)],
    "one row": invented(1),
    "a row of gaps": [*invented(30), {"colour": "?", "size": "?", "luck": "?", "class": "odd"}],
    "only conflicting duplicates": [{"size": 1, "class": kind} for kind in ["a", "b"] * 10],
    "a class a row": [{"size": i, "class": f"k{i}"} for i in range(40)],
    "extreme numbers": [{"size": size, "class": size > 0} for size in [-1e99, -1e-99, 0, 1e-99, 2e-99, 1e99] * 2],
}


@pytest.mark.parametrize("treatment", ["shared", "lexicase"])
@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_table_runs_to_the_end(problem_of, learn, name, treatment):
    summary = learn(problem_of(AWKWARD[name]), generations=5, treatment=treatment).summary()
    assert (summary.status, summary.generations) == ("finished", 5)
    assert summary.rules[-1].startswith(("ELSE", "ALWAYS"))


def test_many_classes_are_learnt_and_frames_stay_small(problem_of, learn):
    name = "a_long_näme_for_a_column_of_numbers"
    rows = [{name: i % 30, "other": i % 7, "extra": i % 11, "class": f"class_{i % 30}"} for i in range(900)]
    session = learn(problem_of(rows), population=500)
    assert session.summary().test_accuracy == 1
    assert max(len(raw) for raw, frame in zip(session.encoded, session, strict=True) if not frame.champion) <= 2048


@pytest.mark.skipif(not DATA.is_dir(), reason="the public tables are not here")
@pytest.mark.parametrize(
    ("file", "target", "goal"), [("monks-1.test", "1", 0.99), ("tic-tac-toe.data", "10", 0.98), ("car.data", "7", 0.93)]
)
def test_public_tables_reach_their_goals(learn, file, target, goal):
    problem = TableProblem.of_file(DATA / file, TableOptions(target))
    assert learn(problem, population=500, generations=100).summary().test_accuracy >= goal
