"""A user's table, read into typed columns with an account of every decision that was taken on the way."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from niche_tui.arrays import Floats
from niche_tui.errors import InputError
from niche_tui.spec.tables.cells import (
    decimal_mark,
    folded,
    is_missing,
    is_number,
    listed,
    number_text,
    numbers_in,
    spellings,
    without_unit,
)
from niche_tui.spec.tables.columns import MAX_CLASSES, Column, Table
from niche_tui.spec.tables.options import TableOptions
from niche_tui.spec.tables.sheets import Sheet, read_sheet
from niche_tui.text import counted

ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*|index|idx|row|no\.?|nr\.?|#|unnamed: 0)|.*[a-z]I[dD]")
MANY_NUMBERS = 6  # a column with as many different numbers is a measurement, not a set of codes


def read_table(path: Path, options: TableOptions) -> Table:
    """A test file is read as the table is, and decides nothing."""
    target, ignore, test, no_header = options.target, options.ignore, options.test, options.no_header
    sheet = read_sheet(path)
    if not no_header and sheet.starts_with_names([target, *ignore]):
        sheet.take_header()
    names, goal = sheet.names, sheet.target(target, "--target")
    asked = {sheet.column(name) for text in ignore for name in ([text] if text in names else text.split(","))}
    if goal in asked:
        raise InputError(f"The target, {names[goal]}, cannot also be ignored.")
    opening = f"{path.name}: {counted(len(sheet.rows), 'row')}, {counted(len(names), 'column')}, "
    opening += "a header" if sheet.header else "no header"
    opening += f", {counted(sheet.titles, 'line')} above the table skipped" if sheet.titles else ""

    notes = _drop_unlabelled(sheet, goal)
    cells = list(zip(*sheet.rows, strict=True))
    reasons = {
        i: "as asked" if i in asked else _uselessness(sheet, i, cells[i]) for i in range(len(names)) if i != goal
    }
    ignored = [f"{names[i]} ({reason})" for i, reason in reasons.items() if reason]
    # In an order of their own, so that moving a column in the file does not change the run.
    used = sorted((i for i, reason in reasons.items() if not reason), key=lambda i: _natural(names[i]))
    if not used:
        raise InputError(f"{path} has no column to predict {names[goal]} from. Ignored: {listed(ignored) or 'none'}.")

    reader = _ColumnReader(sheet, notes)
    if test:
        reader.add_test(test, [*used, goal])
    columns, classes = [reader.column(i, cells[i]) for i in used], reader.classes(goal, cells[goal])
    table = Table(columns, classes, len(sheet.rows), len(reader.test.rows) if reader.test else 0)

    sizes = Counter(table.classes[: table.rows].tolist()).most_common()
    facts = {
        f"Target {names[goal]}, {len(sizes)} class{'es' * (len(sizes) > 1)}": [
            f"{classes.categories[kind]} ({size:,})" for kind, size in sizes
        ],
        "Numbers": [column.name for column in columns if not column.categories],
        "Categories": [column.name for column in columns if column.categories],
        "Ignored": ignored or ["nothing"],
    }
    if gaps := int(np.isnan(table.values[:, : table.rows]).sum()):
        notes.append(counted(gaps, "missing value"))
    sentences = [opening, *(f"{title}: {listed(words)}" for title, words in facts.items() if words), *notes]
    table.account = ". ".join(sentences) + "."
    return table


def _natural(name: str) -> str:
    """Sorts column 2 before column 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded(name))


def _drop_unlabelled(sheet: Sheet, goal: int) -> list[str]:
    """Rows of units or totals go this way too, and so does a header repeated where two files were joined."""
    unlabelled = {i for i, row in enumerate(sheet.rows) if is_missing(row[goal]) or row == sheet.header}
    if len(unlabelled) == len(sheet.rows):
        raise InputError(f"No row of {sheet.path} has a value for {sheet.names[goal]}.")
    lines = [str(sheet.lines[i]) for i in sorted(unlabelled)]
    sheet.rows = [row for i, row in enumerate(sheet.rows) if i not in unlabelled]
    sheet.lines = [line for i, line in enumerate(sheet.lines) if i not in unlabelled]
    return [f"Left out of {sheet.path.name} for having no class: line {listed(lines, 3)}"] if lines else []


def _uselessness(sheet: Sheet, index: int, cells: Sequence[str]) -> str | None:
    """Why a column is ignored unasked. An id would let rules read the class off the order of the file."""
    counts = _present(cells)
    name = sheet.header[index] if sheet.header else ""
    if not counts:
        return "empty"
    if 2 * len(counts) > len(cells) and ID_NAME.fullmatch(name):
        return "an id"
    if counts.total() < 10 or len(counts) < 0.9 * counts.total():
        return None
    if not name and any(all(cell == str(n) for n, cell in enumerate(cells, start)) for start in (0, 1)):
        return "row numbers"
    sample = list(counts)[:1000]
    return None if 2 * sum(map(is_number, sample)) > len(sample) or without_unit(sample) else "text that hardly repeats"


