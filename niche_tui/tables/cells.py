"""What the text in a table's cells means: a number, a category or nothing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal

Mark = Literal["", ".", ","]
MISSING = ("?", "na", "n/a", "#n/a", "nan", "null")
SAMPLE = 1000  # how many of a column's different values decide how it is written
# By decimal mark. The other mark, a space or an apostrophe may part the thousands.
NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d?\d?(?:[ '’{other}]\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {".": str.maketrans("−", "-", ", '’"), ",": str.maketrans("−,", "-.", ". '’")}


def tidy(cell: str) -> str:
    return " ".join(cell.split())


def folded(text: str) -> str:
    """What is left of a word whichever way it was typed."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def category_key(value: str) -> str:
    """The same for all spellings of a category.

    Letter case can be all that tells short codes apart, as in the genotypes AA, Aa and aa, so those are left alone.
    """
    word = folded(value)
    return word if len(word) > 2 or word in ("y", "n", "no") else value


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBERS.values())


def is_padded(cell: str) -> bool:
    """Whether it is a code such as 007."""
    return len(cell) > 1 and cell.startswith("0") and cell.isdecimal()


def numbers_in(cells: Iterable[str], mark: str) -> dict[str, float]:
    """Those that are finite numbers when written with this decimal mark."""
    matches, plain = NUMBERS[mark].fullmatch, _PLAIN[mark]
    return {cell: value for cell in cells if matches(cell) and math.isfinite(value := float(cell.translate(plain)))}


def split_unit(cell: str) -> tuple[str, str]:
    """What may be a number, and its unit, per cent sign or currency sign if it has one."""
    cell = _signed(cell)
    sign = cell[0] if cell.startswith(("-", "+", "−")) else ""
    rest = cell.removeprefix(sign)
    if _is_currency(rest[:1]):
        return sign + _signed(rest[1:].strip()), rest[0]
    if cell.endswith("%") or _is_currency(cell[-1:]):
        return _signed(cell[:-1].strip()), cell[-1]
    number, _, word = cell.rpartition(" ")
    return (number, word) if number and word and not word[0].isdecimal() else (cell, "")


def usual_unit(cells: Iterable[str]) -> str:
    """The commonest among the first few numbers, which may be none."""
    units = Counter(unit for number, unit in map(split_unit, islice(cells, 100)) if is_number(number))
    return max(units, key=units.__getitem__, default="")


def without_unit(cells: Iterable[str], unit: str) -> dict[str, str]:
    """The cells that have this unit or none, without it. A bare number is no percentage: 0.5 could mean 50%."""
    if not unit:
        return {cell: _signed(cell) for cell in cells}
    allowed = (unit,) if unit == "%" else (unit, "")
    return {cell: parts[0] for cell in cells if (parts := split_unit(cell))[1] in allowed}


def decimal_mark(cells: Iterable[str]) -> Mark:
    """The mark in most of the numbers that can be read only one way, or "" if there are none."""
    marked = islice((cell for cell in cells if "," in cell or "." in cell), SAMPLE)
    lead = sum(bool(NUMBERS[","].fullmatch(cell)) - bool(NUMBERS["."].fullmatch(cell)) for cell in marked)
    return "" if lead == 0 else "," if lead > 0 else "."


def number_text(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else repr(value)


def listed(words: Sequence[str], most: int = 6) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def _signed(cell: str) -> str:
    """Accounts have (5) or 5- for -5."""
    if cell.startswith("(") and cell.endswith(")"):
        return f"-{cell[1:-1]}"
    return f"-{cell[:-1]}" if cell.endswith("-") else cell


def _is_currency(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Sc"
