"""Every condition that a rule may have, and the rows on which each is true."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Bools, Floats, Ints, Words
from niche_tui.common.records import Condition
from niche_tui.problems.rules.kernels import FAMILY, Index
from niche_tui.problems.rules.thresholds import threshold_between
from niche_tui.problems.rules.training import TrainingRows
from niche_tui.tables.columns import Column, Table
from niche_tui.tables.rule_lists import condition_on, holds

MOST_STORED = 64  # pairs of a family whose rows are kept ready; the others' are made from them when needed
FEW_NUMBERS = 8  # so few may well be codes, and are also tested for equality


class Family(NamedTuple):
    """The conditions of one sort on one column, in pairs of opposites. None is true of a missing value.

    A pair is `<=` and `>` at one threshold, or `=` and `!=` with one value.
    """

    column: int
    distinct: Floats  # the column's values, in order
    places: Ints  # (pairs,) in `distinct`: of each pair's value, or of the last value below its threshold
    ordered: bool  # whether the pairs are thresholds


class Conditions:
    """Made from the training rows and no others. Pair `p` holds conditions `2p` and `2p + 1`."""

    def __init__(self, table: Table, rows: TrainingRows) -> None:
        self._columns, self._rows = table.columns, rows
        self._families = [
            family
            for number, column in enumerate(table.columns)
            for family in _families(number, column, rows.values[number], rows.classes)
        ]
        starts = np.cumsum([0, *(len(family.places) for family in self._families)])
        pairs = np.empty((starts[-1], 4), np.int32)
        homes = np.full((len(self._families), len(rows.weights) * 64), -1, np.int32)
        order = np.empty((len(self._families), len(rows)), np.int32)
        truth: list[Words] = []
        for number, family in enumerate(self._families):
            home = _homes(family, rows.values[family.column])
            homes[number, rows.slots] = home
            order[number] = rows.slots[np.argsort(home, kind="stable")]
            pairs[starts[number] : starts[number + 1]] = self._recipes(number, home, truth)
        truth.append(np.zeros_like(rows.everyone))
        ordered = np.array([family.ordered for family in self._families], bool)
        sets = np.array(truth), rows.of_class, rows.everyone, rows.weights
        self.index = Index(*sets, pairs, order, homes, starts, ordered)

    def __len__(self) -> int:
        return 2 * len(self.index.pairs)

    def _recipes(self, number: int, home: Ints, truth: list[Words]) -> Ints:
        """One family's rows of `Index.pairs`. The sets that they start from are added to `truth`."""
        family, known = self._families[number], home >= 0
        count, missing = len(family.places), np.count_nonzero(~known)
        sizes = np.bincount(home[known], minlength=count)[:count]
        stops = missing + sizes.cumsum()
        few_rows = len(home) // MOST_STORED + 1
        if count <= MOST_STORED:
            stored = source = np.arange(count)
            starts = stops
        elif family.ordered:  # a threshold is a stored one, with the few rows between them changing sides
            _, stored, source = np.unique(stops // few_rows, return_index=True, return_inverse=True)
            starts = stops[stored[source]]
        else:  # a rare value is a value that no row has, with its few rows changing sides
            common = sizes >= few_rows
            stored, source = np.append(count + 1, np.flatnonzero(common)), np.where(common, common.cumsum(), 0)
            starts = np.where(common, stops, stops - sizes)
        first = len(truth)
        for pair in stored:
            inside = known & (home <= pair) if family.ordered else home == pair
            truth += [self._rows.packed(inside), self._rows.packed(known & ~inside)]
        return np.column_stack([np.full(count, number), first + 2 * source, starts, stops])

    def of_rule(self, numbers: list[int], reaching: Bools | bool = True) -> list[Condition]:
        """Each threshold is moved to the roundest value at which the rule takes in no other training row, and still
        matches the same of those `reaching` it."""
        conditions = [self.condition(number) for number in numbers]
        families = [self._families[self.index.pairs[number // 2, FAMILY]] for number in numbers]
        if not any(family.ordered for family in families):
            return conditions
        columns = [(self._columns[family.column], self._rows.values[family.column]) for family in families]
        true = np.array([holds(condition, *column) for condition, column in zip(conditions, columns, strict=True)])
        for place, (column, values) in enumerate(columns):
            others = np.delete(true, place, axis=0).all(axis=0) & ~np.isnan(values)
            inside, outside = values[others & true[place] & reaching], values[others & ~true[place]]
            if families[place].ordered and len(inside) and len(outside):
                above = numbers[place] % 2 == 1
                lower, upper = (outside, inside) if above else (inside, outside)
                conditions[place] = threshold_between(column, float(lower.max()), float(upper.min()), above=above)
                true[place] = holds(conditions[place], column, values)
        return conditions

    def condition(self, number: int) -> Condition:
        pair, opposite = divmod(number, 2)
        own = self.index.pairs[pair, FAMILY]
        family = self._families[own]
        column, place = self._columns[family.column], family.places[pair - self.index.starts[own]]
        if family.ordered:
            return threshold_between(column, *family.distinct[place : place + 2].tolist(), above=bool(opposite))
        if len(family.distinct) == 2:
            return condition_on(column, "=", family.distinct[opposite])
        return condition_on(column, "!=" if opposite else "=", family.distinct[place])


def _families(number: int, column: Column, values: Floats, classes: Ints) -> Iterator[Family]:
    known = ~np.isnan(values)
    distinct, place = np.unique(values[known], return_inverse=True)
    if not len(distinct) or (len(distinct) == 1 and known.all()):
        return
    if len(distinct) == 1 or (len(distinct) == 2 and not column.dates):
        yield Family(number, distinct, np.arange(1), ordered=False)
        return
    if column.categories:
        yield Family(number, distinct, np.arange(len(distinct)), ordered=False)
        return
    # A threshold is of use only where the class changes from one value to the next.
    low, high = np.full(len(distinct), classes.max()), np.zeros(len(distinct), np.int64)
    np.minimum.at(low, place, classes[known])
    np.maximum.at(high, place, classes[known])
    gaps = np.flatnonzero(np.minimum(low[:-1], low[1:]) != np.maximum(high[:-1], high[1:]))
    if len(gaps):
        yield Family(number, distinct, gaps, ordered=True)
    elif not known.all():  # all that the column tells is whether it has a value
        yield Family(number, np.append(distinct, distinct[-1]), np.array([len(distinct) - 1]), ordered=True)
    if len(distinct) <= FEW_NUMBERS and not column.dates:
        yield Family(number, distinct, np.arange(len(distinct)), ordered=False)


def _homes(family: Family, values: Floats) -> Ints:
    """(rows,) the pair with the row's own value, or the first threshold above it; -1 if the value is missing."""
    return np.where(np.isnan(values), -1, np.searchsorted(family.distinct[family.places], values))
