"""A comparison's counts, and its table in words."""

import math
from collections.abc import Iterable
from statistics import NormalDist, fmean, median
from typing import NamedTuple

from msgspec import Struct

from niche_tui.common.text import counted, recall_text
from niche_tui.comparisons.records import Comparison, Group

Interval = tuple[float, float]
Z_95 = NormalDist().inv_cdf(0.975)


class Result(Struct, kw_only=True, omit_defaults=True):
    """One group's figures, as `compare --json` prints them."""

    treatment: str
    population: int
    runs: int
    fitted: int
    solved: int
    evaluations: int
    cpu_seconds: float
    fitted_interval: Interval
    solved_interval: Interval
    median_generations: float | None  # to a solution or the first extinction; none if it lies past the limit
    p_value: float | None
    survived: int | None = None  # runs that lost no species
    survived_interval: Interval | None = None
    mean_surviving: float | None = None
    median_test_accuracy: float | None = None
    median_baseline_accuracy: float | None = None
    median_recall: dict[str, float | None] = {}


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]


def wilson(count: int, runs: int) -> Interval:
    """The 95% score interval for a proportion. It is written out because the screen starts without scipy."""
    if not runs:
        return 0.0, 1.0
    centre, reach = count + Z_95**2 / 2, Z_95 * math.sqrt(count * (runs - count) / runs + Z_95**2 / 4)
    low, high = ((centre + side) / (runs + Z_95**2) for side in (-reach, reach))
    return low if count else 0.0, high if count < runs else 1.0


def results(comparison: Comparison) -> list[Result]:
    return [_result(group, p) for group, p in zip(comparison.groups, comparison.p_values, strict=True)]


def _result(group: Group, p_value: float | None) -> Result:
    trials, runs = group.trials, len(group.trials)
    fitted, solved = sum(t.fitted_at is not None for t in trials), sum(t.solved_at is not None for t in trials)
    # Every censored run is censored at the limit, so it simply ranks last.
    middle = median([math.inf if t.ended_at is None else t.ended_at for t in trials] or [math.inf])
    result = Result(
        treatment=group.treatment,
        population=group.population,
        runs=runs,
        fitted=fitted,
        solved=solved,
        evaluations=group.population * sum(t.generations + 1 for t in trials),
        cpu_seconds=round(sum(t.cpu_seconds for t in trials), 6),
        fitted_interval=wilson(fitted, runs),
        solved_interval=wilson(solved, runs),
        median_generations=middle if middle < math.inf else None,
        p_value=p_value,
    )
    if surviving := [t.surviving for t in trials if t.surviving is not None]:
        result.survived = sum(t.first_extinction is None for t in trials)
        result.survived_interval, result.mean_surviving = wilson(result.survived, runs), fmean(surviving)
    if accuracies := [t.test_accuracy for t in trials if t.test_accuracy is not None]:
        result.median_test_accuracy = median(accuracies)
        result.median_baseline_accuracy = _median(t.baseline_accuracy for t in trials)
        result.median_recall = {name: _median(t.recall.get(name) for t in trials) for name in trials[0].recall}
    return result


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def table(comparison: Comparison) -> Table:
    species, rows = comparison.of_species, []
    tested = has_test_rows(comparison)  # a rule set is solved as soon as it is fitted, so that column can give way
    outcomes = ["accuracy (baseline)" if tested else "fitted", "solved", "median"]
    outcomes = ["lost none", "left", "1st loss"] if species else outcomes
    for group, result in zip(comparison.groups, results(comparison), strict=True):
        runs, middle, p = result.runs, result.median_generations, result.p_value
        if species:
            counts = [_with_interval(result.survived or 0, runs), f"{result.mean_surviving or 0:.1f}"]
        elif tested:
            baseline = "-" if result.median_baseline_accuracy is None else f"{result.median_baseline_accuracy:.1%}"
            counts = [f"{result.median_test_accuracy or 0:.1%} ({baseline})", _with_interval(result.solved, runs)]
        else:
            counts = [_with_interval(result.fitted, runs), _with_interval(result.solved, runs)]
        figures = [
            *counts,
            f">{comparison.limit:,}" if middle is None else f"{middle:,.10g}",
            "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
        ]
        progress = f"{runs:,}" if runs == group.planned else f"{runs:,}/{group.planned:,}"
        rows.append([group.treatment, f"{group.population:,}", progress, *(figures if runs else [""] * 4)])
    return Table(["treatment", "size", "runs", *outcomes, "p"], rows)


def has_test_rows(comparison: Comparison) -> bool:
    return any(trial.test_accuracy is not None for group in comparison.groups for trial in group.trials[:1])


def _with_interval(count: int, runs: int) -> str:
    return f"{count:,} {bracketed(wilson(count, runs))}"


def bracketed(interval: Interval) -> str:
    """Padded, so that the figures before a column of them line up."""
    return f"({interval[0] * 100:.0f}-{interval[1]:.0%})".rjust(9)


def notes(comparison: Comparison) -> list[str]:
    """How to read the table and the curves."""
    if comparison.of_species:
        middle = "Left: species at the end, on average. 1st loss: its median generation."
        ends = "A run that loses no species is censored at the limit. One down to a single species"
    else:
        middle = "Median: generations to solve."
        if has_test_rows(comparison):
            middle += " Accuracy: its median on the held-out rows, and that of always answering the commonest class."
        ends = "An unsolved run is censored at the limit. A solved run"
    test = f" p: log-rank test against {comparison.treatments[0]}." * (len(comparison.treatments) > 1)
    return [
        f"In brackets: 95% Wilson interval. {middle}{test}",
        f"{ends} {'goes on to the limit' if comparison.full else 'stops, and holds its last values in the curves'}.",
        *(
            f"Median recall, {result.treatment} {result.population:,}: {recall_text(result.median_recall)}."
            for result in results(comparison)
            if result.median_recall
        ),
    ]


def progress(comparison: Comparison) -> str:
    runs = counted(comparison.planned, "run")
    return runs if comparison.status == "finished" else f"{comparison.done:,} of {runs}"


def title(comparison: Comparison) -> str:
    return f"{comparison.outline.name}: {progress(comparison)}, {comparison.status}; {seed_span(comparison)}"


def seed_span(comparison: Comparison) -> str:
    seeds = max(map(comparison.seeds, comparison.groups), key=len)
    return f"seed {seeds[0]}" if len(seeds) == 1 else f"seeds {seeds[0]}-{seeds[-1]}"
