"""Where explicit sharing would leave an endless population: the density at which shared fitness is level."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.measures.distances import nearness
from niche_tui.problems.landscapes.terrain import Terrain

SIDES = {1: 401, 2: 65}
ROUNDS = 400
LEAST_CELLS = 4  # in a radius, for the grid to stand for the landscape


class Sharing(NamedTuple):
    shares: Floats  # (peaks,)
    exact: bool  # whether it is the only equilibrium, and the grid is fine enough to find it


@lru_cache(maxsize=64)
def sharing_on(terrain: Terrain, radius: float, scaling: float) -> Sharing:
    """Each peak stands in for the nearest point of the grid, so that a narrow one is not missed."""
    survey, side, dimensions = terrain.survey, SIDES[terrain.dimensions], terrain.dimensions
    places = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * dimensions, indexing="ij"), axis=-1)
    cells = np.rint(survey.places[::-1] * (side - 1)).astype(np.int64)
    places[tuple(cells.T)] = survey.places[::-1]
    above = np.nan_to_num(terrain.heights(places) - survey.floor).clip(0)
    fitness = (above / above.max()) ** scaling
    density = _solved(fitness, radius) if dimensions == 1 else _iterated(fitness, radius)
    basins = terrain.basins_of(places.reshape(-1, dimensions))
    shares = np.bincount(basins + 1, density.ravel(), len(cells) + 1)[1:]
    resolved = radius * (side - 1) >= LEAST_CELLS and len(np.unique(cells, axis=0)) == len(cells)
    return Sharing(shares / shares.sum(), dimensions == 1 and resolved)


def _solved(fitness: Floats, radius: float) -> Floats:
    """Minimise `p K p / 2 - f p` over `p >= 0`. On a line the sharing kernel `K` is positive definite."""
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import nnls

    line = np.linspace(0, 1, len(fitness))
    root = cholesky(nearness(np.abs(line[:, None] - line), radius) + 1e-9 * np.eye(len(line)))
    return np.asarray(nnls(root, solve_triangular(root, fitness, trans="T"), maxiter=50 * len(line))[0])


def _iterated(fitness: Floats, radius: float) -> Floats:
    """On a plane it need not be, so this follows selection from an even start to one of the equilibria."""
    side = len(fitness)
    shape = (2 * side - 2,) * 2
    gaps = np.minimum(np.arange(shape[0]), shape[0] - np.arange(shape[0])) / (side - 1)
    spectrum = np.fft.rfft2(nearness(np.hypot(gaps[:, None], gaps) / np.sqrt(2), radius))
    density = np.full(fitness.shape, 1 / fitness.size)
    for _ in range(ROUNDS):
        crowds = np.fft.irfft2(np.fft.rfft2(density, shape) * spectrum, shape)[:side, :side]
        density *= fitness / np.maximum(crowds, 1e-12)
        density /= density.sum()
    return density
