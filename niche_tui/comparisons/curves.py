"""A comparison's curves and charts. Every finished run is in each curve at every generation."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from niche_tui.charts.graphs import Graph, Hue, Series
from niche_tui.charts.session import on_error_scale, raced_figure
from niche_tui.common.arrays import Floats
from niche_tui.common.records import LARGEST_ERROR
from niche_tui.comparisons.estimates import Sample, kaplan_meier, wilson
from niche_tui.comparisons.outcomes import FIRST_LOSS, PEAKS_HELD, TIME_TO_FIT, TIME_TO_SOLVE, Measure, measure_of
from niche_tui.comparisons.records import Comparison, Group, Trial
from niche_tui.comparisons.results import Result, results
from niche_tui.comparisons.schedules import SWITCH, read_schedule
from niche_tui.comparisons.wording import label
from niche_tui.treatments import TREATMENTS


class Trace(NamedTuple):
    """A figure that each run records as it goes."""

    name: str
    title: str
    of: Callable[[Trial], Sequence[float | None]]


def traces(comparison: Comparison) -> list[Trace]:
    if comparison.outline.offers.cases:
        found = [
            Trace("best_error", raced_figure(comparison.outline)[0], lambda trial: trial.best_error),
            Trace("cover_variance", "Cover variance", lambda trial: trial.cover_variance),
        ]
    else:
        found = [
            Trace("best_fitness", "Best fitness", lambda trial: trial.fitness_curve),
            Trace("mean_distance", "Mean distance", lambda trial: trial.distance_curve),
        ]
    if any(trial.peaks_curve for group in comparison.groups for trial in group.trials[:1]):
        found.insert(0, Trace("peaks_held", "Peaks held", lambda trial: trial.peaks_curve))
    if (metric := comparison.metric) and metric not in (trace.name for trace in found):
        found.insert(0, Trace(metric, metric, lambda trial: trial.metric_curve))
    return found


class Curves(NamedTuple):
    """At the comparison's `curve_generations`, and NaN past the group's end."""

    fitted: Floats
    outcome: Floats  # the share of runs solved; for species, the share that have lost none
    quartiles: dict[str, Floats]  # (3, points) across runs, for each trace


def curves(comparison: Comparison, group: Group) -> Curves:
    grid, trials, species = comparison.curve_generations, group.trials, comparison.of_species
    ended = _share_by(grid, (FIRST_LOSS if species else TIME_TO_SOLVE).sample(trials))
    drawn = Curves(
        _share_by(grid, TIME_TO_FIT.sample(trials)),
        1 - ended if species else ended,
        {trace.name: _quartiles(len(grid), list(map(trace.of, trials))) for trace in traces(comparison)},
    )
    points = bisect_left(grid, comparison.limit_of(group)) + 1 if trials else 0
    for values in (drawn.fitted, drawn.outcome, *drawn.quartiles.values()):
        values[..., points:] = np.nan
    return drawn


def _share_by(grid: list[int], times: Sample) -> Floats:
    moments, shares = kaplan_meier(times)
    return np.concatenate([[0.0], shares])[np.searchsorted(moments, grid, side="right")]


def _quartiles(points: int, runs: list[Sequence[float | None]]) -> Floats:
    """A run that stopped early holds its last value. A quartile that rests on a run with no finite error is NaN."""
    held = np.full((len(runs) or 1, points), np.nan)
    for row, values in zip(held, runs, strict=False):
        row[: len(values)] = np.array(values, float)
        row[len(values) :] = row[len(values) - 1]
    quartiles = np.quantile(held, [0.25, 0.5, 0.75], axis=0)
    if (held == LARGEST_ERROR).any():
        quartiles[np.quantile(held, [0.25, 0.5, 0.75], axis=0, method="higher") == LARGEST_ERROR] = np.nan
    gaps = np.isnan(held).any(axis=0) & ~np.isnan(held).all(axis=0)  # only these need the slow way
    if gaps.any():
        quartiles[:, gaps] = np.nanquantile(held[:, gaps], [0.25, 0.5, 0.75], axis=0)
    return quartiles


def hues(comparison: Comparison) -> list[Hue]:
    """A treatment keeps its usual colour when that tells the lines apart. The groups along a sweep share one."""
    sweep = sweep_of(comparison)
    keys = [key for key in comparison.varied() if not sweep or key != sweep.key] or comparison.varied()
    return _hues([label(group.levels(), keys) for group in comparison.groups])


def _hues(names: list[str]) -> list[Hue]:
    distinct = list(dict.fromkeys(names))
    return list(names) if set(distinct) <= set(TREATMENTS) else [distinct.index(name) for name in names]


def graphs(comparison: Comparison) -> list[Graph]:
    """All of them, for a figure."""
    return [*filter(None, [sweep_graph(comparison)]), *group_graphs(comparison, range(len(comparison.groups)))]


def group_graphs(comparison: Comparison, shown: Sequence[int], colours: Sequence[Hue] = ()) -> list[Graph]:
    """A line for each of the groups with these numbers: how they came out, and then each trace."""
    groups, measure, x = comparison.groups, measure_of(comparison), np.array(comparison.curve_generations, float)
    varied = comparison.varied()
    colours = colours or _hues([label(group.levels(), varied) for group in groups])
    lines = [(label(groups[n].levels(), varied), colours[n], groups[n], curves(comparison, groups[n])) for n in shown]
    found = []
    if measure.timed:
        series = [
            Series(name, x, drawn.outcome, hue, spread=None if comparison.recorded else _band(x, drawn.outcome, group))
            for name, hue, group, drawn in lines
        ]
        y_label = "share of runs" if comparison.recorded else "share, 95% interval"
        found.append(Graph(_success(comparison), "generation", y_label, series, "percent", top=1))
    elif not comparison.metric and measure is not PEAKS_HELD:  # the first trace shows those
        found.append(_distribution(measure, [(name, hue, group) for name, hue, group, _ in lines]))
    for trace in traces(comparison):
        series = []
        for name, hue, _, drawn in lines:
            low, middle, high = drawn.quartiles[trace.name]
            series.append(Series(name, x, middle, hue, spread=(low, high)))
        found.append(scaled(comparison, trace, Graph(trace.title, "generation", "median, quartiles", series)))
    return found


def _band(generations: Floats, shares: Floats, group: Group) -> tuple[Floats, Floats]:
    """The 95% interval of each share of the group's runs. The past that futures have in common is certain."""
    runs, (distinct, places) = len(group.trials), np.unique(shares, return_inverse=True)
    ends = np.array([(share, share) if np.isnan(share) else wilson(round(share * runs), runs) for share in distinct])
    past = generations <= (-1 if group.at is None else group.at)
    return np.where(past, shares, ends[places, 0]), np.where(past, shares, ends[places, 1])


