"""The compiled parts of the rule learner, against plain Python."""

import math
import operator
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from niche_tui.common.arrays import pack, unpack
from niche_tui.common.compiled import seeded
from niche_tui.problems.rules import kernels
from niche_tui.problems.rules.conditions import Conditions
from niche_tui.problems.rules.kernels import CLASS, FIRST, MOST_CONDITIONS, SIZE
from niche_tui.problems.rules.sets import Candidates, Prices, greedy_cover
from niche_tui.problems.rules.thresholds import threshold_between
from niche_tui.problems.rules.training import TrainingRows
from niche_tui.tables.columns import Column, Table
from niche_tui.tables.rule_lists import condition_text

ROWS = 400
RELATIONS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">": operator.gt, "<": operator.lt}
RELATIONS[">="] = operator.ge
SHOPS = [f"s{number}" for number in range(150)]


@pytest.fixture(scope="module")
def table():
    """`c` and `d` have too many conditions for all their rows to be stored."""
    rng = np.random.default_rng(0)
    shops = np.where(rng.random(ROWS) < 0.3, 7, rng.integers(0, len(SHOPS), ROWS))
    values = np.array([rng.integers(0, 4, ROWS), rng.integers(0, 5, ROWS), rng.normal(size=ROWS), shops])
    classes = (values[0] == 1) * 1.0 + (values[2] > 0.3)
    values[rng.random(values.shape) < 0.05] = np.nan
    columns = map(Column.of, "abcd", values, [list("wxyz"), [], [], SHOPS])
    return Table(list(columns), Column.of("class", classes, list("pqr")), ROWS)


@pytest.fixture(scope="module")
def known(table):
    return Conditions(table, TrainingRows(table, np.arange(ROWS), balanced=False))


def conditions(rule):
    return rule[FIRST : FIRST + rule[SIZE]].tolist()


def rows_where(table, conditions):
    def holds(row, condition):
        place = "abcd".index(condition.column)
        cell, names = table.values[place, row], table.columns[place].categories
        return not math.isnan(cell) and RELATIONS[condition.relation](
            names[int(cell)] if names else cell, condition.value
        )

    return {row for row in range(ROWS) if all(holds(row, condition) for condition in conditions)}


def matched(table, known, numbers):
    return rows_where(table, [known.condition(number) for number in numbers])


def wrong(table, known, kind, numbers):
    return {row for row in matched(table, known, numbers) if table.classes[row] != kind}


def random_rules(known, count=60):
    rng = np.random.default_rng(1)
    rules = rng.integers(0, len(known), (count, FIRST + MOST_CONDITIONS))
    rules[:, CLASS], rules[:, SIZE] = rng.integers(0, 3, count), rng.integers(0, 4, count)
    return rules


@pytest.mark.parametrize("balanced", [False, True])
def test_matching(table, balanced):
    training = TrainingRows(table, np.arange(ROWS), balanced)
    known = Conditions(table, training)
    singles = np.zeros((len(known), FIRST + MOST_CONDITIONS), np.int64)
    singles[:, SIZE], singles[:, FIRST] = 1, np.arange(len(known))
    rules = np.vstack([random_rules(known), singles])
    matches, weighed = np.empty((len(rules), len(training.everyone)), np.uint64), np.empty((len(rules), 2), np.int64)
    kernels.match_all(rules, known.index, matches, weighed)
    weights = 1 / np.bincount(table.classes)[table.classes] / 3 if balanced else np.full(ROWS, 1 / ROWS)
    for rule, rows, found in zip(rules, unpack(training.by_row(matches), 448), weighed, strict=True):
        expected = matched(table, known, conditions(rule))
        right = [row for row in expected if table.classes[row] == rule[CLASS]]
        assert set(np.flatnonzero(rows)) == expected
        shares = weights[right].sum(), weights[list(expected - set(right))].sum()
        assert found / training.total_weight == pytest.approx(shares)


def test_every_value_and_every_change_of_class_has_its_condition(table, known):
    offered = [known.condition(number) for number in range(len(known))]
    shops, numbers = table.values[3], table.values[2]
    assert {c.value for c in offered if (c.column, c.relation) == ("d", "=")} == {
        SHOPS[int(s)] for s in shops[shops >= 0]
    }
    ordered = np.argsort(numbers)[: np.isfinite(numbers).sum()]
    sizes = {len(rows_where(table, [c])) for c in offered if c.column == "c" and "<" in c.relation}
    assert sizes == set(np.flatnonzero(np.diff(table.classes[ordered])) + 1)


def test_generalising_adds_right_rows_only_and_leaves_no_idle_condition(table, known):
    before, after = random_rules(known), random_rules(known)
    kernels.generalise(after, np.arange(60), known.index, np.empty(7, np.uint64))
    assert after[:, SIZE].sum() < before[:, SIZE].sum()
    loosened = 0
    for old, new in zip(before, after, strict=True):
        kept, strays = conditions(new), wrong(table, known, old[CLASS], conditions(old))
        assert wrong(table, known, new[CLASS], kept) == strays
        assert matched(table, known, kept) >= matched(table, known, conditions(old))
        assert all(wrong(table, known, new[CLASS], kept[:i] + kept[i + 1 :]) > strays for i in range(len(kept)))
        loosened += not set(kept) <= set(conditions(old))
    assert loosened


