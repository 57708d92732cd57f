"""A user's table, read into typed columns with an account of every decision that was taken on the way."""

import gc
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from niche_tui.common.errors import InputError, unknown
from niche_tui.common.spelling import option
from niche_tui.common.text import counted
from niche_tui.tables.cells import (
    MISSING,
    folded,
    is_number,
    is_padded,
    listed,
    number_text,
    numbers_in,
    split_unit,
    usual_unit,
)
from niche_tui.tables.columns import MAX_CLASSES, Column, Table
from niche_tui.tables.formats import read_sheet
from niche_tui.tables.kinds import Guess, guess, guess_target
from niche_tui.tables.new_rows import matched_sheet
from niche_tui.tables.options import KINDS, Source, TableOptions, as_option
from niche_tui.tables.sheets import KINDS_READ, Row, Sheet
from niche_tui.tables.values import missing_cells, read_values, with_categories

TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")


@contextmanager
def _without_collections() -> Iterator[None]:
    """A long table is a great many lists and no cycles, and searching them for some takes a third of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collections()
def read_table(source: Source, options: TableOptions, target_kind: str = "") -> Table:
    """A test file is read as the table is, and decides nothing.

    `target_kind` is "number" or "category" if the caller can use only that. Otherwise the options or the values decide.
    """
    sheet = read_sheet(source, options.missing)
    path = sheet.path
    if len(sheet.names) == 1:
        raise InputError(f"Cannot find more than one column in {path}. {KINDS_READ}")
    if not (sheet.header or options.no_header) and sheet.starts_with_names(
        [options.target, *options.ignore, *options.kinds]
    ):
        sheet.take_header()
    names, goal = sheet.names, sheet.target(options.target, option("target"))
    kinds, unwanted = _asked_kinds(sheet, options, goal, target_kind), _unwanted(sheet, options, goal)
    size = [counted(len(sheet.rows), "row"), counted(len(names), "column")]
    opening = ", ".join([*size, "a header" if sheet.header else "no header", *sheet.remarks])

    notes = _drop_unlabelled(sheet, goal) + _drop_totals(sheet, goal)
    columns: list[Column] = []
    ignored: dict[str, Guess] = {}
    gaps: set[str] = set()
    for index, cells in enumerate(zip(*(row.cells for row in sheet.rows), strict=True)):
        if index == goal:
            continue
        counts = sheet.present(cells)
        if index in unwanted or not counts:
            found = Guess("", "as asked" if index in unwanted else "empty")
        else:
            found = Guess(kinds[index]) if index in kinds else guess(sheet, index, counts)
        if found.ignored:
            ignored[names[index]] = found
        else:
            columns.append(_column(sheet, index, found, cells, counts, notes))
            if counts.total() < len(cells):
                gaps.update(set(cells) - counts.keys())
    reasons = [f"{name} ({found.ignored})" for name, found in ignored.items()]
    advice = [as_option(name, found.kind) for name, found in ignored.items() if found.kind]
    advice = [f"To use what was ignored unasked, give {listed(advice, 2)}"] if advice else []
    if not columns:
        fault = f"{path} has no column to predict {names[goal]} from. Ignored: {listed(reasons)}"
        raise InputError(". ".join([fault, *advice]) + ".")
    # In an order of their own, so that moving a column in the file does not change the run.
    columns.sort(key=lambda column: _natural(column.name))

    as_typed = goal in kinds or sheet.is_nominal(goal)
    target = _target(sheet, goal, kinds.get(goal, target_kind), as_typed, notes)
    missing = None if sheet.missing is MISSING else list(sheet.missing)
    table = Table(columns, target, len(sheet.rows), names=names, header=bool(sheet.header), missing=missing)
    notes += _missing_values(table, gaps)
    facts = [f"{path.name}: {opening}", *_contents(table), f"Ignored: {listed(reasons) or 'nothing'}", *advice]
    if options.test is not None:
        table = _with_test(table, options.test, as_typed, notes)
    return replace(table, account=". ".join(dict.fromkeys([*facts, *notes])) + ".")


def _asked_kinds(sheet: Sheet, options: TableOptions, goal: int, target_kind: str) -> dict[int, str]:
    kinds: dict[int, str] = {}
    for name, text in options.kinds.items():
        index, kind = sheet.column(name), text.lower()
        if kind not in KINDS:
            raise unknown("kind of column", text, KINDS)
        if kinds.setdefault(index, kind) != kind:
            raise InputError(f"{sheet.names[index]} cannot be both a {kinds[index]} and a {kind}.")
    allowed = [target_kind] if target_kind else ["number", "category"]
    if goal in kinds and kinds[goal] not in allowed:
        raise InputError(
            f"Rules predict a category and formulas a number, so here the target, {sheet.names[goal]}, "
            f"cannot be a {kinds[goal]}."
        )
    return kinds


def _unwanted(sheet: Sheet, options: TableOptions, goal: int) -> set[int]:
    lists = ([text] if text in sheet.names else text.split(",") for text in options.ignore)
    unwanted = {sheet.column(name) for names in lists for name in names}
    if goal in unwanted:
        raise InputError(f"The target, {sheet.names[goal]}, cannot also be ignored.")
    return unwanted


def _drop_unlabelled(sheet: Sheet, goal: int) -> list[str]:
    """Rows of units go this way too."""
    gaps = missing_cells(sheet, sheet.cells(goal))
    dropped, advice = [row for row in sheet.rows if row.cells[goal] in gaps], _missing_advice(gaps)
    if len(dropped) == len(sheet.rows):
        raise InputError(f"No row of {sheet.path} has a value for {sheet.names[goal]}{advice}.")
    return [note + advice for note in _leave_out(sheet, dropped, "for having no target")]


def _drop_totals(sheet: Sheet, goal: int, known: Sequence[Column] = ()) -> list[str]:
    """Among the last five rows, those with a label, such as Total, and a number for a target, that no other row has.

    Categories that the file declares, or that the `known` columns have, are no such labels.
    """
    totals, labels = [], set(TOTALS) - {folded(category) for column in known for category in column.categories}
    for row in sheet.rows[1:][-5:]:
        column, label = next((column, cell) for column, cell in enumerate(row.cells) if cell)
        is_total = folded(label).removesuffix(":") in labels and is_number(split_unit(row.cells[goal])[0])
        if not is_total or sheet.is_nominal(column):
            continue
        if list(map(folded, sheet.cells(column))).count(folded(label)) == 1:
            totals.append(row)
    if totals:
        targets = {row.cells[goal] for row in sheet.rows if row not in totals}
        totals = [row for row in totals if row.cells[goal] not in targets]
    return _leave_out(sheet, totals, "as totals")


def _leave_out(sheet: Sheet, rows: list[Row], reason: str) -> list[str]:
    if not rows:
        return []
    lines = {row.line for row in rows}
    sheet.rows = [row for row in sheet.rows if row.line not in lines]
    return [f"Left out of {sheet.path.name} {reason}: line {listed([str(row.line) for row in rows], 3)}"]


def _column(
    sheet: Sheet, index: int, found: Guess, cells: Sequence[str], counts: Counter[str], notes: list[str]
) -> Column:
    column = Column(sheet.names[index], b"", dates=found.kind == "date")
    if found.note:
        notes.append(f"In {column.name}, {found.note}")
    if found.kind == "category":
        column = with_categories(column, counts, notes, exact=sheet.is_nominal(index))
    elif found.kind == "number":
        column = replace(column, unit=usual_unit(counts))
    column, values = read_values(column, sheet, cells, notes)
    return column.holding(values)


def _target(sheet: Sheet, index: int, kind: str, as_typed: bool, notes: list[str]) -> Column:
    cells = sheet.cells(index)
    counts = sheet.present(cells)
    if not kind:
        kind, _, note = guess_target(sheet, index, counts)
        notes[:0] = [note] if note else []
    if kind == "category":
        return _with_classes(Column(sheet.names[index], b""), sheet, index, as_typed, notes)
    return _column(sheet, index, Guess(kind), cells, counts, notes)


def _with_classes(target: Column, sheet: Sheet, index: int, as_typed: bool, notes: list[str], rows: int = 0) -> Column:
    """The target's first `rows`, followed by the sheet's classes. Unless `as_typed`, 1 and 1.0 are one class."""
    cells = sheet.cells(index)
    labels = {*cells, *target.categories}
    same = {cell: number_text(value) for cell, value in numbers_in(labels, ".").items() if not is_padded(cell)}
    if not as_typed and same.keys() >= set(target.categories or cells):
        ordered = sorted(same, key=lambda cell: (same[cell], cell))
        if merged := [f"'{a}' and '{b}'" for a, b in pairwise(ordered) if same[a] == same[b]]:
            advice = f"{as_option(target.name, 'category')} keeps them apart"
            notes.append(f"In {target.name}, equal numbers are one class: {listed(merged, 2)} ({advice})")
        cells = [same.get(cell, cell) for cell in cells]
    if (count := len(set(cells))) > MAX_CLASSES:
        raise InputError(
            f"The target, {target.name}, has {count:,} different values. Rules predict a class, one of at most "
            f"{MAX_CLASSES}: choose another column, sort this one's values into bands, or fit a formula to numbers."
        )
    target = with_categories(target, Counter(cells), notes, exact=sheet.is_nominal(index))
    return _extended(target, rows, sheet, cells, notes)


def _extended(column: Column, rows: int, sheet: Sheet, cells: Sequence[str], notes: list[str]) -> Column:
    """The column's `rows`, followed by these cells."""
    return column.holding(np.append(column.values(rows), read_values(column, sheet, cells, notes)[1]))


