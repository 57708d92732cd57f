"""Excel's .xlsx workbooks, read by openpyxl."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import openpyxl

from niche_tui.common.errors import InputError
from niche_tui.tables.sheets import (
    KINDS_READ,
    MAX_BYTES,
    MAX_CELLS,
    MAX_ROWS,
    Row,
    Sheet,
    below_titles,
    gather,
    too_large,
)

EXCEL_ROWS = 2**20


def read_workbook(path: Path) -> Sheet:
    """A formula counts as the value that was saved with it."""
    try:
        _check_size(path)
        # An open file, because openpyxl would judge a path by its suffix. It warns of styles that it cannot keep.
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            title, rows = _first_table(path, book.worksheets)
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl passes on whatever a damaged part makes zipfile, the XML parser or itself raise
        raise InputError(f"{path} is a zip archive, but not a workbook that can be read. {KINDS_READ}") from None
    sheet = below_titles(path, _squared(path, rows), "")
    sheet.remarks.insert(0, f"sheet '{title}'")
    return sheet


def _check_size(path: Path) -> None:
    """Before the XML is parsed, which is slow. zipfile never unpacks more than the size that a part declares."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise too_large(path)
        for name in archive.namelist():
            with archive.open(name) as part:
                rows = part.read(MAX_BYTES).split(b"</row>", EXCEL_ROWS)
            if sum(b"</v>" in row or b"</is>" in row for row in rows) > MAX_ROWS + 1:
                raise too_large(path)


def _first_table(path: Path, pages: list[Any]) -> tuple[str, list[Row]]:
    """The first visible sheet with several columns, since notes often come first. Failing that, the first with one."""
    found: list[tuple[str, list[Row]]] = []
    for page in pages:
        if page.sheet_state == "visible" and (rows := gather(path, _numbered_rows(path, page))):
            if sum(sum(map(bool, row.cells)) > 1 for row in rows) > 1:
                return page.title, rows
            found.append((page.title, rows))
    if not found:
        raise InputError(f"{path} is empty.")
    return found[0]


def _numbered_rows(path: Path, page: Any) -> Iterator[tuple[int, list[str]]]:
    page.reset_dimensions()  # some programs declare a wrong size, and openpyxl would cut the sheet to it
    seen = 0
    for number, row in enumerate(page.iter_rows(), 1):
        seen += len(row)
        if number > EXCEL_ROWS or seen > 2 * MAX_CELLS:
            raise too_large(path)
        cells = list(map(_text, row))
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # such as a postcode, shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return str(value)


def _squared(path: Path, rows: list[Row]) -> list[Row]:
    """All of one width, and without the empty columns to the left of the table."""
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    width = max(len(row.cells) for row in rows)
    if len(rows) * (width - margin) > MAX_CELLS + width:
        raise too_large(path)

    def fitted(cells: list[str]) -> list[str]:
        return cells[margin:] + [""] * (width - len(cells))

    return [Row(row.line, fitted(row.cells), fitted(row.typed)) for row in rows]
