"""Round numbers for axes, and series fitted to a number of columns."""

import math

import numpy as np

from niche_tui.common.arrays import Floats


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


def round_top(*series: Floats, floor: float) -> float:
    """A round end for an axis from 0 that holds every value, and `floor`."""
    highest = max([floor, *(float(np.fmax.reduce(values, axis=None, initial=0)) for values in series)])
    step = round_step(highest / 5)
    return math.ceil(highest / step - 1e-9) * step


def multiples(step: float, low: float, high: float) -> list[float]:
    return [number * step for number in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def row_step(span: float, rows: int) -> tuple[float, int]:
    """A round step for a vertical axis, and the whole number of rows that it takes, so that ticks are evenly spaced.

    `span` must fit in `rows`. The winner wastes the fewest rows, and has about four ticks.
    """
    power = 10.0 ** math.floor(math.log10(span))
    steps = [
        size * power / 10**shift
        for shift in (0, 1)
        for size in (1, 2, 2.5, 5)
        if size * power / 10**shift <= span * 1.001
    ]
    fits = [(step, pitch) for step in steps if (pitch := int(step / span * rows + 1e-6)) >= min(2, rows)]

    def cost(fit: tuple[float, int]) -> float:
        ticks = span / fit[0]
        return (
            1
            - ticks * fit[1] / rows
            + 0.08 * abs(math.log(ticks / 4))
            + 0.1 * (abs(ticks - round(ticks)) > 1e-6)
            + 0.03 * max(fit[1] - 6, 0)
        )

    return min(fits, key=cost, default=(span, rows))


def resample(x: Floats, y: Floats, low: float, high: float, columns: int) -> Floats:
    """(columns,) the mean of the points in each column, straight lines between sparse ones, and NaN beyond them."""
    inside = (x >= low) & (x <= high)
    column = np.rint((x[inside] - low) * ((columns - 1) / (high - low))).astype(np.int64)
    if not len(column):
        return np.full(columns, np.nan)
    counts = np.bincount(column)
    filled = np.flatnonzero(counts)
    means = np.bincount(column, y[inside])[filled] / counts[filled]
    return np.interp(np.arange(columns), filled, means, left=np.nan, right=np.nan)
