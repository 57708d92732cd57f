"""A list of rules as data: applying it to rows, scoring it and printing it."""

from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np

from niche_tui.common.arrays import Bools, Floats, Ints
from niche_tui.common.errors import InputError
from niche_tui.common.records import Accuracy, Condition, Relation, Rule
from niche_tui.common.text import counted, percent
from niche_tui.tables.cells import number_text
from niche_tui.tables.columns import Column, Table
from niche_tui.tables.dates import DAY, EPOCH

# A missing value is NaN, of which all of these are false.
RELATIONS: dict[str, Callable[[Floats, float], Bools]] = {
    "=": np.equal,
    "!=": lambda values, value: (values < value) | (values > value),
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def condition_on(column: Column, relation: Relation, value: float) -> Condition:
    """From a value as the table holds it."""
    return Condition(column.name, relation, column.text(value) if column.categories or column.dates else float(value))


def holds(condition: Condition, column: Column, values: Floats) -> Bools:
    """(rows,) from that column's values."""
    if column.dates:
        value = (datetime.fromisoformat(str(condition.value)) - EPOCH) / DAY
    else:
        value = column.categories.index(str(condition.value)) if column.categories else float(condition.value)
    return RELATIONS[condition.relation](values, value)


def deciders(rules: Sequence[Rule], table: Table, values: Floats) -> Ints:
    """(rows,) the place of the first rule that matches each. `values` is (columns, rows). The last rule takes any."""
    places = {column.name: place for place, column in enumerate(table.columns)}
    deciding, left = np.full(values.shape[1], len(rules) - 1), np.arange(values.shape[1])
    for number, rule in enumerate(rules[:-1]):
        taken = left
        for condition in rule.conditions:
            place = places[condition.column]
            taken = taken[holds(condition, table.columns[place], values[place, taken])]
        deciding[taken] = number
        left = left[deciding[left] != number]
    return deciding


def predictions(rules: Sequence[Rule], table: Table, values: Floats) -> Ints:
    """(rows,) places among the target's categories."""
    try:
        outcomes = np.array([table.target.categories.index(rule.outcome) for rule in rules])
        return np.asarray(outcomes[deciders(rules, table, values)])
    except (KeyError, ValueError, TypeError):
        raise InputError("The rules name a column or a value that their table lacks. The file was edited.") from None


def accuracy_of(rules: Sequence[Rule], table: Table, training: Ints, held_out: Ints, repeated: Bools) -> Accuracy:
    """`rules` have their counts. `repeated` tells which of the held-out rows also occur in training."""
    rows = held_out if len(held_out) else training
    classes, names = table.classes[rows], table.target.categories
    right = predictions(rules, table, table.values[:, rows]) == classes
    sizes, found = np.bincount(classes, minlength=len(names)), np.bincount(classes, right, len(names))
    trained = np.bincount(table.classes[training], minlength=len(names))
    accuracy = Accuracy(
        training=sum(rule.right for rule in rules) / len(training),
        commonest=names[trained.argmax()],
        baseline=float(sizes[trained.argmax()] / len(rows)),
        recall={
            names[kind]: float(found[kind] / sizes[kind]) if sizes[kind] else None
            for kind in np.argsort(-trained, kind="stable")
            if trained[kind] or sizes[kind]
        },
    )
    if len(held_out):
        accuracy.test, accuracy.test_rows = float(right.mean()), len(held_out)
        accuracy.repeated_rows = int(repeated.sum())
        accuracy.unseen = None if repeated.all() else float(right[~repeated].mean())
    return accuracy


def condition_text(condition: Condition, gap: str = " ") -> str:
    value = condition.value
    return gap.join([condition.column, condition.relation, value if isinstance(value, str) else number_text(value)])


def rule_text(rule: Rule, target: str) -> str:
    conditions = " AND ".join(map(condition_text, rule.conditions))
    return f"IF {conditions or 'anything'} THEN {target} = {rule.outcome}"


def rule_lines(rules: Sequence[Rule], target: str) -> list[str]:
    """The last rule is the default."""
    *others, default = rules
    lines = [rule_text(rule, target) for rule in others]
    lines.append(f"{'ELSE' if others else 'ALWAYS'} {target} = {default.outcome}")
    return [f"{line}  ({record_text(rule)})" for line, rule in zip(lines, rules, strict=True)]


def record_text(rule: Rule) -> str:
    precision = f", precision {percent(rule.right / rule.covers)}" if rule.covers else ""
    return f"covers {counted(rule.covers, 'row')}{precision}"
