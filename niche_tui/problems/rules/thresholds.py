"""Where to put a threshold, when the training rows leave a choice."""

from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from niche_tui.common.records import Condition
from niche_tui.tables.columns import Column
from niche_tui.tables.dates import DAY, EPOCH
from niche_tui.tables.rule_lists import condition_on


def threshold_between(column: Column, low: float, high: float, *, above: bool) -> Condition:
    """A condition that is true of `low` and not of `high`, or the reverse if `above`.

    It names the roundest value from the one to the other, since that is easy to read and is where people draw lines.
    """
    middle, cut = low / 2 + high / 2, low
    for candidates in _dates_around(middle) if column.dates else _numbers_around(low, high):
        if fitting := [value for value in candidates if low <= value <= high]:
            # A month is told by its first day, so of two neighbouring days the later is named.
            cut = min(fitting[::-1] if column.dates else fitting, key=lambda value: abs(value - middle))
            break
    if low < cut and (cut == high or column.dates):
        return condition_on(column, ">=" if above else "<", cut)
    return condition_on(column, ">" if above else "<=", cut)


def _numbers_around(low: float, high: float) -> Iterator[tuple[float, float]]:
    """The nearest multiple on each side of the middle, of ever smaller powers of ten.

    A step little wider than the gap is passed over: a multiple of it would fall in the gap by chance, and off centre.
    """
    middle, gap = Decimal(repr(low / 2 + high / 2)), Decimal(repr(high)) - Decimal(repr(low))
    for exponent in range(Decimal(max(-low, high)).adjusted() + 2, middle.adjusted() - 17, -1):
        if not gap < (step := Decimal(1).scaleb(exponent)) < 3 * gap:
            below = middle.quantize(step, ROUND_FLOOR)
            yield float(below) + 0.0, float(below + step) + 0.0  # the sum turns -0.0 into 0.0


def _dates_around(middle: float) -> Iterator[tuple[float, float]]:
    """The start of its year and of the next; then the same for its month, day and so on."""
    for unit in ("Y", "M", "D", "h", "m", "s", "ms"):
        start = np.datetime64(EPOCH + middle * DAY).astype(f"datetime64[{unit}]")
        first, second = ((moment - np.datetime64(EPOCH)) / np.timedelta64(DAY) for moment in (start, start + 1))
        yield float(first), float(second)