def scaled(comparison: Comparison, trace: Trace, graph: Graph) -> Graph:
    """With the y axis that suits the trace."""
    if trace.name == "best_error":
        return on_error_scale(graph, graded=comparison.outline.offers.graded)._replace(y_label=graph.y_label)
    if trace.name == "peaks_held":
        return graph._replace(scale="count")
    return graph if trace.name in ("cover_variance", "mean_distance") else _around_values(graph)


def _around_values(graph: Graph) -> Graph:
    """For values that may be negative, or far from 0."""
    low, high = _extent([values for series in graph.series for values in (series.y, *(series.spread or ()))])
    return graph._replace(bottom=low, top=high)


def _extent(arrays: list[Floats]) -> tuple[float, float]:
    """Round numbers that enclose the values."""
    values = np.concatenate([[], *arrays])
    if not len(values := values[np.isfinite(values)]):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    step = 10.0 ** np.floor(np.log10(max(high - low, abs(high) * 1e-3) or 1.0))
    bottom = float(np.floor(low / step) * step)
    return bottom, max(float(np.ceil(high / step) * step), bottom + step)


def _success(comparison: Comparison) -> str:
    runs = "Futures" if comparison.past else "Runs"
    return f"{runs} with no species lost" if comparison.of_species else f"{runs} solved"


