"""A comparison in words: its title, its table, how to read that, and for futures what they came to."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from niche_tui.common.records import Values
from niche_tui.common.text import counted, recall_text
from niche_tui.comparisons.estimates import Interval, wilson
from niche_tui.comparisons.outcomes import (
    FIRST_LOSS,
    SPECIES_LEFT,
    TIME_TO_FIT,
    TIME_TO_SOLVE,
    Measure,
    measure_of,
    progress_of,
)
from niche_tui.comparisons.records import Comparison, Group
from niche_tui.comparisons.results import Result, results
from niche_tui.comparisons.schedules import SWITCH, schedule_text

HEADINGS = {"population": "size", "at": "from"}
MOST_NAMED = 8  # groups in a sentence


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]


def level_text(value: object) -> str:
    """One of the values of something that is varied."""
    if value is None:
        return "-"
    return f"{value:,}" if type(value) is int else f"{value:.6g}" if isinstance(value, float) else str(value)


def label(levels: Values, keys: Iterable[str]) -> str:
    """Names a group by these of its levels."""
    parts = []
    for key in keys:
        if (value := levels.get(key)) is not None:
            parts.append(str(value) if key == "treatment" else f"{HEADINGS.get(key, key)} {level_text(value)}")
    return ", ".join(parts) or str(levels["treatment"])


def table(comparison: Comparison) -> Table:
    measure, found = measure_of(comparison), results(comparison)
    keys = dict.fromkeys(["treatment", *comparison.varied(), "at" if comparison.past else "population"])
    columns = _figures(comparison, measure, found) if comparison.done else []  # the runs decide the measure
    rows = []
    for group, result in zip(comparison.groups, found, strict=True):
        runs = f"{result.runs:,}" if result.runs == group.planned else f"{result.runs:,}/{group.planned:,}"
        figures = [cell(group, result) if result.runs else "" for _, cell in columns]
        rows.append([*(level_text(group.levels().get(key)) for key in keys), runs, *figures])
    return Table([*(HEADINGS.get(key, key) for key in keys), "runs", *(heading for heading, _ in columns)], rows)


def _figures(
    comparison: Comparison, measure: Measure, found: list[Result]
) -> list[tuple[str, Callable[[Group, Result], str]]]:
    """The columns that have something to say, each with its heading."""
    columns: list[tuple[str, Callable[[Group, Result], str]]] = []
    if _lengths_differ(comparison):
        columns.append(("length", lambda group, _: _span(trial.generations for trial in group.trials)))
    if comparison.of_species:
        columns.append(("lost none", lambda _, result: _with_interval(result.survived or 0, result.runs)))
        columns.append(("left", lambda _, result: f"{result.mean_surviving or 0:.1f}"))
    if any(result.fitted != result.solved for result in found):
        columns.append(("fitted", lambda _, result: _with_interval(result.fitted, result.runs)))
    if any(result.solved for result in found):
        columns.append(("solved", lambda _, result: _with_interval(result.solved, result.runs)))
    if any(result.held_all is not None for result in found):
        columns.append(("held all", lambda _, result: _with_interval(result.held_all or 0, result.runs)))
    columns.append((measure.heading, lambda group, result: _estimate(measure, group, result)))
    if any(result.median_baseline_accuracy is not None for result in found):
        columns.append(("baseline", lambda _, result: _or_dash("{:.1%}".format, result.median_baseline_accuracy)))
    if len(found) > 1:
        wins = "higher" if comparison.metric else "wins"
        columns.append((wins, lambda _, result: _or_dash("{:.0%}".format, result.effect)))
        columns.append((f"p({measure.tested})", lambda _, result: _or_dash(_p_text, result.holm_p_value)))
    return columns


def table_of_runs(comparison: Comparison, group: Group) -> Table:
    """How each of a group's runs came out."""
    measure, trials = measure_of(comparison), group.trials
    shown = [FIRST_LOSS, SPECIES_LEFT] if comparison.of_species else [progress_of(comparison)]
    if any(trial.solved_at is not None for trial in trials):
        shown.insert(0, TIME_TO_SOLVE)
    if any(trial.fitted_at != trial.solved_at for trial in trials):
        shown.insert(0, TIME_TO_FIT)
    if measure.name not in (each.name for each in shown):
        shown.insert(0, measure)
    rows = [
        [Path(trial.session).stem[-20:] if trial.session else str(trial.seed)]
        + [_or_dash(each.text, each.of(trial)) for each in shown]
        for trial in trials
    ]
    first = "run" if comparison.recorded else "stream" if comparison.past else "seed"
    return Table([first, *(each.heading for each in shown)], rows)


