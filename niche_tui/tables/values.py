"""From a column's cells to its values. The table's own rows and any other file's go the same way."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from niche_tui.common.arrays import Floats
from niche_tui.common.errors import InputError
from niche_tui.common.spelling import option
from niche_tui.tables.cells import (
    category_key,
    decimal_mark,
    folded,
    is_number,
    listed,
    numbers_in,
    usual_unit,
    without_unit,
)
from niche_tui.tables.columns import Column
from niche_tui.tables.dates import Order, date_text, dates_in
from niche_tui.tables.options import as_option
from niche_tui.tables.sheets import Sheet

PLAIN = re.compile(r"[-+.0-9eE]*")
WHOLE = re.compile(r"0*(0|[1-9][0-9]*)(?:\.0)?")
UNSEEN = -1.0  # the value of a category that the table does not have


def read_values(column: Column, sheet: Sheet, cells: Sequence[str], notes: list[str]) -> tuple[Column, Floats]:
    """The values, and the column with whatever they have settled about how it is written."""
    if not (column.categories or column.dates or column.unit) and (plain := _plain_numbers(column, sheet, cells)):
        return plain
    present = sheet.present(cells)
    if column.categories:
        known = _places(column, present)
        if unseen := [f"'{cell}'" for cell, place in known.items() if place == UNSEEN]:
            notes.append(f"In {column.name}, the table never had {listed(unseen, 3)}")
    elif column.dates:
        column, known = _dates(column, sheet, cells, present, notes)
    else:
        column, known = _numbers(column, sheet, present, notes)
    if len(known) < len(present):
        slip = next(cell for cell in present if cell not in known)
        raise InputError(
            f"{sheet.place(cells.index(slip))}: {column.name} holds {'dates' if column.dates else 'numbers'}, but "
            f"'{slip}' is not one like the others. "
            f"Correct it, or name it with {option('missing')} if it means unknown. "
            f"Or give {option('ignore')} or {as_option(column.name, 'category')}."
        )
    return column, np.array([known.get(cell, np.nan) for cell in cells])


def missing_cells(sheet: Sheet, cells: Sequence[str]) -> set[str]:
    """With a missing number however it is written."""
    present = sheet.present(cells)
    gaps = set(cells) - present.keys()
    if any(map(is_number, sheet.missing)):
        _, numbers = _numbers(Column("", b"", unit=usual_unit(present)), sheet, present, [])
        gaps.update(cell for cell, number in numbers.items() if np.isnan(number))
    return gaps


def with_categories(column: Column, counts: Counter[str], notes: list[str], *, exact: bool = False) -> Column:
    """Adds those that it lacks, after its own. Unless `exact`, each goes by its commonest spelling."""
    key = str if exact else category_key
    own = set(column.categories)
    usual = _respelt_numbers(column, counts) | {key(category): category for category in column.categories}
    spelling = {cell: usual.setdefault(key(cell), cell) for cell, _ in counts.most_common() if cell not in own}
    if changed := [f"'{typed}' as '{category}'" for typed, category in spelling.items() if typed != category]:
        notes.append(f"In {column.name}, read {listed(changed, 2)}")
    added = sorted(set(spelling.values()) - own, key=lambda value: (folded(value), value))
    if alike := [f"'{a}' and '{b}'" for a, b in pairwise(added) if folded(a) == folded(b)]:
        notes.append(f"In {column.name}, {alike[0]} are different values")
    return replace(column, categories=[*column.categories, *added])


def _places(column: Column, present: Collection[str]) -> dict[str, float]:
    exact = {category: float(i) for i, category in enumerate(column.categories)}
    by_key = {category_key(category): place for category, place in exact.items()}
    exact |= {cell: exact[category] for cell, category in _respelt_numbers(column, present).items()}
    return {cell: exact.get(cell, by_key.get(category_key(cell), UNSEEN)) for cell in present}


def _respelt_numbers(column: Column, cells: Collection[str]) -> dict[str, str]:
    """The category of each cell that writes one as another program would: 02305 as 2305, or 1 as 1.0."""
    by_digits = {found[1]: category for category in column.categories if (found := WHOLE.fullmatch(category))}
    others = (WHOLE.fullmatch(cell) for cell in set(cells).difference(column.categories))
    return {found[0]: by_digits[found[1]] for found in others if found and found[1] in by_digits}


def _plain_numbers(column: Column, sheet: Sheet, cells: Sequence[str]) -> tuple[Column, Floats] | None:
    """All at once, which is several times as fast, if no cell leaves any doubt."""
    text = "".join(cells)
    if not PLAIN.fullmatch(text) or ("." in text and decimal_mark(cells) != "."):
        return None
    try:
        values = np.array([cell or "nan" for cell in cells], float)
    except ValueError:
        return None
    if np.isinf(values).any() or any(PLAIN.fullmatch(word.replace(",", ".")) for word in sheet.missing if word):
        return None
    return replace(column, decimal_mark="." if "." in text else column.decimal_mark), values


def _numbers(
    column: Column, sheet: Sheet, present: Collection[str], notes: list[str]
) -> tuple[Column, dict[str, float]]:
    """1,234 has two readings. The column's other numbers decide, or else the table's, or else the file's."""
    bare = without_unit(present, column.unit)
    proven = decimal_mark(bare.values())
    if not sheet.separator and any("." in number and "," not in number for number in bare.values()):
        proven = "."  # ARFF and .xlsx store a number with a point, wherever they were made
    mark = proven or column.decimal_mark or sheet.decimal_mark
    numbers = numbers_in(bare.values(), mark)
    if example := next((number for number in numbers if "," in number or "." in number), None):
        column = replace(column, decimal_mark=mark)
        if not proven and example != (reading := f"{numbers[example]:.3f}"):
            notes.append(f"In {column.name}, '{example}' is read as {reading.removesuffix('.000')}")
    gaps = set(numbers_in(sheet.missing, mark).values())  # --missing -999 also means -999.0
    values = {number: np.nan if value in gaps else value for number, value in numbers.items()}
    return column, {cell: values[number] for cell, number in bare.items() if number in values}


def _dates(
    column: Column, sheet: Sheet, cells: Sequence[str], present: Collection[str], notes: list[str]
) -> tuple[Column, dict[str, float]]:
    """01/02/2024 has two readings. The table's order holds, or else the one that the column's other dates prove."""
    known = dates_in(present, column.date_order)
    if column.date_order:
        return column, known
    rest = [cell for cell in present if cell not in known]
    by_day, by_month = dates_in(rest, "day"), dates_in(rest, "month")
    if len(by_day) == len(by_month):
        if doubtful := next((cell for cell in by_day if by_month.get(cell, by_day[cell]) != by_day[cell]), None):
            raise InputError(
                f"{sheet.place(cells.index(doubtful))}: '{doubtful}' in {column.name} may be "
                f"{date_text(by_day[doubtful])} or {date_text(by_month[doubtful])}, and the other dates do not show "
                f"which. Write them with the year first. "
                f"Or give {option('ignore')} or {as_option(column.name, 'category')}."
            )
        return column, known | by_day
    order: Order = "day" if len(by_day) > len(by_month) else "month"
    ordered = by_day if order == "day" else by_month
    example = next(iter(ordered))
    notes.append(f"In {column.name}, the {order} comes first: '{example}' is {date_text(ordered[example])}")
    return replace(column, date_order=order), known | ordered
