"""Points on a landscape: the distances between them, and how a frame stores some."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import at, kernel
from niche_tui.measures.distances import Distances

BLOCK = 512  # points a call: the work is quadratic, and a kernel cannot be interrupted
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
        """In order along the first variable, each point need meet only those just before it."""
        order, dimensions = np.argsort(self._places[:, 0], kind="stable"), self._places.shape[1]
        columns = np.zeros((2, self.count))
        columns[:dimensions] = self._places[order].T / (radius * np.sqrt(dimensions))
        starts, sums = np.searchsorted(columns[0], columns[0] - 1), np.ones(self.count)
        for start in range(0, self.count, BLOCK):
            _add_neighbours(columns[0], columns[1], starts, start, np.empty(self.count + 4), sums)
        crowds = np.empty(self.count)
        crowds[order] = sums
        return crowds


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
def _add_neighbours(x: Floats, y: Floats, starts: Ints, start: int, near: Floats, crowds: Floats) -> None:
    """Distances are in radii. The sum has a loop of its own, so that the first can take several pairs at once."""
    for i in range(start, min(start + BLOCK, len(x))):
        first, count, own_x, own_y = starts[i], i - starts[i], x[i], y[i]
        for j in range(count):
            across, up = x[at(first + j)] - own_x, y[at(first + j)] - own_y
            near[at(j)] = max(0.0, 1 - np.sqrt(across * across + up * up))
        for j in range(count):
            crowds[at(first + j)] += near[at(j)]
        near[count] = near[count + 1] = near[count + 2] = 0.0
        a = b = c = d = 0.0
        for j in range(0, count, 4):
            a, b, c, d = a + near[at(j)], b + near[at(j + 1)], c + near[at(j + 2)], d + near[at(j + 3)]
        crowds[i] += a + b + c + d
