"""Dates as text, and as days since 1970-01-01."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

Order = Literal["", "day", "month"]  # which comes first in a date such as 01/02/2024, if that is known
EPOCH = datetime(1970, 1, 1)
DAY = timedelta(days=1)
FIRST_DAY, LAST_DAY = (datetime.min - EPOCH) / DAY, (datetime(9999, 12, 31, 23, 59, 59) - EPOCH) / DAY
_TO_SPACES = str.maketrans("/.-,", "    ")


def dates_in(cells: Iterable[str], order: Order) -> dict[str, float]:
    """Those that are dates, to the millisecond. One with a time zone is taken in UTC."""
    days = {}
    for cell in cells:
        with suppress(ValueError, OverflowError):
            moment = _moment(cell, order)
            if moment.tzinfo:
                moment = moment.astimezone(UTC).replace(tzinfo=None)
            moment = moment.replace(microsecond=moment.microsecond // 1000 * 1000)
            days[cell] = min((moment - EPOCH) / DAY, LAST_DAY)
    return days


def date_text(days: float) -> str:
    """In ISO form, with the time of day unless it is midnight."""
    moment = EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")


def _moment(cell: str, order: Order) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    first, second, third, *clock = cell.translate(_TO_SPACES).split()
    year = "%Y" if len(third) == 4 else "%y"
    if len(first) == 4 and first.isdecimal():
        form = f"%Y {_month(second)} %d"
    elif second.isalpha():
        form = f"%d {_month(second)} {year}"
    elif first.isalpha():
        form = f"{_month(first)} %d {year}"
    elif order and (year == "%Y" or "/" in cell or cell[2:6:3] == ".."):  # 24-02-13 and 1.2.10 could be anything
        form = f"%d %m {year}" if order == "day" else f"%m %d {year}"
    else:
        raise ValueError(cell)
    if clock:
        form += " %I:%M" if len(clock) > 1 else " %H:%M"
        form += ":%S" if clock[0].count(":") > 1 else ""
        form += " %p" if len(clock) > 1 else ""
    moment = datetime.strptime(" ".join([first, second, third, *clock]), form)
    if "%y" in form and moment.year >= 2050:
        raise ValueError(f"The century of {cell} is in doubt.")
    return moment


def _month(word: str) -> str:
    if word.isdecimal():
        return "%m"
    return "%b" if len(word) == 3 else "%B"
