"""Laying out a comparison, and refusing one that cannot be run."""

from collections.abc import Mapping, Sequence

import msgspec

from niche_tui.common.arrays import MAX_MEMORY
from niche_tui.common.errors import InputError
from niche_tui.common.records import FORMAT
from niche_tui.common.spelling import option
from niche_tui.comparisons.records import MAX_COMPARED, MAX_POINTS, MAX_RUNS, Comparison, Group
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import check_treatment, settle

DENSE_GENERATIONS = 400


def crossed(
    problem: Problem, names: list[str], sizes: list[int], runs: int, chosen: Mapping[str, object]
) -> list[Group]:
    """Every treatment at every population size. What is not given comes from the settings, or the problem."""
    names = names or [str(chosen.get("treatment", ",".join(problem.compared())))]
    treatments = dict.fromkeys(check_treatment(part.strip()) for name in names for part in name.split(","))
    populations = dict.fromkeys(sizes or [settle(problem, {**chosen, "treatment": "raw"}).population])
    return [Group(treatment, size, runs) for size in populations for treatment in treatments]


def plan(problem: Problem, groups: Sequence[Group], chosen: Mapping[str, object], full: bool = False) -> Comparison:
    """A comparison with no runs yet. Every group gets the same seeds, counting up from the one in the settings."""
    if len(groups) > MAX_COMPARED:
        raise InputError(f"That makes {len(groups):,} pairs of treatment and population; the most is {MAX_COMPARED}.")
    runs = sum(group.planned for group in groups)
    if runs > MAX_RUNS or min(group.planned for group in groups) < 1:
        raise InputError(f"{option('runs')} must be from 1 to {MAX_RUNS // len(groups):,} here.")
    first = settle(problem, {**chosen, "treatment": groups[0].treatment, "population": groups[0].population})
    comparison = Comparison(
        format=FORMAT,
        kind="comparison",
        status="running",
        outline=problem.outline(),
        settings=msgspec.to_builtins(first),
        full=full,
        curve_generations=_curve_generations(first.generations, MAX_POINTS // runs),
        p_values=[None] * len(groups),
        problem=msgspec.to_builtins(problem),
        groups=list(groups),
    )
    for group in groups:
        settle(problem, comparison.settings_of(group, comparison.seeds(group)[-1]))
    return comparison


def _curve_generations(limit: int, most: int) -> list[int]:
    """Every one at first, and then ever fewer, since most runs end long before a generous limit."""
    grid = [0]
    while grid[-1] < limit:
        grid.append(min(limit, grid[-1] + 1 + grid[-1] // DENSE_GENERATIONS))
    return [*grid[: -1 : -(-len(grid) // most)], limit]


def most_jobs(problem: Problem, comparison: Comparison) -> int:
    """How many runs can go at once, within the memory that one run is allowed."""
    largest = max(comparison.groups, key=lambda group: group.population)
    each = problem.bytes_per_individual(settle(problem, comparison.settings_of(largest, 0))) * largest.population
    return max(1, min(comparison.planned, int(MAX_MEMORY / each)))
