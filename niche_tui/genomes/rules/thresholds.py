"""Where to put a threshold, when the training rows leave a choice."""

from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from niche_tui.records import Condition
from niche_tui.spec.tables.columns import Column
from niche_tui.spec.tables.rule_lists import condition_on, days_of, moment_of


def threshold_between(column: Column, low: float, high: float, *, above: bool) -> Condition:
    """A condition that is true of `low` and not of `high`, or the reverse if `above`.

    It names the roundest value from the one to the other, since that is easy to read and is where people draw lines.
    """
    middle, cut = low / 2 + high / 2, low
    for candidates in _dates_around(middle) if column.dates else _numbers_around(middle, max(-low, high)):
        if fitting := [value for value in candidates if low <= value <= high]:
            # A month is told by its first day, so of two neighbouring days the later is named.
            cut = min(fitting[::-1] if column.dates else fitting, key=lambda value: abs(value - middle))
            break
    if low < cut and (cut == high or column.dates):
        return condition_on(column, ">=" if above else "<", cut)
    return condition_on(column, ">" if above else "<=", cut)


def _numbers_around(middle: float, largest: float) -> Iterator[tuple[float, float]]:
    """The nearest multiple on each side, of ever smaller powers of ten."""
    exact = Decimal(repr(middle))
    for exponent in range(Decimal(largest).adjusted() + 1, exact.adjusted() - 17, -1):
        step = Decimal(1).scaleb(exponent)
        below = exact.quantize(step, ROUND_FLOOR)
        yield float(below) + 0.0, float(below + step) + 0.0  # the sum turns -0.0 into 0.0


def _dates_around(middle: float) -> Iterator[tuple[float, float]]:
    """The start of its year and of the next; then the same for its month, day and so on."""
    for unit in ("Y", "M", "D", "h", "m", "s", "ms"):
        start = np.datetime64(moment_of(middle), unit)  # type: ignore[call-overload]
        yield days_of(start), days_of(start + 1)