def test_rounding_a_rules_thresholds_keeps_its_rows(table, known):
    for rule in random_rules(known):
        assert rows_where(table, known.of_rule(conditions(rule))) == matched(table, known, conditions(rule))


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (0.199, 0.2, "x < 0.2"),
        (0.2, 0.201, "x <= 0.2"),
        (2, 3, "x <= 2"),
        (97.7, 141, "x <= 120"),
        (-0.3, 0.4, "x <= 0"),
        (2e-76, 1.3e-75, "x <= 1e-75"),
        (date(2022, 2, 20), date(2022, 3, 4), "x < 2022-03-01"),
        (date(2022, 3, 9), date(2022, 3, 10), "x < 2022-03-10"),
    ],
)
def test_a_threshold_is_the_roundest_that_fits(low, high, text):
    dates = isinstance(low, date)
    ends = [float((end - date(1970, 1, 1)).days if dates else end) for end in (low, high)]
    assert condition_text(threshold_between(Column("x", b"", dates=dates), *ends, above=False)) == text


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True), st.booleans())
def test_a_threshold_parts_any_two_numbers(ends, above):
    found = threshold_between(Column("x", b""), *sorted(ends), above=above)
    assert [RELATIONS[found.relation](end, found.value) for end in sorted(ends)] == [not above, above]


def test_a_seeded_rule_covers_its_example_precisely(table, known):
    rules, first = random_rules(known), np.array([0])
    for row in np.flatnonzero(~np.isnan(table.values).any(axis=0))[:20]:
        example = np.array([row]), table.classes[[row]]
        kernels.seed(rules, first, *example, 0.9, 200, known.index, seeded(row), np.empty(7, np.uint64))
        rows = matched(table, known, conditions(rules[0]))
        assert row in rows
        assert len(wrong(table, known, table.classes[row], conditions(rules[0]))) <= 0.1 * len(rows)


def test_crossover_only_mixes_and_mutation_changes_one_condition(known):
    parents = random_rules(known, 2)
    parents[:, CLASS], parents[:, SIZE], parents[:, FIRST : FIRST + 2] = 0, 2, [[0, 9], [0, 20]]
    parents = parents.repeat(200, axis=0)
    crossed, mutated = parents.copy(), parents.copy()
    kernels.vary(parents, np.arange(400), np.full(400, -1), crossed, known.index, 1.0, 0.0, seeded(0))
    kernels.vary(parents, np.arange(400), np.full(400, -1), mutated, known.index, 0.0, 1.0, seeded(0))
    assert {tuple(sorted(conditions(child))) for child in crossed} == {(0,), (0, 9), (0, 20), (0, 9, 20)}
    assert set(mutated[:, SIZE]) == {1, 2, 3}
    for parent, child in zip(parents, mutated, strict=True):
        old, new = set(conditions(parent)), set(conditions(child))
        assert max(len(old - new), len(new - old)) <= 1
        assert new <= set(range(len(known)))


@pytest.mark.parametrize(("inputs", "specified"), [(1, 1), (6, 3), (16, 16)])
def test_ternary_variation_keeps_the_number_of_wildcards(inputs, specified):
    rules, rng, seen = np.zeros((50, FIRST + MOST_CONDITIONS), np.int64), seeded(0), set()
    for _ in range(20):
        kernels.vary_ternary(rules.copy(), np.arange(50), np.full(50, -1), rules, inputs, specified, 0.8, 0.3, rng)
        assert all(len({c // 2 for c in conditions(rule)}) == rule[SIZE] == specified for rule in rules)
        seen |= {c for rule in rules for c in conditions(rule)}
    assert seen == set(range(2 * inputs))


def plain_cover(matches, kinds, sizes, classes, default, prices):
    def errors(members):
        said = [next((kinds[m] for m in members if matches[m, row]), default) for row in range(len(classes))]
        return int((said != classes).sum())

    def cost(members):
        return prices.of(errors(members), sum(sizes[members]))

    def merit(rule):
        taken = classes[matches[rule] & ~matches[members].any(axis=0)]
        return (taken == kinds[rule]).sum() - 2 * (taken != kinds[rule]).sum()

    members = []
    while helpful := [rule for rule in range(len(kinds)) if errors([*members, rule]) < errors(members)]:
        members.append(max(helpful, key=merit))
    members = min((members[:length] for length in range(len(members) + 1)), key=cost)
    for rule in members[::-1]:
        members = min([m for m in members if m != rule], members, key=cost)
    return members, errors(members)


@pytest.mark.parametrize("seed", range(6))
def test_the_greedy_cover(seed):
    rng = np.random.default_rng(seed)
    classes, kinds, sizes = rng.integers(0, 3, 100), rng.integers(0, 3, 25), rng.integers(1, 4, 25)
    matches = rng.random((25, 100)) < np.where(kinds[:, None] == classes, 0.35, 0.03)
    prices, of_class = Prices.in_bits(100, 3, 8), pack(np.arange(3)[:, None] == classes)
    found = greedy_cover(
        Candidates(pack(matches), kinds, sizes, of_class, pack(np.ones(100, bool)), np.ones(2, int)), 0, prices
    )
    assert len(found.members) > 1
    assert (found.members.tolist(), found.errors) == plain_cover(matches, kinds, sizes, classes, 0, prices)


def test_errors_are_priced_at_the_bits_that_name_them():
    assert Prices.in_bits(100, 3, 8).errors[7] == pytest.approx(math.log2(math.comb(100, 7) * 2**7))