def _lengths_differ(comparison: Comparison) -> bool:
    return comparison.recorded and len({t.generations for group in comparison.groups for t in group.trials}) > 1


def _some_stopped(comparison: Comparison) -> bool:
    limits = map(comparison.limit_of, comparison.groups)
    return any(
        trial.generations < limit
        for group, limit in zip(comparison.groups, limits, strict=True)
        for trial in group.trials
    )


def _span(numbers: Iterable[int]) -> str:
    first, *others = sorted(set(numbers))
    return f"{first:,}-{others[-1]:,}" if others else f"{first:,}"


def _or_dash(text: Callable[[float], str], value: float | None) -> str:
    return "-" if value is None else text(value)


def _p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _estimate(measure: Measure, group: Group, result: Result) -> str:
    """The median, with its interval if there is one."""
    middle, (low, high) = result.outcome_median, result.outcome_interval
    end = max(trial.generations for trial in group.trials)
    if middle is None:
        return f">{end:,}"
    if low is None:
        return measure.text(middle)
    unbounded = f"{end:,}+" if measure.timed else "none"
    first, last = measure.text(low), unbounded if high is None else measure.text(high)
    between = " to " if "-" in first + last else "-"
    return f"{measure.text(middle)} ({first.removesuffix('%')}{between}{last})"


def _with_interval(count: int, runs: int) -> str:
    """Padded on the right, so that the count stays beside its interval and apart from the column before."""
    interval = bracketed(wilson(count, runs))
    return f"{count:,} {interval.lstrip().ljust(len(interval))}"


def bracketed(interval: Interval) -> str:
    """Padded, so that the figures before a column of them line up."""
    return f"({interval[0] * 100:.0f}-{interval[1]:.0%})".rjust(9)


def baseline_text(comparison: Comparison) -> str:
    """What each group is tested against."""
    first = comparison.tested_level()
    others = [key for key in comparison.varied() if key != first]
    alike = " and ".join("start" if key == "at" else HEADINGS.get(key, key) for key in others)
    name = label(comparison.groups[0].levels(), [first])
    return f"{name} with the same {alike}" if alike and not comparison.recorded else name


def notes(comparison: Comparison) -> list[str]:
    """How to read the table and the curves."""
    if not comparison.done:
        return []
    measure, found = measure_of(comparison), results(comparison)
    lines = [f"{measure.heading}: {measure.meaning}, as the median over runs. In brackets: 95% intervals."]
    if comparison.of_species:
        lines[0] += " left: species at the end, on average."
    if any(result.median_baseline_accuracy is not None for result in found):
        lines[0] += " baseline: the accuracy of always answering the commonest class."
    if tests := " or ".join(dict.fromkeys(result.test for result in found if result.test)):
        wins = "higher: how often a run is above" if comparison.metric else "wins: how often a run beats"
        lines.append(
            f"{wins} one of {baseline_text(comparison)}; 50% is no difference. "
            f"p({measure.tested}): {tests} test of the same difference, with Holm's correction."
        )
    ends = []
    if measure.timed:
        ends.append(
            f"{'A run that loses none' if comparison.of_species else 'An unsolved run'} is censored at its end."
        )
    if _lengths_differ(comparison):
        ends.append("The runs differ in length, and each counts with its last values.")
    elif _some_stopped(comparison):
        stopped = "A run down to one species" if comparison.of_species else "A solved run"
        ends.append(f"{stopped} stops, and holds its last values in the curves.")
    if comparison.switches:
        ends.append(f"Every run has the {SWITCH} {schedule_text(comparison.switches)}.")
    if comparison.past:
        ends.append("Futures are evidence about this one population, not about a treatment in general.")
    recalls = [
        f"Median recall, {label(group.levels(), comparison.varied())}: {recall_text(result.median_recall)}."
        for group, result in zip(comparison.groups, found, strict=True)
        if result.median_recall
    ]
    return [*lines, *filter(None, [" ".join(ends)]), *recalls]


def reminders(comparison: Comparison) -> list[str]:
    """The gist of the notes."""
    if not comparison.done:
        return []
    tests = dict.fromkeys(result.test for result in results(comparison) if result.test)
    against = label(comparison.groups[0].levels(), [comparison.tested_level()])
    held = ["in the curves, a run that stopped early holds its last values"] if _some_stopped(comparison) else []
    return ["(95% interval)", *(f"p: {test} against {against}, Holm-corrected" for test in tests), *held]


