"""A landscape with one generation on it, from the session's outline and that frame alone."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.records import MAX_NICHES, Frame, Landscape, Niche, peak_id
from niche_tui.problems.landscapes.points import unpacked
from niche_tui.problems.landscapes.terrain import Terrain, terrain_of

CONTOURS = 9
LEAST_LABELLED = 0.05


class Summit(NamedTuple):
    number: int  # its place among the peaks, which is also its hue
    place: Floats
    height: float
    niche: Niche


class Ground(NamedTuple):
    """The landscape cut into equal cells, with an axis for each variable."""

    heights: Floats  # at each one's middle, or of the peak that is in it; NaN where there is none
    contours: Ints  # from 0 up, or -1
    basins: Ints


class LandscapeView:
    """Places run from 0 to 1 along each range. Raises InputError if the session's formula is not a valid one."""

    def __init__(self, landscape: Landscape, frame: Frame, radius: float | None) -> None:
        self.terrain = terrain = terrain_of(landscape.fitness, *landscape.variables)
        survey = terrain.survey
        self.variables, self.predicted = landscape.variables, frame.predicted
        self.floor, self.top = survey.floor, float(survey.heights.max())
        self.radius = radius  # as a distance; None if the treatment has no use for one
        self.points = unpacked(frame.points, terrain.dimensions)
        self.point_basins = terrain.basins_of(self.points)
        listed = {niche.id: niche for niche in frame.niches}
        self.summits = [
            Summit(number, survey.places[number], float(survey.heights[number]), listed[peak_id(number)])
            for number in range(len(survey.heights))
            if peak_id(number) in listed
        ]
        if len(survey.heights) > MAX_NICHES:  # so many labels would hide the ground
            self.summits = [summit for summit in self.summits if summit.niche.share >= LEAST_LABELLED]
        self.highest = survey.places[0]

    @property
    def reach(self) -> float:
        """The radius as a share of each variable's range."""
        return (self.radius or 0) * float(np.sqrt(self.terrain.dimensions))

    @property
    def settled(self) -> set[int]:
        """The peaks that have at least a tenth of an even share of the population, or are held."""
        shares = np.bincount(self.point_basins[self.point_basins >= 0]) / max(len(self.points), 1)
        crowded = np.flatnonzero(shares >= 0.1 / len(self.terrain.survey.heights))
        return {*crowded.tolist(), *(summit.number for summit in self.summits if summit.niche.held)}

    def ground(self, *sides: int) -> Ground:
        return _ground(self.terrain, sides)


def cells_of(places: Floats, *sides: int) -> Ints:
    """(places, variables) the cell that each is in."""
    return np.asarray(np.minimum((places * sides).astype(np.int64), np.array(sides) - 1))


@lru_cache(maxsize=16)
def _ground(terrain: Terrain, sides: tuple[int, ...]) -> Ground:
    places = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in sides), indexing="ij"), axis=-1)
    peaks = terrain.survey.places[::-1]
    places[tuple(cells_of(peaks, *sides).T)] = peaks
    heights = terrain.heights(places)
    known = np.sort(heights[~np.isnan(heights)])
    # By rank, or a few deep corners would take all the contours. Squaring gives the summits more than the lowlands.
    ranks = np.searchsorted(known, heights) / max(len(known), 1)
    contours = np.where(np.isnan(heights), -1, (ranks**2 * CONTOURS).astype(np.int64))
    return Ground(heights, contours, terrain.basins_of(places.reshape(-1, len(sides))).reshape(sides))
