"""A landscape's shape: its height anywhere, its peaks and their basins.

Places are from 0 to 1 along each variable's range.
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.errors import InputError
from niche_tui.common.records import MAX_PEAKS
from niche_tui.measures.distances import LEAST_RADIUS
from niche_tui.problems.landscapes.formula import Formula

SIDES = {1: 2**17 + 1, 2: 2**10 + 1}  # of the grid that peaks are sought on, by the number of variables
FIRST_LOOK = {1: 2**12 + 1, 2: 2**7 + 1}
POINTS_AT_ONCE = 2**15  # few enough to stay in the processor's cache
MOST_SUMMITS = 20_000  # on the grid, before those that are only its roughness are merged
LARGEST_HEIGHT = 1e150
HELD_WITHIN = 0.01  # of the landscape's range, below a peak's height
LONE_RADIUS = 0.25


class Survey(NamedTuple):
    places: Floats  # (peaks, variables) highest first
    heights: Floats  # (peaks,)
    floor: float
    basins: Ints  # for each point of the grid, the peak that climbing from it reaches; -1 where there is no height


class Terrain:
    def __init__(self, fitness: str, variables: Mapping[str, tuple[float, float]]) -> None:
        self._formula, self._names = Formula(fitness, list(variables)), list(variables)
        self._low, self._high = np.array(list(variables.values()), float).T
        self.dimensions = len(variables)

    def coordinates(self, places: Floats) -> Floats:
        """(..., variables) in the user's units."""
        return np.asarray(self._low + places * (self._high - self._low))

    def text(self, place: Floats, digits: int = 6) -> str:
        """Such as "x = 3, y = 2", to so many digits of each variable's range."""
        decimals = digits - 1 - np.floor(np.log10(self._high - self._low)).astype(int)
        values = [round(value, count) + 0.0 for value, count in zip(self.coordinates(place), decimals, strict=True)]
        return ", ".join(f"{name} = {value:.15g}" for name, value in zip(self._names, values, strict=True))

    def heights(self, places: Floats) -> Floats:
        """(...) for places (..., variables); NaN where the formula has no value."""
        coordinates = self.coordinates(places)
        return self._formula(*(coordinates[..., axis] for axis in range(self.dimensions)))

    def grid(self, *sides: int) -> Floats:
        """The heights at evenly spaced places, ends included, with an axis for each variable."""
        ends = zip(self._low, self._high, sides, strict=True)
        first, *others = (low + np.arange(side) / (side - 1) * (high - low) for low, high, side in ends)
        strips = np.array_split(first, max(1, int(np.prod(sides)) // POINTS_AT_ONCE))
        grids = (np.meshgrid(strip, *others, indexing="ij", sparse=True) for strip in strips)
        return np.concatenate([self._formula(*grid) for grid in grids])

    def check(self) -> None:
        """Quickly, and so on a coarse grid."""
        if np.isnan(self.grid(*[FIRST_LOOK[self.dimensions]] * self.dimensions)).all():
            raise InputError("The fitness formula has no finite value within the variables' ranges.")

    @cached_property
    def survey(self) -> Survey:
        heights = self.grid(*[SIDES[self.dimensions]] * self.dimensions)
        floor, top = float(np.nanmin(heights)), float(np.nanmax(heights))
        if max(top, -floor) > LARGEST_HEIGHT:
            raise InputError(f"The fitness goes beyond ±{LARGEST_HEIGHT:g}. Narrow the variables' ranges.")
        rounding = 1e-12 * max(top, -floor)
        if top - floor <= rounding:
            raise InputError("The fitness is the same everywhere, so there are no peaks.")
        heights[np.isnan(heights)] = -np.inf
        summits, basins = _merged(heights, *_climbed(heights), rounding)
        if len(summits) > MAX_PEAKS:
            raise _too_rugged()
        starts = np.column_stack(np.unravel_index(summits, heights.shape)) / (len(heights) - 1)
        places, peaks = self._refined(starts, top - floor)
        order = np.lexsort((*places.T[::-1], -np.round((peaks - floor) / (top - floor), 9)))
        return Survey(places[order], peaks[order], floor, np.append(np.argsort(order), -1).astype(np.int16)[basins])

    def basins_of(self, places: Floats) -> Ints:
        basins = self.survey.basins
        return np.asarray(basins[tuple(np.rint(places * (len(basins) - 1)).astype(np.int64).T)], np.int64)

    @cached_property
    def thresholds(self) -> Floats:
        """(peaks,) the fitness that holds each."""
        heights = self.survey.heights
        return np.asarray(heights - HELD_WITHIN * (heights.max() - self.survey.floor))

    @cached_property
    def radius(self) -> float:
        """Half the least distance between peaks, to three figures."""
        places = self.survey.places
        if len(places) == 1:
            return LONE_RADIUS
        gaps = places[:, None] - places
        least = np.sqrt((gaps * gaps).mean(axis=2)[np.triu_indices(len(places), 1)].min())
        return max(float(f"{least / 2:.3g}"), LEAST_RADIUS)

    def _refined(self, places: Floats, span: float) -> tuple[Floats, Floats]:
        """Each peak moves to the best of a small grid around it, which shrinks unless that is on its rim."""
        offsets = np.array(list(product((0, -1, 1, -2, 2), repeat=self.dimensions)))
        steps, peaks = np.full(len(places), 0.5 / SIDES[self.dimensions]), np.arange(len(places))
        for _ in range(120):
            tried = (places[:, None] + offsets * steps[:, None, None]).clip(0, 1)
            found = np.nan_to_num(self.heights(tried), nan=-np.inf)
            best = found.argmax(axis=1)
            places, heights = tried[peaks, best], found[peaks, best]
            steps = np.where(np.abs(offsets[best]).max(axis=1) == 2, steps, steps / 2)
            if steps.max() < 1e-15:
                break
        around = places[:, None] + 1e-11 * offsets[1:]
        outside = ((around < 0) | (around > 1)).any(axis=2)
        beside = np.where(outside, -np.inf, np.nan_to_num(self.heights(around), nan=-np.inf)).max(axis=1)
        for place in places[heights - beside > HELD_WITHIN * span]:
            raise InputError(
                f"The fitness jumps, or rises without limit, near {self.text(place, 4)}: that peak has no width to "
                "hold. Change the range, or cap it, as in min(10, ...)."
            )
        return places, heights


@lru_cache(maxsize=4)
def terrain_of(fitness: str, *variables: tuple[str, tuple[float, float]]) -> Terrain:
    """The same one each time, so that a process surveys a landscape once."""
    return Terrain(fitness, dict(variables))


def _climbed(heights: Floats) -> tuple[Ints, Ints]:
    """The grid's summits, as flat places, and for each point the number of the one that it climbs to, or -1."""
    target: Ints = np.arange(heights.size, dtype=np.int32).reshape(heights.shape)
    best = heights
    for axis in reversed(range(heights.ndim)):
        # The highest of three neighbours, along one axis after another. Of equals the last wins, so a plateau drains.
        level, source = best.swapaxes(0, axis), target.swapaxes(0, axis)
        best, target = best.copy(), target.copy()
        highest, chosen = best.swapaxes(0, axis), target.swapaxes(0, axis)
        np.copyto(chosen[1:], source[:-1], where=level[:-1] > highest[1:])
        np.maximum(highest[1:], level[:-1], out=highest[1:])
        np.copyto(chosen[:-1], source[1:], where=level[1:] >= highest[:-1])
        np.maximum(highest[:-1], level[1:], out=highest[:-1])
    target = target.ravel()
    summits = np.flatnonzero((target == np.arange(len(target))) & (heights.ravel() > -np.inf))
    if len(summits) > MOST_SUMMITS:
        raise _too_rugged()
    while not np.array_equal(further := target.take(target), target):
        target = further
    numbers = np.full(len(target), -1, np.int32)
    numbers[summits] = np.arange(len(summits))
    return summits, numbers.take(target).reshape(heights.shape)


def _merged(heights: Floats, summits: Ints, basins: Ints, rounding: float) -> tuple[Ints, Ints]:
    """Without the summits that a ridge or a plateau leaves on a grid. Such a one stands no further above the pass to
    a higher one than the ground falls within a step of that pass."""
    tops, leader = heights.ravel()[summits], list(range(len(summits)))
    highest, real = list(leader), set(leader)  # `leader` joins only what is merged, and `highest` all that has met

    def end(links: list[int], summit: int) -> int:
        while links[summit] != summit:
            links[summit] = links[links[summit]]
            summit = links[summit]
        return summit

    for one, other, level, fall in _passes(heights, basins):
        if tops[end(highest, one)] > tops[end(highest, other)]:
            one, other = other, one
        lower, higher = end(highest, one), end(highest, other)
        if lower != higher:
            highest[lower] = higher
            if tops[lower] - level <= max(fall, rounding):
                leader[lower] = other
                real.remove(lower)
    kept = np.array(sorted(real))
    numbers = np.searchsorted(kept, [end(leader, summit) for summit in range(len(summits))])
    return summits[kept], np.append(numbers, -1)[basins]


def _passes(heights: Floats, basins: Ints) -> list[tuple[int, int, float, float]]:
    """Highest first: two basins that touch, the height of the pass between them, and how far the ground falls there."""
    points, flat, labels = np.arange(heights.size).reshape(heights.shape), heights.ravel(), basins.ravel()
    near, far = [], []
    for axis in range(heights.ndim):
        across, places = basins.swapaxes(0, axis), points.swapaxes(0, axis)
        border = across[1:] != across[:-1]
        near.append(places[:-1][border])
        far.append(places[1:][border])
    one, other = np.concatenate(near), np.concatenate(far)
    lower = np.where(flat[one] < flat[other], one, other)
    order = np.argsort(-flat[lower], kind="stable")[: np.count_nonzero(flat[lower] > -np.inf)]
    pairs = labels[one[order]].astype(np.int64) * MOST_SUMMITS + labels[other[order]]
    chosen = order[np.sort(np.unique(pairs, return_index=True)[1])]
    cells, levels = np.column_stack(np.unravel_index(lower[chosen], heights.shape)), flat[lower[chosen]]
    around = (cells[:, None] + np.array(list(product((-1, 0, 1), repeat=heights.ndim)))).clip(0, len(heights) - 1)
    ground = heights[tuple(around.T)]
    falls = levels - ground.min(axis=0, where=ground > -np.inf, initial=np.inf)
    columns = labels[one[chosen]], labels[other[chosen]], levels, falls
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _too_rugged() -> InputError:
    return InputError(f"The landscape has more than {MAX_PEAKS:,} peaks, which is the most. Narrow the ranges.")
