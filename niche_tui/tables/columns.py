"""A table's columns as a session stores them."""

import zlib
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.errors import InputError
from niche_tui.tables.cells import Mark, number_text
from niche_tui.tables.dates import FIRST_DAY, LAST_DAY, Order, date_text
from niche_tui.tables.sheets import MAX_CELLS, MAX_COLUMNS, MAX_ROWS

MAX_CLASSES = 500


class Column(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    cells: bytes  # little-endian doubles, deflated: a number, a place in `categories`, or NaN if missing
    categories: list[str] = []  # none in a column of numbers
    dates: bool = False  # the numbers are days since 1970-01-01, and a time of day is the fraction
    # How the file wrote its values, so that other files can be read in the same way.
    decimal_mark: Mark = ""  # none if no number had a point or a comma
    unit: str = ""
    date_order: Order = ""

    @classmethod
    def of(cls, name: str, values: Floats, categories: list[str], dates: bool = False) -> "Column":
        return cls(name, b"", categories, dates).holding(values)

    def holding(self, values: Floats) -> "Column":
        return structs.replace(self, cells=zlib.compress(values.astype("<f8").tobytes(), 1))

    def values(self, rows: int) -> Floats:
        try:
            values = np.frombuffer(zlib.decompressobj().decompress(self.cells, 8 * rows + 8), "<f8")
        except (zlib.error, ValueError):
            values = np.empty(0)
        known = values[~np.isnan(values)]
        valid = np.isin(known, np.arange(len(self.categories))) if self.categories else np.isfinite(known)
        if self.dates:
            valid &= (known >= FIRST_DAY) & (known <= LAST_DAY)
        if len(values) != rows or not valid.all():
            raise InputError(f"The stored column '{self.name}' is damaged.")
        return values

    def text(self, value: float) -> str:
        if np.isnan(value):
            return "?"
        if self.dates:
            return date_text(float(value))
        return self.categories[int(value)] if self.categories else number_text(float(value))


class Table(Struct, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    columns: Annotated[list[Column], Meta(min_length=1, max_length=MAX_COLUMNS)]
    target: Column
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS + 1)]
    test_rows: Annotated[int, Meta(ge=0, le=MAX_ROWS + 1)] = 0  # those of a test file, which follow the others
    account: str = ""  # what was read, in words
    # How the file was laid out, so that other files can be read in the same way.
    names: list[str] = []  # of all its columns, used or not, in the file's order
    header: bool = True
    missing: list[str] | None = None  # the words for a missing value, if they were not the usual ones

    @cached_property
    def values(self) -> Floats:
        """(columns, rows)"""
        if len(self.columns) * (rows := self.rows + self.test_rows) > 2 * MAX_CELLS:
            raise InputError(f"The stored table has more than {2 * MAX_CELLS:,} cells.")
        return np.array([column.values(rows) for column in self.columns])

    @cached_property
    def classes(self) -> Ints:
        """(rows,)"""
        values = self.target.values(self.rows + self.test_rows)
        if not 1 <= len(self.target.categories) <= 2 * MAX_CLASSES or np.isnan(values).any():
            raise InputError(f"The stored column '{self.target.name}' does not give every row a class.")
        return values.astype(np.int64)

    @cached_property
    def numbers(self) -> Floats:
        """(rows,) the target, where it is a number and not a class."""
        values = self.target.values(self.rows + self.test_rows)
        if self.target.categories or np.isnan(values).any():
            raise InputError(f"The stored column '{self.target.name}' does not give every row a number.")
        return values

    def row_text(self, row: int) -> str:
        cells = zip(self.columns, self.values[:, row], strict=True)
        return " ".join(f"{column.name}={column.text(value)}" for column, value in cells)

    @cached_property
    def twins(self) -> Ints:
        """(rows,) for each row, the first that no rule could tell from it."""
        first: dict[bytes, int] = {}
        return np.array([first.setdefault(row.tobytes(), i) for i, row in enumerate(self.values.T + 0.0)])