def _distribution(measure: Measure, lines: list[tuple[str, Hue, Group]]) -> Graph:
    """The share of each group's runs that do as well as each value, or better. The very worst are off the axis."""
    samples = [np.sort(measure.sample(group.trials).values) for _, _, group in lines]
    shown = [0.05, 1] if measure.larger_wins else [0, 0.95]
    finite = [values[np.isfinite(values)] for values in samples]
    low, high = _extent([np.quantile(values, shown, method="nearest") for values in finite if len(values)])
    x, series = np.linspace(low, high, 401), []
    for (name, hue, _), values in zip(lines, samples, strict=True):
        reached = (
            len(values) - np.searchsorted(values, x) if measure.larger_wins else np.searchsorted(values, x, "right")
        )
        series.append(Series(name, x, reached / (len(values) or np.nan), hue))
    title = f"Runs that reach each {measure.noun}"
    return Graph(title, measure.heading, "share of runs", series, "percent", top=1, span=(low, high))


class Sweep(NamedTuple):
    """Something that is varied, and is a number."""

    key: str
    title: str
    values: list[float]  # each group's


def sweep_of(comparison: Comparison) -> Sweep | None:
    varied = comparison.varied()
    for key in sorted(varied, key=lambda key: key != "at"):
        levels = [group.levels().get(key) for group in comparison.groups]
        if key == SWITCH:
            schedules = [read_schedule(str(level)) for level in levels]
            if (
                len({tuple(schedule.values()) for schedule in schedules if schedule}) != 1
                or max(map(len, schedules)) > 1
            ):
                continue
            # A switch in the last generation is the same as none.
            levels = [min(each, default=comparison.limit) for each in schedules]
        numbers = [float(level) for level in levels if isinstance(level, int | float) and not isinstance(level, bool)]
        if len(numbers) == len(levels) and len(set(numbers)) > 1 and key != "seed":
            return Sweep(key, "generation of the switch" if key in ("at", SWITCH) else key, numbers)
    return None


def sweep_graph(comparison: Comparison, on_top: int = -1) -> Graph | None:
    """The outcome against what is swept, with its intervals. The line through group `on_top` is drawn last."""
    if not (sweep := sweep_of(comparison)):
        return None
    measure, keys = measure_of(comparison), [key for key in comparison.varied() if key != sweep.key]
    names = [label(group.levels(), keys) for group in comparison.groups]
    points: dict[str, list[tuple[float | None, ...]]] = {name: [] for name in names}
    for name, x, result in zip(names, sweep.values, results(comparison), strict=True):
        points[name].append((x, *_estimate(measure, result)))
    colours, series = dict(zip(names, _hues(names), strict=True)), []
    for name in sorted(points, key=lambda name: name == names[on_top]):
        table = np.array(points[name], float)
        across, y, low, high = np.where(np.isfinite(table), table, np.nan)[np.argsort(table[:, 0])].T
        spread = np.where(np.isnan(low), y, low), np.where(np.isnan(high), y, high)
        series += [
            Series("", across, y, colours[name], "points"),
            Series(name, across, y, colours[name], spread=spread),
        ]
    what = _success(comparison) if measure.timed else measure.heading[0].upper() + measure.heading[1:]
    title = f"{what}, by {'start' if sweep.key == 'at' else sweep.key}"
    graph = Graph(title, sweep.title, "median, 95% interval", series, span=(min(sweep.values), max(sweep.values)))
    if measure.timed:
        return graph._replace(y_label="share, 95% interval", scale="percent", top=1)
    if measure.is_count:
        return graph._replace(scale="count")
    return _around_values(graph._replace(scale="percent" if measure.is_share else "number"))


def _estimate(measure: Measure, result: Result) -> tuple[float | None, ...]:
    """With the ends of its interval."""
    if not result.runs:
        return None, None, None
    if not measure.timed:
        return result.outcome_median, *result.outcome_interval
    if result.survived is not None and result.survived_interval:
        return result.survived / result.runs, *result.survived_interval
    return result.solved / result.runs, *result.solved_interval
