"""McKay's tables 6 to 8 and 11 to 13 (2000), beside our own runs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from niche_tui.charts.graphs import Graph, Series
from niche_tui.comparisons.curves import curves
from niche_tui.comparisons.estimates import Interval, wilson
from niche_tui.comparisons.plan import plan
from niche_tui.comparisons.records import Comparison, Group
from niche_tui.problems.files import load_problem


class Printed(NamedTuple):
    """One of his tables: for each treatment and population, the percentage of runs that fitted."""

    problem: str
    runs: int
    cells: dict[tuple[str, int], int]


def _treatments(size: int, *percentages: int) -> dict[tuple[str, int], int]:
    return {(name, size): cell for name, cell in zip(("raw", "ramped", "shared"), percentages, strict=True)}


def _sizes(largest: int, step: int, raw: int, *shared: int) -> dict[tuple[str, int], int]:
    return {("raw", largest): raw} | {("shared", largest - place * step): cell for place, cell in enumerate(shared)}


TABLES = {
    6: Printed("mux6", 100, _treatments(500, 84, 100, 100)),
    7: Printed("mux11", 100, _treatments(500, 50, 99, 99)),
    8: Printed("member", 100, _treatments(1000, 63, 79, 79)),
    11: Printed("mux6", 100, _sizes(500, 50, 84, 100, 100, 98, 99, 99, 97, 91, 89, 74, 52)),
    12: Printed("mux11", 50, _sizes(500, 100, 60, 100, 100, 98, 90, 26)),
    # The paper gives both 50 and 100 runs for this one, but 50 runs cannot give an odd percentage.
    13: Printed("member", 100, _sizes(1000, 100, 63, 79, 77, 79, 61, 65, 68, 66, 46, 39, 19)),
}


class Row(Struct, kw_only=True):
    table: int
    problem: str
    treatment: str
    population: int
    paper_percent: int
    paper_interval: Interval
    runs: int
    fitted: int
    fitted_interval: Interval
    solved: int
    solved_interval: Interval
    first_fit_solved: int  # runs whose first fit, where he stopped, was right on every case


def plans(runs: int | None, seed: int) -> Iterator[Comparison]:
    """One for each problem, at his numbers of runs by default. A cell that is in two tables is run once."""
    wanted: dict[str, dict[tuple[str, int], int]] = {}
    for table in TABLES.values():
        for cell in table.cells:
            wanted.setdefault(table.problem, {}).setdefault(cell, table.runs if runs is None else runs)
    for problem, cells in wanted.items():
        yield plan(load_problem(problem), [Group(*cell, count) for cell, count in cells.items()], {"seed": seed})


def rows(comparisons: Mapping[str, Comparison], runs: int | None) -> list[Row]:
    """For the cells that have any runs."""
    found = []
    for number, table in TABLES.items():
        groups = comparisons[table.problem].groups if table.problem in comparisons else []
        by_cell = {(group.treatment, group.population): group.trials[: runs or table.runs] for group in groups}
        for (treatment, population), percentage in table.cells.items():
            if trials := by_cell.get((treatment, population)):
                fitted = [trial for trial in trials if trial.fitted_at is not None]
                solved = [trial for trial in trials if trial.solved_at is not None]
                row = Row(
                    table=number,
                    problem=table.problem,
                    treatment=treatment,
                    population=population,
                    paper_percent=percentage,
                    paper_interval=wilson(percentage * table.runs // 100, table.runs),
                    runs=len(trials),
                    fitted=len(fitted),
                    fitted_interval=wilson(len(fitted), len(trials)),
                    solved=len(solved),
                    solved_interval=wilson(len(solved), len(trials)),
                    first_fit_solved=sum(trial.solved_at == trial.fitted_at for trial in solved),
                )
                found.append(row)
    return found


def graphs(comparisons: Mapping[str, Comparison], found: list[Row]) -> dict[int, Graph]:
    """For each table that has rows."""
    drawn = {}
    for number in dict.fromkeys(row.table for row in found):
        own, problem = [row for row in found if row.table == number], TABLES[number].problem
        if number <= 8:
            title, series = f"Table {number}: {problem}, fitted (dashed: solved)", _by_generation(comparisons[problem])
            drawn[number] = Graph(title, "generation", "share of runs", series, "percent", top=1)
        else:
            title = f"Table {number}: {problem}, shared, by population"
            drawn[number] = Graph(title, "population", "share of runs", _by_size(own), "percent", top=1)
    return drawn


def _by_generation(comparison: Comparison) -> list[Series]:
    x, series = np.array(comparison.curve_generations, float), []
    for group in comparison.groups[:3]:
        name, shares = group.treatment, curves(comparison, group)
        series += [Series("", x, shares.outcome, name, "dashed"), Series(name, x, shares.fitted, name)]
    return series


def _by_size(own: list[Row]) -> list[Series]:
    shared = [row for row in reversed(own) if row.treatment == "shared"]
    x = np.array([row.population for row in shared], float)
    low, high = np.array([row.fitted_interval for row in shared]).reshape(-1, 2).T
    return [
        *(
            Series(f"raw {row.population:,}, fitted", x, np.full(len(x), row.fitted / row.runs), "raw", "dotted")
            for row in own
            if row.treatment == "raw"
        ),
        Series("solved", x, np.array([row.solved / row.runs for row in shared]), "shared", "dashed"),
        Series("fitted", x, np.array([row.fitted / row.runs for row in shared]), "shared", spread=(low, high)),
        Series("McKay", x, np.array([row.paper_percent / 100 for row in shared]), 3, "points"),
    ]
