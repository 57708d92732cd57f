"""Horn and Goldberg's answers for one pair of niches."""

import math

import numpy as np
from msgspec import Struct

from niche_tui.charts.graphs import Graph, Series
from niche_tui.common.arrays import Floats
from niche_tui.common.text import counted, percent, power_of_ten
from niche_tui.measures.two_niches import EXACT_LIMIT, TwoNicheModel
from niche_tui.papers.questions import Question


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


def forecast(question: Question) -> Forecast:
    model = TwoNicheModel(question.fitness_ratio, question.overlap)
    population, generations = question.population, question.generations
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


def in_words(answers: Forecast) -> dict[str, str]:
    share, regime, needed = answers.equilibrium, answers.regime, answers.smallest_population
    resting = "none: the species are alike, and only drift"
    if share is not None:
        resting = f"A {percent(share)}, B {percent(1 - share)}"
        if regime == "complete overlap":
            resting += ": the overlap is complete, so one is lost"
    if answers.convergence_time is not None:
        converging = f"{answers.convergence_time:.2f} generations from one copy of A (beta {answers.beta:.3g})"
    else:
        reasons = {"no overlap": "1 generation, since there is no overlap", "drift": "none: there is no equilibrium"}
        converging = reasons.get(regime, "none: the equilibrium holds one copy of A or fewer")
    precision = "exact" if answers.exact else f"approximate: exact times end at {EXACT_LIMIT:,}"
    formulas = {"drift": "2 N ln 2", "complete overlap": "equation 14, which fails here"}
    lasting = f"both for {counted(answers.generations, 'generation')}"
    sized = f"none that can be run keeps {lasting}"
    if needed:
        sized = f"{'about ' if needed > EXACT_LIMIT else ''}{needed:,} keeps {lasting}, on average"
    return {
        "Two niches": f"ratio {answers.fitness_ratio:g}, overlap {answers.overlap:g} "
        f"and population {answers.population:,}",
        "Equilibrium": resting,
        "Convergence time": converging,
        "Extinction time": f"{power_of_ten(answers.log10_extinction_time)} generations ({precision})",
        "  by approximation": f"{power_of_ten(answers.log10_extinction_time_approx)} generations "
        f"({formulas.get(regime, 'equation 14')})",
        "Smallest population": sized,
    }


def graph_of(answers: Forecast) -> Graph:
    """It reaches the smallest population that would do, unless that is far off."""
    needed, population = answers.smallest_population or 0, answers.population
    largest = max(20, population, needed if needed <= 10 * population else 0)
    return times_graph(TwoNicheModel(answers.fitness_ratio, answers.overlap), largest)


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