class _ColumnReader:
    def __init__(self, sheet: Sheet, notes: list[str]) -> None:
        self._sheet, self._names, self._notes = sheet, sheet.names, notes
        self.test: Sheet | None = None
        self._in_test: dict[int, int] = {}

    def add_test(self, path: Path, wanted: list[int]) -> None:
        """Its columns are found by name if both files have a header, and otherwise by place."""
        test = self.test = read_sheet(path)
        names = [self._names[i] for i in wanted]
        if self._sheet.header and test.starts_with_names(names):
            test.take_header()
            self._in_test = {i: test.column(name) for i, name in zip(wanted, names, strict=True)}
        elif len(test.names) == len(self._names):
            self._in_test = {i: i for i in wanted}
        else:
            raise InputError(f"{path} has {len(test.names)} columns, but {self._sheet.path} has {len(self._names)}.")
        self._notes += _drop_unlabelled(test, self._in_test[wanted[-1]])

    def column(self, index: int, cells: Sequence[str]) -> Column:
        name, tested = self._names[index], self._tested(index)
        values = _present(cells)
        numbers = self._numbers(self._sheet, name, values)
        if len(numbers) < len(values) and (len(numbers) < MANY_NUMBERS or 2 * len(numbers) <= len(values)):
            if numbers:
                word = next(value for value in values if value not in numbers)
                self._notes.append(f"In {name}, '{word}' is no number, so its numbers are categories too")
            return self._categories(name, cells, tested)
        read = _as_numbers(self._sheet, name, cells, numbers)
        if self.test:
            numbers = self._numbers(self.test, name, _present(tested))
            read = np.append(read, _as_numbers(self.test, name, tested, numbers))
        return Column.of(name, read, [])

    def classes(self, index: int, cells: Sequence[str]) -> Column:
        name, tested = self._names[index], self._tested(index)
        same = {cell: number_text(value) for cell, value in numbers_in({*cells, *tested}, ".").items()}
        if same.keys() >= set(cells):  # 1 and 1.0 are one class, but codes such as 1.1 and 1.10 may not be
            ordered = sorted(same, key=lambda cell: (same[cell], cell))
            if merged := [f"'{a}' and '{b}'" for a, b in pairwise(ordered) if same[a] == same[b]]:
                self._notes.append(f"In {name}, equal numbers are one class: {listed(merged, 2)}")
            cells, tested = [same[cell] for cell in cells], [same.get(cell, cell) for cell in tested]
        if (count := max(len(set(cells)), len(set(tested)))) > MAX_CLASSES:
            raise InputError(
                f"The target, {name}, has {count:,} different values. Rules predict a class, one of at most "
                f"{MAX_CLASSES}: choose another column, or sort this one's values into bands."
            )
        return self._categories(name, cells, tested)

    def _tested(self, index: int) -> list[str]:
        return [row[self._in_test[index]] for row in self.test.rows] if self.test else []

    def _numbers(self, sheet: Sheet, name: str, values: Collection[str]) -> dict[str, float]:
        """1,234 has two readings. The column's other numbers decide, or the file's; the account says which it was."""
        if bare := without_unit(values):
            numbers = self._numbers(sheet, name, list(bare.values()))
            return {cell: numbers[number] for cell, number in bare.items() if number in numbers}
        marked = list(islice((value for value in values if "," in value or "." in value), 1000))
        proven = decimal_mark(marked)
        numbers = numbers_in(values, proven or sheet.decimal_mark)
        example = next((value for value in marked if value in numbers), None)
        if example and not proven and example != (reading := f"{numbers[example]:.3f}"):
            self._notes.append(f"In {name}, '{example}' is read as {reading.removesuffix('.000')}")
        return numbers

    def _categories(self, name: str, cells: Sequence[str], tested: Sequence[str]) -> Column:
        counts = _present(cells)
        spelling = spellings(counts, _present(tested))
        if changed := [f"'{typed}' as '{usual}'" for typed, usual in spelling.items() if typed != usual]:
            self._notes.append(f"In {name}, read {listed(changed, 2)}")
        categories = sorted(set(spelling.values()), key=lambda value: (folded(value), value))
        if alike := [f"'{a}' and '{b}'" for a, b in pairwise(categories) if folded(a) == folded(b)]:
            self._notes.append(f"In {name}, {alike[0]} are different values")
        place = {category: float(i) for i, category in enumerate(categories)}
        values = [place[spelling[cell]] if cell in spelling else np.nan for cell in chain(cells, tested)]
        return Column.of(name, np.array(values), categories)


def _present(cells: Sequence[str]) -> Counter[str]:
    """How often each value occurs, in order of appearance."""
    counts = Counter(cells)
    for gap in [cell for cell in counts if is_missing(cell)]:
        del counts[gap]
    return counts


def _as_numbers(sheet: Sheet, name: str, cells: Sequence[str], numbers: dict[str, float]) -> Floats:
    values = np.array([numbers.get(cell, np.nan) for cell in cells])
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if not is_missing(cells[row]):
            raise InputError(
                f"{sheet.place(row)}: {name} holds numbers, but '{cells[row]}' is not one like the others. "
                "Correct it, leave it empty if it is unknown, or --ignore the column."
            )
    return values
