"""A delimited text file as rows of cells, with its header found and its columns named."""

import csv
import gzip
import io
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from niche_tui.errors import InputError, unknown
from niche_tui.spec.tables.cells import decimal_mark, folded, is_missing, is_number, listed
from niche_tui.text import counted

MAX_BYTES = 100_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2000
MAX_CELLS = 10_000_000
TARGET_NAMES = ("class", "target", "label", "output")


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]  # all of one width
    lines: list[int]  # where each row is in the file
    separator: str
    titles: int  # how many rows stood above the table
    header: list[str] | None = None

    @property
    def names(self) -> list[str]:
        """A column without a name goes by its number."""
        return [name or f"column {n}" for n, name in enumerate(self.header or [""] * len(self.rows[0]), 1)]

    @cached_property
    def decimal_mark(self) -> str:
        cells = [cell for row in self.rows[:200] for cell in row]
        commas = self.separator == ";" and any("," in cell and is_number(cell) for cell in cells)
        return decimal_mark(cells) or ("," if commas else ".")

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def column(self, wanted: str) -> int:
        """By name, in any letter case, or else by number from 1."""
        names, wanted = self.names, " ".join(wanted.split())
        found = [i for i, name in enumerate(names) if name == wanted]
        found = found or [i for i, name in enumerate(names) if _key(name) == _key(wanted)]
        if found:
            return found[0]
        if wanted in map(str, range(1, len(names) + 1)):
            return int(wanted) - 1
        raise InputError(f"{unknown('column', wanted, names, str(self.path))} Or give a number, 1 to {len(names)}.")

    def target(self, wanted: str, how: str) -> int:
        """The column asked for, or else the only one with a name that targets usually have."""
        if wanted:
            return self.column(wanted)
        usual = [i for i, name in enumerate(self.names) if folded(name) in TARGET_NAMES]
        if len(usual) == 1:
            return usual[0]
        shown = [f"{n} {name}" for n, name in enumerate(self.header or (f"({cell}, ...)" for cell in self.rows[0]), 1)]
        raise InputError(
            f"Which column of {self.path} is to be predicted? Give its name or number with {how}. "
            f"{'The' if self.header else 'There is no header; the'} columns are: {listed(shown, 100)}."
        )

    def take_header(self) -> None:
        self.header, place = self.rows[0], self.place(0)
        del self.rows[0], self.lines[0]
        if not self.rows:
            raise InputError(f"{self.path} has a header but no rows.")
        for name, times in Counter(self.names).items():
            if times > 1:
                raise InputError(
                    f"{place}: {times} columns are called '{name}'. Rename them; if the line is data, give --no-header."
                )

    def starts_with_names(self, asked_for: Iterable[str]) -> bool:
        """Whether the first row is a header. Each cell is compared with those below it."""
        first, *below = self.rows[:5000]
        known = {_key(name) for name in (*asked_for, *TARGET_NAMES) if not is_number(name)}
        if named := not known.isdisjoint(map(_key, first)):
            below = [row for row in below if row != first]  # joined files repeat their header
        votes = [_is_name(cell, [row[i] for row in below]) for i, cell in enumerate(first)]
        if False not in votes or (len(first) > 2 and first == [str(n) for n in range(len(first))]):  # as pandas writes
            return True
        if True not in votes:
            return False
        if named:
            return True
        raise InputError(
            f"{self.place(0)} may be a header or data: '{first[votes.index(True)]}' looks like a name, but "
            f"'{first[votes.index(False)]}' like a value. Give the target by its name, or give --no-header."
        )


def read_sheet(path: Path) -> Sheet:
    """Every row from the first full one on. Whether that one is a header is the caller's to settle."""
    text = _text(path)
    separator = _separator(text, path)
    rows, lines = _rows(text, separator, path)
    # Spreadsheets pad rows with empty cells, so only the cells up to a row's last filled one are sure to count.
    filled = [len(row) - next(i for i, cell in enumerate(reversed(row)) if cell) for row in rows]
    usual = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    width = max(count for count, row in zip(filled, rows, strict=True) if len(row) == usual)
    titles = next(i for i, count in enumerate(filled) if count > width // 2)
    for row, count, line in zip(rows[titles:], filled[titles:], lines[titles:], strict=True):
        if len(row) < width or count > width:
            raise InputError(
                f"{path}, line {line}, has {counted(len(row), 'field')}, but most lines have {usual}. "
                f"Look there for a {separator!r} or a quotation mark too many or too few."
            )
        del row[width:]
    return Sheet(path, rows[titles:], lines[titles:], separator, titles)


def _text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(text) > MAX_BYTES:
        raise _too_large(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}, has a NUL character, so it is not plain text. Save it as CSV in UTF-8.")
    return unicodedata.normalize("NFC", text)


def _separator(text: str, path: Path) -> str:
    from clevercsv import Detector

    # Stray spaces and blank lines would count as evidence, so the detector does not get them.
    lines = [line.strip(" ") for line in text.lstrip()[:30_000].split("\n") if line.strip()][:100]
    sample = "\n".join(lines[:-1] if len(lines) > 2 and len(text) > 30_000 else lines)
    dialect = Detector().detect(sample, delimiters=[mark for mark in ",;\t|" if mark in lines[len(lines) // 2]] or " ")
    if not dialect or not dialect.delimiter:
        raise InputError(f"Cannot find the columns of {path}. Separate them all by commas, semicolons or tabs.")
    return str(dialect.delimiter)


def _rows(text: str, separator: str, path: Path) -> tuple[list[list[str]], list[int]]:
    """Those that are not blank, and the line on which each starts."""
    if text.count("\n") > 2 * MAX_ROWS or (separator != " " and text.count(separator) > MAX_CELLS):
        raise _too_large(path)
    # Only an open quotation mark keeps the blank line added here from being the last row.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True)
    rows, lines, line, next_line = [], [], 1, 1
    try:
        for cells in reader:
            line, next_line = next_line, reader.line_num + 1
            if any(row := [" ".join(cell.split()) for cell in cells]):
                rows.append(row)
                lines.append(line)
            if len(rows) > MAX_ROWS + 1 or len(row) > MAX_COLUMNS or len(rows) * len(row) > MAX_CELLS + MAX_COLUMNS:
                raise _too_large(path)
    except csv.Error as error:
        raise InputError(f"{path}, line {next_line}: {error}. Is a quotation mark left open?") from None
    if cells:
        raise InputError(f"{path}, line {line}, has a quotation mark that is never closed.")
    if not rows:
        raise InputError(f"{path} is empty.")
    return rows, lines


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns, {MAX_CELLS:,} cells and "
        f"{MAX_BYTES // 10**6} MB of text."
    )


def _key(name: str) -> str:
    return folded(name).replace(" ", "_")


def _is_name(cell: str, below: Sequence[str]) -> bool | None:
    """None where the column cannot tell, as when all its values differ."""
    present = [value for value in below if not is_missing(value)]
    if is_missing(cell) or not present:
        return None
    values = set(present)
    if folded(cell) in map(folded, values):
        return False
    if 2 * sum(map(is_number, values)) > len(values):
        return not is_number(cell)
    return True if 2 * len(values) <= len(present) else None