def _with_test(table: Table, source: Source, as_typed: bool, notes: list[str]) -> Table:
    """Categories that only the test file has are added, so that its rows can be shown as they were typed."""
    sheet, (*places, goal) = matched_sheet(source, table, [*table.columns, table.target])
    notes += _drop_unlabelled(sheet, goal) + _drop_totals(sheet, goal, table.columns)
    columns = []
    for column, place in zip(table.columns, places, strict=True):
        cells = sheet.cells(place)
        if column.categories:
            column = with_categories(column, sheet.present(cells), notes)
        columns.append(_extended(column, table.rows, sheet, cells, notes))
    if table.target.categories:
        target = _with_classes(table.target, sheet, goal, as_typed, notes, table.rows)
    else:
        target = _extended(table.target, table.rows, sheet, sheet.cells(goal), notes)
    return replace(table, columns=columns, target=target, test_rows=len(sheet.rows))


def _target_account(table: Table) -> str:
    target = table.target
    if not target.categories:
        least, most = (target.text(float(f"{end:.8g}")) for end in (table.numbers.min(), table.numbers.max()))
        return f"Target {target.name}, from {least} to {most}"
    sizes = Counter(table.classes.tolist()).most_common()
    classes = listed([f"{target.categories[kind]} ({size:,})" for kind, size in sizes])
    return f"Target {target.name}, {len(sizes)} class{'es' if len(sizes) > 1 else ''}: {classes}"


def _contents(table: Table) -> list[str]:
    facts = {
        "Numbers": [column.name for column in table.columns if not (column.categories or column.dates)],
        "Dates": [column.name for column in table.columns if column.dates],
        "Categories": [column.name for column in table.columns if column.categories],
    }
    return [_target_account(table), *(f"{title}: {listed(words)}" for title, words in facts.items() if words)]


def _missing_values(table: Table, words: set[str]) -> list[str]:
    count = int(np.isnan(table.values).sum())
    return [counted(count, "missing value") + _missing_advice(words)] if count else []


def _missing_advice(words: set[str]) -> str:
    """Words such as NA can also be real values."""
    doubtful = [f"'{word}'" for word in sorted(words) if word.isalpha()]
    return f" ({option('missing')} decides whether {listed(doubtful, 3)} means missing)" if doubtful else ""


def _natural(name: str) -> str:
    """Sorts column 2 before column 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded(name))
