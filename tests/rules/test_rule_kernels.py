"""The compiled parts of the rule learner, against plain Python."""

import math
import operator

import numpy as np
import pytest

from niche_tui.arrays import pack, unpack
from niche_tui.compiled import seeded
from niche_tui.genomes.rules import kernels
from niche_tui.genomes.rules.conditions import Conditions
from niche_tui.genomes.rules.kernels import CLASS, FIRST, MOST_CONDITIONS, SIZE
from niche_tui.genomes.rules.sets import Prices, greedy_cover
from niche_tui.spec.tables.columns import Column, Table

ROWS = 150
RELATIONS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">": operator.gt}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    values = np.array([rng.integers(0, 4, ROWS), rng.integers(0, 5, ROWS), rng.normal(size=ROWS)])
    classes = (values[0] == 1) * 1.0 + (values[2] > 0.3)
    values[rng.random(values.shape) < 0.05] = np.nan
    columns = [Column.of("a", values[0], list("wxyz")), Column.of("b", values[1], []), Column.of("c", values[2], [])]
    return Table(columns, Column.of("class", classes, list("pqr")), ROWS)


@pytest.fixture(scope="module")
def known(table):
    return Conditions(table, np.arange(ROWS))


def conditions(rule):
    return rule[FIRST : FIRST + rule[SIZE]].tolist()


def matched(table, known, numbers):
    def holds(row, column, relation, value):
        return not math.isnan(cell := table.values[column, row]) and RELATIONS[relation](cell, value)

    return {row for row in range(ROWS) if all(holds(row, *known.all[number]) for number in numbers)}


def wrong(table, known, kind, numbers):
    return {row for row in matched(table, known, numbers) if table.classes[row] != kind}


def random_rules(known, count=60):
    rng = np.random.default_rng(1)
    rules = rng.integers(0, len(known.all), (count, FIRST + MOST_CONDITIONS))
    rules[:, CLASS], rules[:, SIZE] = rng.integers(0, 3, count), rng.integers(0, 4, count)
    return rules


def test_matching(table, known):
    rules, matches, counts = random_rules(known), np.empty((60, 3), np.uint64), np.empty((60, 2), np.int64)
    kernels.match_all(rules, known.truth, known.of_class, known.everyone, matches, counts)
    for rule, rows, count in zip(rules, unpack(matches, 192), counts.tolist(), strict=True):
        expected, strays = matched(table, known, conditions(rule)), wrong(table, known, rule[CLASS], conditions(rule))
        assert set(np.flatnonzero(rows)) == expected
        assert count == [len(expected - strays), len(strays)]


def test_trimming_leaves_only_conditions_that_keep_out_a_wrong_row(table, known):
    before, after = random_rules(known), random_rules(known)
    kernels.trim(after, np.arange(60), known.truth, known.of_class, known.everyone, np.empty(3, np.uint64))
    assert after[:, SIZE].sum() < before[:, SIZE].sum()
    for old, new in zip(before, after, strict=True):
        kept, strays = conditions(new), wrong(table, known, old[CLASS], conditions(old))
        assert wrong(table, known, new[CLASS], kept) == strays
        assert all(wrong(table, known, new[CLASS], kept[:i] + kept[i + 1 :]) > strays for i in range(len(kept)))


def test_a_seeded_rule_covers_its_example_precisely(table, known):
    rules, sets = random_rules(known), (known.truth, known.of_class, known.everyone, known.starts)
    for row in np.flatnonzero(~np.isnan(table.values).any(axis=0))[:20]:
        arguments = np.array([0]), np.array([row]), known.classes, 0.9, 200, *sets, seeded(row), np.empty(3, np.uint64)
        kernels.seed(rules, *arguments)
        rows = matched(table, known, conditions(rules[0]))
        assert row in rows
        assert len(wrong(table, known, table.classes[row], conditions(rules[0]))) <= 0.1 * len(rows)


def test_crossover_only_mixes_and_mutation_changes_one_condition(known):
    parents = random_rules(known, 2)
    parents[:, CLASS], parents[:, SIZE], parents[:, FIRST : FIRST + 2] = 0, 2, [[0, 9], [0, 20]]
    parents = parents.repeat(200, axis=0)
    crossed, mutated = parents.copy(), parents.copy()
    kernels.vary(parents, crossed, known.starts, 1.0, 0.0, seeded(0))
    kernels.vary(parents, mutated, known.starts, 0.0, 1.0, seeded(0))
    assert {tuple(sorted(conditions(child))) for child in crossed} == {(0,), (0, 9), (0, 20), (0, 9, 20)}
    assert set(mutated[:, SIZE]) == {1, 2, 3}
    for parent, child in zip(parents, mutated, strict=True):
        old, new = set(conditions(parent)), set(conditions(child))
        assert max(len(old - new), len(new - old)) <= 1
        assert new <= set(range(len(known.all)))


@pytest.mark.parametrize(("inputs", "specified"), [(1, 1), (6, 3), (16, 16)])
def test_ternary_variation_keeps_the_number_of_wildcards(inputs, specified):
    rules, rng, seen = np.zeros((50, FIRST + MOST_CONDITIONS), np.int64), seeded(0), set()
    for _ in range(20):
        kernels.vary_ternary(rules.copy(), rules, inputs, specified, 0.8, 0.3, rng)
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
    found = greedy_cover(pack(matches), kinds, sizes, of_class, pack(np.ones(100, bool)), 0, prices)
    assert len(found.members) > 1
    assert (found.members.tolist(), found.errors) == plain_cover(matches, kinds, sizes, classes, 0, prices)


def test_errors_are_priced_at_the_bits_that_name_them():
    assert Prices.in_bits(100, 3, 8).errors[7] == pytest.approx(math.log2(math.comb(100, 7) * 2**7))
