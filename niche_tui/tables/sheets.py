"""A file as rows of cells, with its header found and its columns named."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

from niche_tui.common.errors import InputError, unknown
from niche_tui.common.spelling import option
from niche_tui.common.text import counted
from niche_tui.tables.cells import MISSING, Mark, decimal_mark, folded, is_number, listed, split_unit, tidy

MAX_BYTES = 100_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2000
MAX_CELLS = 10_000_000
TARGET_NAMES = ("class", "target", "label", "output")
KINDS_READ = "The kinds of table that are read are delimited text (such as CSV) in UTF-8, ARFF and .xlsx."


class Row(NamedTuple):
    line: int  # where it starts in the file
    cells: list[str]  # without stray spaces
    typed: list[str]


@dataclass
class Sheet:
    path: Path
    rows: list[Row]  # all of one width
    separator: str = ""  # none in ARFF and .xlsx
    remarks: list[str] = field(default_factory=list)  # on where in the file the table was found
    header: Row | None = None
    declared: dict[int, str] = field(default_factory=dict)  # each column's kind, or "text", if the file says
    is_arff: bool = False
    missing: Sequence[str] = MISSING  # in lower case

    @property
    def names(self) -> list[str]:
        """A column without a name goes by its number."""
        names = self.header.cells if self.header else [""] * len(self.rows[0].cells)
        return [name or f"column {n}" for n, name in enumerate(names, 1)]

    @cached_property
    def decimal_mark(self) -> Mark:
        cells = [split_unit(cell)[0] for row in self.rows[:200] for cell in row.cells]
        commas = self.separator == ";" and any("," in cell and is_number(cell) for cell in cells)
        return decimal_mark(cells) or ("," if commas else ".")

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def is_nominal(self, column: int) -> bool:
        """Whether the file lists the column's categories itself."""
        return self.declared.get(column) == "category"

    def is_missing(self, cell: str) -> bool:
        return not cell or cell.lower() in self.missing

    def present(self, cells: Iterable[str]) -> Counter[str]:
        """How often each value occurs, in order of appearance."""
        counts = Counter(cells)
        gaps = {"", *self.missing}
        for gap in [cell for cell in counts if cell.lower() in gaps]:
            del counts[gap]
        return counts

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.rows[row].line}"

    def named(self, wanted: str) -> int | None:
        """The column with this name, in any letter case."""
        names = self.names
        if wanted in names:
            return names.index(wanted)
        return next((i for i, name in enumerate(names) if name_key(name) == name_key(wanted)), None)

    def column(self, wanted: str) -> int:
        """By name, or else by number from 1."""
        names, wanted = self.names, tidy(wanted)
        if (found := self.named(wanted)) is not None:
            return found
        if wanted in map(str, range(1, len(names) + 1)):
            return int(wanted) - 1
        raise InputError(f"{unknown('column', wanted, names, str(self.path))} Or give a number, 1 to {len(names)}.")

    def target(self, wanted: str, how: str) -> int:
        """The column asked for, or else the only one with a name that targets usually have, or ARFF's last."""
        if wanted:
            return self.column(wanted)
        usual = [i for i, name in enumerate(self.names) if folded(name) in TARGET_NAMES]
        if len(usual) == 1:
            return usual[0]
        if self.is_arff:
            return len(self.declared) - 1
        remarks = f" ({', '.join(self.remarks)})" if self.remarks else ""
        labels = self.header.cells if self.header else [f"({cell}, ...)" for cell in self.rows[0].cells]
        shown = [f"{n} {label}" for n, label in enumerate(labels, 1)]
        raise InputError(
            f"Which column of {self.path}{remarks} is to be predicted? Give its name or number with {how}. "
            f"{'The' if self.header else 'There is no header; the'} columns are: {listed(shown, 100)}."
        )

    def take_header(self, may_repeat: bool = True) -> None:
        """Files that were joined repeat their header. A row that equals a header of numbers is data, though."""
        place, self.header = self.place(0), self.rows.pop(0)
        if may_repeat and not all(map(is_number, self.header.cells)):
            self.rows = [row for row in self.rows if row.cells != self.header.cells]
        if not self.rows:
            raise InputError(f"{self.path} has a header but no rows.")
        for name, times in Counter(self.names).items():
            if times > 1:
                raise InputError(
                    f"{place}: {times} columns are called '{name}'. Rename them; "
                    f"if the line is data, give {option('no_header', True)}."
                )

    def starts_with_names(self, asked_for: Iterable[str]) -> bool:
        """Whether the first row is a header. Each cell is compared with those below it."""
        first, *below = (row.cells for row in self.rows[:5000])
        known = {name_key(name) for name in (*asked_for, *TARGET_NAMES) if not is_number(name)}
        if named := not known.isdisjoint(map(name_key, first)):
            below = [row for row in below if row != first]  # joined files repeat their header
        votes = [self._is_name(cell, [row[i] for row in below]) for i, cell in enumerate(first)]
        if False not in votes or (len(first) > 2 and first == [str(n) for n in range(len(first))]):  # as pandas writes
            return True
        if True not in votes:
            return False
        if named:
            return True
        raise InputError(
            f"{self.place(0)} may be a header or data: '{first[votes.index(True)]}' looks like a name, but "
            f"'{first[votes.index(False)]}' like a value. "
            f"Give the target by its name, or give {option('no_header', True)}."
        )

    def _is_name(self, cell: str, below: Sequence[str]) -> bool | None:
        """None where the column cannot tell, as when all its values differ."""
        values = self.present(below)
        if self.is_missing(cell) or not values:
            return None
        if folded(cell) in map(folded, values):
            return False
        if 2 * sum(map(is_number, values)) > len(values):
            return not is_number(cell)
        return True if 2 * len(values) <= values.total() else None


