"""The conditions that rules are made of, and the rows on which each is true."""

from collections.abc import Callable, Iterator
from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

import numpy as np

from niche_tui.arrays import Bools, Floats, Ints, Words, pack
from niche_tui.spec.tables.columns import Table

MOST_VALUES = 64  # of one column that conditions may mention
FEW_NUMBERS = 8  # so few may well be codes, and are also tested for equality
# A missing value is NaN, of which all four are false.
RELATIONS: dict[str, Callable[[Floats, float], Bools]] = {
    "=": np.equal,
    "!=": lambda values, value: (values < value) | (values > value),
    "<=": np.less_equal,
    ">": np.greater,
}


class Condition(NamedTuple):
    column: int
    relation: str
    value: float

    def holds(self, values: Floats) -> Bools:
        """`values` is (columns, rows)."""
        return RELATIONS[self.relation](values[self.column], self.value)


class Conditions:
    """Made from the given rows and no others. Sets of rows are packed in the order given."""

    def __init__(self, table: Table, rows: Ints) -> None:
        values, self.classes = np.ascontiguousarray(table.values[:, rows]), table.classes[rows]
        self._table = table
        self.all = [
            Condition(index, relation, value)
            for index, column in enumerate(table.columns)
            for relation, value in _tests(values[index], self.classes, bool(column.categories))
        ]
        self.everyone = pack(np.ones(len(rows), bool))
        self.truth: Words = np.empty((len(self.all), len(self.everyone)), np.uint64)
        for truth, condition in zip(self.truth, self.all, strict=True):
            truth[:] = pack(condition.holds(values))
        self.of_class = np.array([pack(self.classes == kind) for kind in range(len(table.target.categories))])
        # A column's conditions are those from its start to the next; columns that have none are left out.
        columns = [condition.column for condition in self.all]
        self.starts: Ints = np.append(np.unique(columns, return_index=True)[1], len(columns))

    def text(self, number: int, gap: str = " ") -> str:
        index, relation, value = self.all[number]
        column = self._table.columns[index]
        return gap.join([column.name, relation, column.text(value)])


def _tests(values: Floats, classes: Ints, categorical: bool) -> Iterator[tuple[str, float]]:
    known = ~np.isnan(values)
    distinct, place, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if categorical or len(distinct) <= 2:
        common = distinct[np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES])]
        groups = {"=": common, "!=": common if len(distinct) > 2 else common[:0]}
    else:
        # A threshold is of use only where the class changes from one value to the next.
        low, high = np.full(len(distinct), classes.max()), np.zeros(len(distinct), np.int64)
        np.minimum.at(low, place, classes[known])
        np.maximum.at(high, place, classes[known])
        gaps = np.flatnonzero(np.minimum(low[:-1], low[1:]) != np.maximum(high[:-1], high[1:]))
        if len(gaps) > MOST_VALUES:
            gaps = gaps[np.arange(MOST_VALUES) * (len(gaps) - 1) // (MOST_VALUES - 1)]
        cuts = np.array([_round_between(*distinct[gap : gap + 2].tolist()) for gap in gaps])
        groups = {"=": distinct[1:-1] if len(distinct) <= FEW_NUMBERS else cuts[:0], ">": cuts, "<=": cuts}
    for relation, chosen in groups.items():
        yield from ((relation, value) for value in chosen.tolist())


def _round_between(low: float, high: float) -> float:
    """The roundest number in the lower half of the gap, which is easy to read and leaves new rows a margin."""
    middle = Decimal(repr(low / 2 + high / 2))
    for exponent in range(middle.adjusted(), middle.adjusted() - 17, -1):
        if low <= (cut := float(middle.quantize(Decimal(1).scaleb(exponent), ROUND_FLOOR))) < high:
            return cut
    return low
