"""Points on a landscape: the distances between them, and how a frame stores some."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import at, kernel, signed
from niche_tui.measures.distances import LEAST_RADIUS, Distances

BLOCK = 512  # points a call: the work is quadratic, and a kernel cannot be interrupted
PARTS = 2**24  # to a whole neighbour. Whole numbers add up the same in any order, so many can be added at once.
STORED_AS = {1: "<u2", 2: "u1"}  # by the number of variables, so that a point takes two bytes


class PointDistances(Distances):
    """Euclidean over each variable's range, with 1 for the diagonal. `radius` is the landscape's own."""

    def __init__(self, places: Floats, radius: float) -> None:
        super().__init__(len(places))
        self._places, self._radius = places, radius

    def between(self, these: Ints, those: Ints) -> Floats:
        distances = np.empty(len(these))
        _measure(self._places, these, those, distances)
        return distances

    def natural_radius(self) -> float:
        return self._radius

    def crowds(self, radius: float, copies: Floats | None = None) -> Floats:
        in_radii = self._places.T / (max(radius, LEAST_RADIUS) * np.sqrt(self._places.shape[1]))
        order, parts = _crowds_on_line(in_radii[0]) if len(in_radii) == 1 else _crowds_in_plane(*in_radii)
        crowds = np.empty(self.count)
        crowds[order] = parts / PARTS
        return crowds


def _crowds_on_line(places: Floats) -> tuple[Ints, Ints]:
    """The points in order, and their crowds. The distances to each side add up to a difference of running totals."""
    order = places.argsort()
    x, own = np.rint(places[order] * PARTS).astype(np.int64), np.arange(len(places))
    first, stop = x.searchsorted(x - PARTS), x.searchsorted(x + PARTS)
    totals = np.concatenate([[0], x.cumsum()])
    below = x * (own - first) - (totals[own] - totals[first])
    above = (totals[stop] - totals[own]) - x * (stop - own)
    return order, (stop - first) * PARTS - below - above


def _crowds_in_plane(x: Floats, y: Floats) -> tuple[Ints, Ints]:
    """The points in order, and their crowds.

    The plane is cut into bands a radius high, which are laid end to end. A point then meets only those just before it
    in its own band, and those beside it in the band below.
    """
    width = np.ceil(x.max()) + 3
    along = np.floor(y) * width + x
    order = along.argsort()
    x, y, along, crowds = x[order], y[order], along[order], np.full(len(x), PARTS)
    own_band = along.searchsorted(along - 1), np.arange(len(x))
    band_below = along.searchsorted(along - width - 1), along.searchsorted(along - width + 1, "right")
    for firsts, stops in own_band, band_below:
        for start in range(0, len(x), BLOCK):
            _add_neighbours(x, y, firsts, stops, start, crowds)
    return order, crowds


def packed(places: Floats) -> bytes:
    form = STORED_AS[places.shape[1]]
    return np.rint(places * np.iinfo(form).max).astype(form).tobytes()


def unpacked(points: bytes, dimensions: int) -> Floats:
    form = STORED_AS[dimensions]
    counts = np.frombuffer(points[: len(points) // 2 * 2], form).reshape(-1, dimensions)
    return np.asarray(counts / np.iinfo(form).max)


@kernel
def _measure(places: Floats, these: Ints, those: Ints, distances: Floats) -> None:
    for pair in range(len(distances)):
        total = 0.0
        for axis in range(places.shape[1]):
            gap = places[at(these[pair]), axis] - places[at(those[pair]), axis]
            total += gap * gap
        distances[pair] = np.sqrt(total / places.shape[1])


@kernel
def _add_neighbours(x: Floats, y: Floats, firsts: Ints, stops: Ints, start: int, crowds: Ints) -> None:
    """Each point meets those from its entry in `firsts` up to that in `stops`."""
    for i in range(start, min(start + BLOCK, len(x))):
        own_x, own_y, crowd = x[i], y[i], 0
        for j in range(at(firsts[i]), at(stops[i])):
            across, up = np.float32(x[j] - own_x), np.float32(y[j] - own_y)
            nearness = max(np.float32(0), np.float32(1) - np.sqrt(across * across + up * up))
            parts = signed(np.int32(nearness * np.float32(PARTS)))
            crowds[j] += parts
            crowd += parts
        crowds[i] += crowd