def gather(path: Path, numbered: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """The rows that are not blank, within the limits."""
    rows, total = [], 0
    for line, typed in numbered:
        text = "".join(typed)
        cells = typed if text.isprintable() and " " not in text else list(map(tidy, typed))
        if any(cells):
            rows.append(Row(line, typed if cells == typed else cells, typed))
            total += len(cells)
        if len(rows) > MAX_ROWS + 1 or len(cells) > MAX_COLUMNS or total > MAX_CELLS + MAX_COLUMNS:
            raise too_large(path)
    return rows


def below_titles(path: Path, rows: list[Row], separator: str) -> Sheet:
    """Every row from the first full one on. Whether that one is a header is the caller's to settle."""
    if not rows:
        raise InputError(f"{path} is empty.")
    # Spreadsheets pad rows with empty cells, so only the cells up to a row's last filled one are sure to count.
    filled = [_filled(row.cells) for row in rows]
    usual, agreeing = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0]
    regular = [count for count, row in zip(filled, rows, strict=True) if len(row.cells) == usual]
    width, half = max(regular), median_high(regular) // 2
    titles = next(i for i, count in enumerate(filled) if count > half)
    for row, count in zip(rows[titles:], filled[titles:], strict=True):
        if len(row.cells) < width or count > width:
            fault = f"{path}, line {row.line}, has {counted(len(row.cells), 'field')}, but most lines have {usual}."
            if separator == " " or 2 * agreeing < len(rows):
                raise InputError(f"{fault} Is it a table? {KINDS_READ}")
            raise InputError(f"{fault} Look there for a {separator!r} or a quotation mark too many or too few.")
        del row.cells[width:], row.typed[width:]
    remarks = [f"{counted(titles, 'line')} above the table skipped"] if titles else []
    return Sheet(path, rows[titles:], separator, remarks)


def _filled(cells: list[str]) -> int:
    count = len(cells)
    while not cells[count - 1]:
        count -= 1
    return count


def too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns, {MAX_CELLS:,} cells and "
        f"{MAX_BYTES // 10**6} MB once unpacked."
    )


def name_key(name: str) -> str:
    return folded(name).replace(" ", "_")
