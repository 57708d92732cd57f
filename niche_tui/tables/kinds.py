"""Which kind of values a column holds, and whether it is of any use, where the user has not said."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from niche_tui.tables.cells import (
    SAMPLE,
    decimal_mark,
    folded,
    is_number,
    is_padded,
    numbers_in,
    usual_unit,
    without_unit,
)
from niche_tui.tables.dates import dates_in
from niche_tui.tables.options import as_option
from niche_tui.tables.sheets import Sheet

ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*)|.*[a-z]I[dD]")
COUNTER_NAMES = ("", "#", "index", "idx", "row", "no", "nr")  # NO is also a gas, so the values must agree
MANY = 6  # a column with as many different numbers or dates is a measurement, not a set of labels
MOST_NUMBERED_CLASSES = 30


class Guess(NamedTuple):
    kind: str
    ignored: str = ""  # why, if it is
    note: str = ""


def guess(sheet: Sheet, index: int, counts: Counter[str]) -> Guess:
    """`counts` has the column's values that are not missing."""
    declared = sheet.declared.get(index)
    if declared == "text":
        found = _text(counts, "text that hardly repeats")
    else:
        found = Guess(declared) if declared else _by_values(counts)
    if reason := _identifies_rows(sheet, index, counts, found.kind):
        return Guess(found.kind, reason)
    return found


def guess_target(sheet: Sheet, index: int, counts: Counter[str]) -> Guess:
    """A number or a category. If the values are numbers, the note says which reading was taken."""
    name = sheet.names[index]
    if sheet.is_nominal(index) or _by_values(counts).kind != "number":
        return Guess("category")
    bare = without_unit(islice(counts, SAMPLE), usual_unit(counts)).values()
    numbers = set(numbers_in(bare, decimal_mark(bare) or sheet.decimal_mark).values())
    if len(numbers) <= MOST_NUMBERED_CLASSES and all(number.is_integer() for number in numbers):
        advice = f"{as_option(name, 'number')} fits a formula"
        return Guess("category", note=f"{name} has few values, all whole, so it is read as classes ({advice})")
    return Guess("number", note=f"{name} is read as a number ({as_option(name, 'category')} makes it classes)")


def _by_values(counts: Counter[str]) -> Guess:
    sample = list(islice(counts, SAMPLE))
    if all(cell.strip("()-").isdecimal() and not cell[-1].isdecimal() for cell in sample):  # labels such as (1), (2)
        return _text(counts, "codes that hardly repeat")
    numbers = {cell for cell, bare in without_unit(sample, usual_unit(sample)).items() if is_number(bare)}
    words = [cell for cell in sample if cell not in numbers]
    if _prevail(numbers, sample):
        if all(map(str.isdecimal, numbers)):
            if any(map(is_padded, counts)):
                return _text(counts, "codes that hardly repeat")
            if len(codes := list(filter(_is_code, words))) >= 3:  # one or two could be slips
                if 2 * len(counts) > counts.total():
                    return Guess("category", f"whole numbers mixed with codes such as '{codes[0]}'")
                return Guess("category", note=f"'{codes[0]}' is a code, so its numbers are categories too")
        return Guess("number")
    if _prevail(dates_in(words, "day") | dates_in(words, "month"), sample):
        return Guess("date")
    found = _text(counts, "text that hardly repeats")
    if any(map(is_number, numbers)):
        return found._replace(note=f"'{words[0]}' is no number, so its numbers are categories too")
    return found


def _prevail(some: Collection[str], values: Collection[str]) -> bool:
    """Whether the other values, if there are any, are likely to be slips."""
    return len(some) == len(values) or (len(some) >= MANY and 2 * len(some) > len(values))


def _is_code(cell: str) -> bool:
    """Such as K/21715, but not 'about 5' or '<5'."""
    return cell[0].isalpha() and cell.isupper() and any(map(str.isdecimal, cell))


def _text(counts: Counter[str], reason: str) -> Guess:
    hardly_repeats = counts.total() >= 10 and len(counts) >= 0.9 * counts.total()
    return Guess("category", reason if hardly_repeats else "")


def _identifies_rows(sheet: Sheet, index: int, counts: Counter[str], kind: str) -> str:
    """An id would let rules read the class off the order of the file. A number with a sign or a fraction is none."""
    name, rows = sheet.header.cells[index] if sheet.header else "", len(sheet.rows)
    whole = all(cell.removesuffix(".0").isdecimal() for cell in counts)
    if ID_NAME.fullmatch(name) and 2 * len(counts) > rows and (whole or kind == "category"):
        return "an id"
    if not whole or len(counts) < rows:
        return ""
    if sheet.header and index == 0 and folded(name) in ("", "unnamed: 0"):  # as pandas and R write their index
        return "row numbers"
    if folded(name) in COUNTER_NAMES and rows >= 10 and max(map(float, counts)) <= 1.2 * rows:
        return "row numbers"
    return ""
