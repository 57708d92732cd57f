"""Round numbers for axes, and series fitted to a number of columns."""

import math

import numpy as np

from niche_tui.arrays import Floats


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


def round_top(*series: Floats, floor: float) -> float:
    """A round end for an axis from 0 that holds every value, and `floor`."""
    highest = max([floor, *(float(np.fmax.reduce(values, axis=None, initial=0)) for values in series)])
    step = round_step(highest / 5)
    return math.ceil(highest / step - 1e-9) * step


def ticks(low: float, high: float, most: int, *, whole: bool = False) -> list[float]:
    """At most `most` + 1 round values. Steps that land on `high` are preferred."""
    step = round_step(max((high - low) / max(most, 1), whole))
    if low == 0 and not whole:
        steps = [high / parts for parts in range(min(max(most, 1), 10), 0, -1)]
        step = next((s for s in steps if f"{s:e}"[:6] in ("1.0000", "2.0000", "2.5000", "5.0000")), high / min(most, 2))
    return [number * step for number in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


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
