"""Another file's rows, read as a table's own were."""

from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.common.errors import InputError, unknown
from niche_tui.common.text import counted
from niche_tui.tables.cells import MISSING, category_key, is_number, split_unit
from niche_tui.tables.columns import Column, Table
from niche_tui.tables.dates import dates_in
from niche_tui.tables.formats import read_sheet
from niche_tui.tables.options import Source
from niche_tui.tables.sheets import Sheet, name_key
from niche_tui.tables.values import read_values


class NewRows(NamedTuple):
    names: list[str]  # as typed, like the rows; numbered if the file has no header
    rows: list[list[str]]
    values: Floats  # (the table's columns, rows): NaN if missing, and UNSEEN for a category that the table lacks
    notes: list[str]  # on how anything doubtful was settled


def read_new_rows(source: Source, table: Table) -> NewRows:
    """Every row of data, whether or not the file has the target's column."""
    sheet, places = matched_sheet(source, table, table.columns)
    notes = [f"{sheet.path.name}: {remark}" for remark in sheet.remarks]
    pairs = zip(table.columns, places, strict=True)
    values = np.array([read_values(column, sheet, sheet.cells(place), notes)[1] for column, place in pairs])
    return NewRows(
        sheet.header.typed if sheet.header else sheet.names, [row.typed for row in sheet.rows], values, notes
    )


def matched_sheet(source: Source, table: Table, wanted: list[Column]) -> tuple[Sheet, list[int]]:
    """The file, and where the wanted columns are in it: by name if both have a header, and otherwise by place."""
    names = [column.name for column in wanted]
    missing = MISSING if table.missing is None else table.missing
    sheet = read_sheet(source, missing, lone_name=names[0] if len(names) == 1 else "")
    path = sheet.path
    if table.header and not sheet.header and _starts_with_names(sheet, wanted):
        sheet.take_header()
    if table.header and sheet.header:
        return sheet, [_named(sheet, name) for name in names]
    unlabelled = [name for name in table.names if name != table.target.name]
    for layout in (table.names, unlabelled):
        if len(layout) == len(sheet.names) and set(layout) >= set(names):
            return sheet, [layout.index(name) for name in names]
    if not table.names:
        raise InputError(f"{path} needs a header that names the columns {', '.join(names)}.")
    raise InputError(f"{path} has {counted(len(sheet.names), 'column')}, but the table has {len(table.names)}.")


def _named(sheet: Sheet, name: str) -> int:
    if (place := sheet.named(name)) is None:
        raise unknown("column", name, sheet.names, str(sheet.path))
    return place


def _starts_with_names(sheet: Sheet, wanted: list[Column]) -> bool:
    """Whether the first row has the columns' names, or at least none of their values."""
    first = sheet.rows[0].cells
    names = {name_key(column.name) for column in wanted}
    if names <= set(map(name_key, first)):
        return True
    categories = {category_key(category) for column in wanted for category in column.categories}
    dates = dates_in(first, "day") | dates_in(first, "month")
    words = [
        cell
        for cell in first
        if not (is_number(split_unit(cell)[0]) or cell in dates or category_key(cell) in categories)
    ]
    return len(words) == len(first) or not names.isdisjoint(map(name_key, words))
