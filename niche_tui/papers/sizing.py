"""Horn and Goldberg's answers for one pair of niches."""

import math

import numpy as np
from msgspec import Struct

from niche_tui.charts.graphs import Graph, Series
from niche_tui.common.arrays import Floats
from niche_tui.measures.two_niches import EXACT_LIMIT, TwoNicheModel


class Forecast(Struct, kw_only=True):
    """As `theory --json` prints it."""

    fitness_ratio: float
    overlap: float
    population: int
    regime: str
    equilibrium: float | None
    beta: float
    convergence_time: float | None
    log10_extinction_time: float
    log10_extinction_time_approx: float
    exact: bool  # whether log10_extinction_time is
    generations: int
    smallest_population: int | None  # whose mean extinction time is at least `generations`


def forecast(model: TwoNicheModel, population: int, generations: int) -> Forecast:
    return Forecast(
        fitness_ratio=model.ratio,
        overlap=model.overlap,
        population=population,
        regime=model.regime,
        equilibrium=model.equilibrium,
        beta=model.beta,
        convergence_time=model.convergence_time(population),
        log10_extinction_time=model.log10_extinction_time(population),
        log10_extinction_time_approx=model.log10_extinction_time_approx(population),
        exact=population <= EXACT_LIMIT,
        generations=generations,
        smallest_population=model.smallest_population(generations),
    )


def sizes_up_to(largest: int, count: int) -> list[int]:
    """Even ones, since an odd population cannot start from an even split and would make a line ragged."""
    return sorted({2 * round(half) for half in np.linspace(1, largest / 2, count).tolist()})


def extinction_times(model: TwoNicheModel, sizes: list[int], *, approximate: bool = False) -> Floats:
    """As logarithms."""
    time = model.log10_extinction_time_approx if approximate else model.log10_extinction_time
    return np.array([time(size) for size in sizes])


def times_graph(model: TwoNicheModel, largest: int) -> Graph:
    """Extinction and convergence times against population size."""
    sizes = sizes_up_to(largest, 50)
    exact = sizes_up_to(min(largest, EXACT_LIMIT), 50 if largest <= 300 else 16)
    x = np.array(sizes, float)
    series = [
        Series("extinction, approx.", x, extinction_times(model, sizes, approximate=True), 1, "dashed"),
        Series("extinction, exact", np.array(exact, float), extinction_times(model, exact), 0),
    ]
    if model.regime != "drift":
        times = [1.0 if model.regime == "no overlap" else model.convergence_time(size) for size in sizes]
        logs = [math.log10(time) if time and time >= 1 else math.nan for time in times]
        series.append(Series("convergence", x, np.array(logs), 2))
    return Graph("Extinction and convergence times", "population", "generations", series, "log10")
