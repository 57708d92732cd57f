"""What a worker does: runs that measure only what a comparison reports."""

import time
from functools import lru_cache

import msgspec
import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.common.records import Settings, Values
from niche_tui.comparisons.records import Trial
from niche_tui.engine.evolution import Evolution
from niche_tui.measures.outcome import Outcome, Verdict
from niche_tui.problems.files import problem_from
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import settle


def run_trials(encoded: bytes, values: Values, seeds: range, grid: list[int], full: bool) -> list[Trial]:
    """`encoded` is the problem, as JSON. The curves are measured at the generations in `grid`."""
    _load_kernels(encoded, values["treatment"], values["selection"])
    return [_trial(_problem(encoded), settings, grid, full) for settings in _seeded(encoded, values, seeds)]


def trace_species(encoded: bytes, values: Values, seeds: range, species: str) -> Floats:
    """(runs, generations) one species' share."""
    runs = []
    for settings in _seeded(encoded, values, seeds):
        evolution = Evolution(_problem(encoded), settings)
        runs.append(evolution.population.shares_of([species]))
        for _ in range(settings.generations):
            evolution.step()
            runs[-1] += evolution.population.shares_of([species])
    return np.array(runs)


def _trial(problem: Problem, settings: Settings, grid: list[int], full: bool) -> Trial:
    began = time.thread_time()  # a cluster's worker may have several threads
    evolution = Evolution(problem, settings)
    population = evolution.population
    outcome, champion = Outcome(), None
    verdicts: list[Verdict] = []
    spreads: list[float] = []  # the cover variance, or without cases the mean distance
    offers = problem.offers()
    for generation in range(settings.generations + 1):
        if generation:
            evolution.step()
        verdict = population.judge()
        outcome.add(generation, verdict)
        if (offers.held_out or not offers.cases) and not population.keeps_champion:
            champion = population.champion(champion) or champion
        over = not full and verdict.final
        if over or generation == grid[len(verdicts)]:
            hits = population.hits
            verdicts.append(verdict)
            spreads.append(hits.variance(hits.cover) if offers.cases else hits.mean_distance)
        if over:
            break
    if population.keeps_champion:
        champion = population.champion(None)
    accuracy = champion.accuracy if champion and champion.check_error is not None else None
    spreads = np.round(spreads, 8).tolist()
    return Trial(
        seed=settings.seed or 0,
        generations=generation,
        fitted_at=outcome.fitted_at,
        solved_at=outcome.solved_at,
        first_extinction=outcome.first_extinction,
        surviving=verdict.surviving,
        test_accuracy=accuracy.test if accuracy else None,
        baseline_accuracy=accuracy.baseline if accuracy else None,
        recall=accuracy.recall if accuracy else {},
        test_r2=champion.fit.test_r2 if champion and champion.fit else None,
        best_error=[float(f"{each.best_error:.8g}") for each in verdicts] if offers.cases else [],
        cover_variance=spreads if offers.cases else [],
        best_fitness=champion.fitness if champion else None,
        fitness_curve=[] if offers.cases else [each.best_fitness for each in verdicts],
        distance_curve=[] if offers.cases else spreads,
        peaks_held=verdict.peaks_held,
        peaks_curve=[each.peaks_held for each in verdicts if each.peaks_held is not None],
        cpu_seconds=round(time.thread_time() - began, 6),
    )


def _seeded(encoded: bytes, values: Values, seeds: range) -> list[Settings]:
    settings = settle(_problem(encoded), values)
    return [msgspec.structs.replace(settings, seed=seed) for seed in seeds]


@lru_cache(maxsize=2)
def _problem(encoded: bytes) -> Problem:
    return problem_from(msgspec.json.decode(encoded))


@lru_cache(maxsize=16)
def _load_kernels(encoded: bytes, treatment: str, selection: str) -> None:
    """A tiny run, so that no real one is charged for compiling."""
    tiny = {"treatment": treatment, "selection": selection, "population": 8, "generations": 4, "seed": 0}
    _trial(_problem(encoded), settle(_problem(encoded), tiny), [0, 4], full=True)
