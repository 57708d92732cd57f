"""Horn and Goldberg's figures 3 to 6, with the engine's runs beside their formulas."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import msgspec
import numpy as np

from niche_tui.charts.graphs import Graph, Series
from niche_tui.common.arrays import Floats
from niche_tui.comparisons.estimates import Z_95
from niche_tui.comparisons.pool import Call
from niche_tui.measures.two_niches import TwoNicheModel
from niche_tui.papers.sizing import extinction_times, sizes_up_to, times_graph
from niche_tui.problems.files import load_problem

RUNS = 200
RATIO = 2
EXTINCTION_OVERLAPS = {3: (0.0, 0.1, 0.3, 0.5), 6: (0.45,)}
LARGEST = {3: 50, 5: 200, 6: 100}
LONGEST_SIMULATED = 400  # generations, as a mean
NEVER = 100 * LONGEST_SIMULATED  # a run lasts this long with a chance of about e^-100
PATH_OVERLAPS = (0.1, 1 / 3, 0.5)
PATH_POPULATION, PATH_GENERATIONS = 100, 10
CONVERGENCE_SIZES = (10, 20, 50, 100, 150, 200)


class Setup(NamedTuple):
    figure: int
    overlap: float
    population: int

    @property
    def model(self) -> TwoNicheModel:
        return TwoNicheModel(RATIO, self.overlap)


class Point(msgspec.Struct, kw_only=True):
    """A mean over simulated runs, with its 95% interval and what theory expects of it."""

    figure: int
    overlap: float
    population: int
    generation: int | None = None
    runs: int
    theory: float
    approximation: float | None = None
    simulated: float
    low: float
    high: float


def simulations(runs: int, seed: int) -> Iterator[tuple[Setup, Call]]:
    """Each has seeds of its own, so that their errors are independent."""
    two_niche = msgspec.to_builtins(load_problem("two-niche"))
    for setup in _setups():
        figure, overlap, size = setup
        copies = size // 2 if figure in EXTINCTION_OVERLAPS else 1
        problem = msgspec.json.encode(two_niche | {"start": {"A": copies, "B": size - copies}})
        values = {"fitness_ratio": RATIO, "overlap": overlap, "population": size}
        values |= {"treatment": "shared", "selection": "proportionate"}  # type: ignore[dict-item]
        # Figure 5 asks when a mean comes within one individual of its goal, which takes a much finer mean.
        seeds = range(seed, seed + runs * (10 if figure == 5 else 1))
        seed = seeds.stop
        if figure in EXTINCTION_OVERLAPS:
            yield setup, ("run_trials", problem, values | {"generations": NEVER}, seeds, [0, NEVER], False)
        else:
            yield setup, ("trace_species", problem, values | {"generations": PATH_GENERATIONS}, seeds, "A")


def _setups() -> Iterator[Setup]:
    for figure, overlaps in EXTINCTION_OVERLAPS.items():
        for overlap in overlaps:
            for size in (4, 8, 12, 20, 30, 40, 50, 60, 70):
                setup = Setup(figure, overlap, size)
                if size <= LARGEST[figure] and 10 ** setup.model.log10_extinction_time(size) < LONGEST_SIMULATED:
                    yield setup
    yield from (Setup(4, overlap, PATH_POPULATION) for overlap in PATH_OVERLAPS)
    yield from (Setup(5, 1 / 3, size) for size in CONVERGENCE_SIZES)


def points(outcomes: dict[Setup, Any]) -> list[Point]:
    """From what the `simulations` returned."""
    found = []
    for setup, runs in sorted(outcomes.items()):
        model, size = setup.model, setup.population
        facts: list[dict[str, Any]]
        if setup.figure == 4:
            expected = model.path(1 / size, np.arange(PATH_GENERATIONS + 1.0)).tolist()
            facts = [
                {"generation": generation, "theory": theory, **_named(*means)}
                for generation, (theory, *means) in enumerate(zip(expected, *_mean(runs), strict=True))
            ]
        elif setup.figure == 5:
            middle, late, early = (_arrival(model, size, shares) for shares in _mean(runs))
            facts = [{"theory": model.convergence_time(size), **_named(middle, early, late)}]
        else:
            times = np.array([trial.generations for trial in runs], float)
            exact, rough = 10 ** model.log10_extinction_time(size), 10 ** model.log10_extinction_time_approx(size)
            facts = [{"theory": exact, "approximation": rough, **_named(*_mean(times))}]
        found += [Point(**setup._asdict(), runs=len(runs), **fact) for fact in facts]
    return found


def _named(*values: float) -> dict[str, float]:
    return dict(zip(("simulated", "low", "high"), map(float, values), strict=True))


def _mean(runs: Floats) -> tuple[Any, Any, Any]:
    """Over the first axis, with the ends of its 95% interval."""
    mean, reach = runs.mean(axis=0), Z_95 * runs.std(axis=0, ddof=1) / math.sqrt(len(runs))
    return mean, mean - reach, mean + reach


def _arrival(model: TwoNicheModel, population: int, shares: Floats) -> float:
    """When a path comes within one individual of the equilibrium. The gap decays geometrically between generations."""
    gaps = np.log(np.maximum(((model.equilibrium or 0.0) - shares) * population, 1e-9))
    return float(np.interp(0, -np.minimum.accumulate(gaps), np.arange(len(gaps))))


def graphs(found: list[Point]) -> list[Graph]:
    def simulated(figure: int, overlap: float, hue: int, label: str = "") -> Series:
        chosen = [point for point in found if (point.figure, point.overlap) == (figure, overlap)]
        x = np.array([point.generation if figure == 4 else point.population for point in chosen], float)
        values = np.array([[point.simulated, point.low, point.high] for point in chosen]).T
        y, low, high = np.log10(np.maximum(values, 1)) if figure in EXTINCTION_OVERLAPS else values
        return Series(label, x, y, hue, "points", (low, high))

    extinction, paths = [], []
    sizes = sizes_up_to(LARGEST[3], 25)
    x, generations = np.array(sizes, float), np.arange(PATH_GENERATIONS + 1.0)
    for hue, overlap in enumerate(EXTINCTION_OVERLAPS[3]):
        model = TwoNicheModel(RATIO, overlap)
        extinction += [
            Series("", x, extinction_times(model, sizes, approximate=True), hue, "dashed"),
            Series(f"overlap {overlap:g}", x, extinction_times(model, sizes), hue),
            simulated(3, overlap, hue),
        ]
    for hue, overlap in enumerate(PATH_OVERLAPS):
        path = TwoNicheModel(RATIO, overlap).path(1 / PATH_POPULATION, generations)
        label = f"overlap {Fraction(overlap).limit_denominator(10)}"
        paths += [Series(label, generations, path, hue), simulated(4, overlap, hue)]
    sizes = sizes_up_to(LARGEST[5], 100)
    times = np.array([TwoNicheModel(RATIO, 1 / 3).convergence_time(size) for size in sizes], float)
    convergence = [Series("equation 18", np.array(sizes, float), times, 0), simulated(5, 1 / 3, 1, "simulated")]
    both = times_graph(TwoNicheModel(RATIO, 0.45), LARGEST[6])
    return [
        Graph("Figure 3: extinction time (dashed: approximate)", "population", "generations", extinction, "log10"),
        Graph("Figure 4: convergence from one copy of A", "generation", "share of A", paths, "percent", top=1),
        Graph("Figure 5: convergence time, overlap 1/3", "population", "generations", convergence),
        both._replace(title="Figure 6: both times, overlap 0.45", series=[*both.series, simulated(6, 0.45, 0)]),
    ]
