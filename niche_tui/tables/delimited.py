"""Text in which a separator parts the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from niche_tui.common.errors import InputError
from niche_tui.tables.sheets import MAX_CELLS, Sheet, below_titles, gather, name_key, too_large

SEPARATORS = "\t;|,"
NO_SEPARATOR = "\0"  # for a file with one column


def read_delimited(path: Path, text: str, lone_name: str) -> Sheet:
    # Stray spaces and blank lines would count as evidence, so they are left out of the sample.
    lines = [line.strip(" ") + "\n" for line in text.lstrip()[:100_000].split("\n") if line.strip()]
    first = lines[0].strip('"\n') if lines else ""
    separator = NO_SEPARATOR if name_key(first) == name_key(lone_name) else _separator(lines)
    if separator != " " and text.count(separator) > MAX_CELLS:
        raise too_large(path)
    return below_titles(path, gather(path, _numbered_rows(path, text, separator)), separator)


def _separator(lines: list[str]) -> str:
    """Of those that part most rows, the one that does it most evenly. Spaces count only if nothing else does."""
    for marks in (SEPARATORS, " "):
        samples = {mark: list(islice(csv.reader(lines, delimiter=mark, skipinitialspace=True), 200)) for mark in marks}
        parting = [mark for mark, rows in samples.items() if 2 * sum(len(row) > 1 for row in rows) > len(rows)]
        if parting:
            return max(parting, key=lambda mark: _merit(mark, lines, samples[mark]))
    return NO_SEPARATOR


def _merit(mark: str, lines: list[str], rows: list[list[str]]) -> tuple[int, ...]:
    """Of two that do equally well, a tab or a semicolon wins, since cells seldom hold those. Else more cells win."""
    return _parts_values(lines, mark), _even_rows(rows), mark == "\t", mark == ";", sum(map(len, rows))


def _parts_values(lines: list[str], mark: str) -> bool:
    """Whether it ever does more than end a line or follow another separator, as a tab after each comma does."""
    value = rf"[^\s{SEPARATORS}]"
    return bool(re.search(rf"{value} *[{mark}][ {SEPARATORS}]*{value}", "".join(lines)))


def _even_rows(rows: list[list[str]]) -> int:
    """How many have the commonest width. A wrong separator cuts through quoted cells, and leaves their marks behind."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and '"' not in "".join(row))
    return max(widths.values(), default=0)


def _numbered_rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Only an open quotation mark keeps the blank line added here from being the last row.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True)
    line = next_line = 1
    try:
        for cells in reader:
            line, next_line = next_line, reader.line_num + 1
            yield line, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {next_line}: {error}. Is a quotation mark left open?") from None
    if cells:
        raise InputError(f"{path}, line {line}, has a quotation mark that is never closed.")
