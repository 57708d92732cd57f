"""A comparison's curves. Every finished run is in each of them at every generation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from niche_tui.charts.graphs import Graph, Hue, Series
from niche_tui.common.arrays import Floats
from niche_tui.comparisons.records import Comparison, Group


class Curves(NamedTuple):
    """At the comparison's `curve_generations`. Those of shape (3, points) are the quartiles across runs."""

    fitted: Floats
    outcome: Floats  # the share of runs solved; for species, the share that have lost none
    best_error: Floats
    cover_variance: Floats


def curves(comparison: Comparison, group: Group) -> Curves:
    grid, trials = comparison.curve_generations, group.trials
    ended = _share_by(grid, [trial.ended_at for trial in trials])
    return Curves(
        _share_by(grid, [trial.fitted_at for trial in trials]),
        1 - ended if comparison.of_species else ended,
        _quartiles(len(grid), [trial.best_error for trial in trials]),
        _quartiles(len(grid), [trial.cover_variance for trial in trials]),
    )


def _share_by(grid: list[int], moments: list[int | None]) -> Floats:
    reached = np.searchsorted(sorted(moment for moment in moments if moment is not None), grid, side="right")
    return reached / (len(moments) or np.nan)


def _quartiles(points: int, runs: list[list[float]]) -> Floats:
    """A run that stopped early holds its last value."""
    runs = [values for values in runs if values]
    held = np.full((len(runs) or 1, points), np.nan)
    for row, values in zip(held, runs, strict=False):
        row[: len(values)], row[len(values) :] = values, values[-1]
    return np.quantile(held, [0.25, 0.5, 0.75], axis=0)


def label(comparison: Comparison, group: Group) -> str:
    sizes = {other.population for other in comparison.groups}
    return group.treatment if len(sizes) == 1 else f"{group.treatment} {group.population:,}"


def hue(comparison: Comparison, number: int) -> Hue:
    """A treatment keeps its usual colour when that tells the groups apart."""
    return comparison.groups[number].treatment if len(comparison.treatments) == len(comparison.groups) else number


def graphs(comparison: Comparison, shown: Sequence[int] | None = None) -> list[Graph]:
    """The outcome, best error and cover variance of the groups with these numbers, or of all."""
    x = np.array(comparison.curve_generations, float)
    outcome, error, variance = list[Series](), list[Series](), list[Series]()
    for number in range(len(comparison.groups)) if shown is None else shown:
        group = comparison.groups[number]
        name, colour, drawn = label(comparison, group), hue(comparison, number), curves(comparison, group)
        outcome.append(Series(name, x, drawn.outcome, colour))
        for (low, middle, high), series in ((drawn.best_error, error), (drawn.cover_variance, variance)):
            series.append(Series(name, x, middle, colour, spread=(low, high)))
    title = "Runs with no species lost" if comparison.of_species else "Runs solved"
    return [
        Graph(title, "generation", "share of runs", outcome, "percent", top=1),
        Graph("Best error", "generation", "median, quartiles", error, "percent"),
        Graph("Cover variance", "generation", "median, quartiles", variance),
    ]