def premise(comparison: Comparison) -> str:
    """What futures are, until there is a conclusion."""
    if not (past := comparison.past):
        return ""
    starts = _listed([f"{frame.generation:,}" for frame in past.frames])
    return f"Running on from generation {starts} many times, each time with fresh luck…"


def conclusion(comparison: Comparison) -> str:
    """What the futures came to, in a sentence. Other comparisons have none."""
    past, measure = comparison.past, measure_of(comparison)
    if not past or not comparison.done:
        return ""
    keys = [key for key in comparison.varied() if key != "at"]
    pairs = zip(comparison.groups, results(comparison), strict=True)
    named = [(label(group.levels(), keys), result) for group, result in pairs if result.runs]
    if measure.timed and len(past.frames) > 1:
        return _last_chances(comparison, named)
    at = max(result.at or 0 for _, result in named)
    named = [(name, result) for name, result in named if result.at == at]
    if past.solved_at is not None and measure.timed:
        return f"The run was solved at generation {past.solved_at:,}, so every future from {at:,} is solved already."
    p_values = [result.holm_p_value for _, result in named if result.holm_p_value is not None]
    doubt = " The difference could be chance." if p_values and min(p_values) >= 0.05 else ""
    if measure.timed:
        named.sort(key=lambda pair: -_successes(pair[1]) / pair[1].runs)
        (name, best), verb = named[0], "lost no species in" if comparison.of_species else "solved"
        parts = [f"{name} {verb} {_successes(best):,} of {best.runs:,}"]
        for name, result in named[1:]:
            count = (
                f"{_successes(result):,}" if result.runs == best.runs else f"{_successes(result):,} of {result.runs:,}"
            )
            if keys != ["treatment"]:  # the name may end in a number
                parts.append(f"{name} {verb} {count}")
            else:
                parts.append(f"{name} in {count}" if comparison.of_species else f"{name} {count}")
        return f"From generation {at:,}, {_listed(parts)}.{doubt}"
    named.sort(key=lambda pair: pair[1].outcome_median or 0, reverse=measure.larger_wins)
    parts = [f"{measure.text(result.outcome_median or 0)} under {name}" for name, result in named]
    return f"From generation {at:,}, the median {measure.noun} was {_listed(parts)}.{doubt}"


def _last_chances(comparison: Comparison, named: list[tuple[str, Result]]) -> str:
    latest: dict[str, int | None] = {name: None for name, _ in named}
    for name, result in named:
        if 2 * _successes(result) > result.runs:
            latest[name] = result.at
    success = "lost no species" if comparison.of_species else "were solved"
    ranked = sorted(latest.items(), key=lambda pair: -1 if pair[1] is None else pair[1], reverse=True)
    parts = [f"{'none' if at is None else f'{at:,}'} under {name}" for name, at in ranked]
    sentence = f"The latest start from which most futures {success}: {_listed(parts)}."
    if comparison.past and comparison.past.solved_at is not None:
        sentence += f" The run itself was solved at {comparison.past.solved_at:,}."
    return sentence


def _successes(result: Result) -> int:
    return result.solved if result.survived is None else result.survived


def _listed(parts: list[str]) -> str:
    if len(parts) > MOST_NAMED:
        parts = [*parts[:MOST_NAMED], "so on"]
    comma = "; " if any(", " in part for part in parts) else ", "
    return f"{comma.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def tally(comparison: Comparison) -> str:
    """The result in a few words, for a list of files."""
    measure = measure_of(comparison)
    if not measure.timed:
        return f"{progress(comparison)} by {measure.heading}"
    successes = sum(map(_successes, results(comparison)))
    return f"{progress(comparison)}, {successes:,} {'lost none' if comparison.of_species else 'solved'}"


def progress(comparison: Comparison) -> str:
    runs = counted(comparison.planned, "future" if comparison.past else "run")
    return runs if comparison.status == "finished" else f"{comparison.done:,} of {runs}"


def title(comparison: Comparison) -> str:
    return f"{comparison.outline.name}: {progress(comparison)}, {comparison.status}; {origin(comparison)}"


def origin(comparison: Comparison) -> str:
    """Where the runs come from."""
    if comparison.recorded:
        return "recorded sessions"
    seeds = _span(end for seeds in map(comparison.seeds, comparison.groups) for end in (seeds[0], seeds[-1]))
    seeds, word = seeds.replace(",", ""), "stream" if comparison.past else "seed"
    text = f"{word}s {seeds}" if "-" in seeds else f"{word} {seeds}"
    return f"seed {comparison.past.settings.get('seed')}, {text}" if comparison.past else text
