"""What the text in a table's cells means: a number, a category or nothing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

EPOCH = datetime(1970, 1, 1)
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
# By decimal mark. The other mark, or a space, may part the thousands.
NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d?\d?(?:[ {other}]\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
WITH_UNIT = re.compile(r"([$€£¥] ?|)([-+−]?[\d.,]*\d)( ?[%$€£¥]| [^\d\s]+|)")
_PLAIN = {".": str.maketrans("−", "-", ", "), ",": str.maketrans("−,", "-.", ". ")}


def folded(text: str) -> str:
    """What is left of a word whichever way it was typed."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBERS.values())


def numbers_in(cells: Iterable[str], mark: str) -> dict[str, float]:
    """Those that are numbers when written with this decimal mark."""
    matches, plain = NUMBERS[mark].fullmatch, _PLAIN[mark]
    return {cell: value for cell in cells if matches(cell) and math.isfinite(value := float(cell.translate(plain)))}


def without_unit(cells: Iterable[str]) -> dict[str, str]:
    """Each cell's number, if all are numbers with one and the same unit or currency sign; otherwise nothing."""
    bare, units = {}, set()
    for cell in cells:
        if not (found := WITH_UNIT.fullmatch(cell)) or not (found[1] or found[3]):
            return {}
        bare[cell] = found[2]
        units.add((found[1].strip(), found[3].strip()))
    return bare if len(units) == 1 else {}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark in most of the numbers that can be read only one way, if there are any."""
    lead = sum(bool(NUMBERS[","].fullmatch(cell)) - bool(NUMBERS["."].fullmatch(cell)) for cell in cells)
    return None if lead == 0 else "," if lead > 0 else "."


def spellings(counts: Counter[str], others: Iterable[str]) -> dict[str, str]:
    """Each value's commonest spelling. `others` follow the counted values and have no say.

    Letter case can be all that tells short codes apart, as in the genotypes AA, Aa and aa, so those are left alone.
    """
    usual: dict[str, str] = {}
    spelling = {}
    for value in (*(value for value, _ in counts.most_common()), *others):
        word = folded(value)
        spelling[value] = usual.setdefault(word if len(word) > 2 or word in ("y", "n", "no") else value, value)
    return spelling


def number_text(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else repr(value)


def date_text(days: float) -> str:
    """In ISO form, with the time of day unless it is midnight."""
    moment = EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")


def listed(words: Sequence[str], most: int = 6) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")
