"""A comparison of sessions that were recorded earlier, ours or an outside loop's."""

import math
import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable
from statistics import median_low
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from niche_tui.common.errors import InputError, unknown
from niche_tui.common.records import FIGURES, FORMAT, Event, Frame, Header, Values
from niche_tui.common.spelling import option
from niche_tui.comparisons.plan import check_count, curve_generations
from niche_tui.comparisons.records import MAX_RUNS, Comparison, Group, Trial
from niche_tui.comparisons.significance import with_tests
from niche_tui.comparisons.wording import level_text
from niche_tui.problems.files import problem_from
from niche_tui.problems.settings import settle
from niche_tui.sessions.timeline import Timeline
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import treatment_settings

CURVES = "best_error", "cover_variance", "fitness_curve", "distance_curve", "peaks_curve", "metric_curve"
OUR_GROUP_NAMES = re.compile(r"part \d+|cases? \d+(-\d+)?")


class Recording(NamedTuple):
    """What is kept of a session, so that only one need be in memory at a time."""

    schedule: str
    settings: Values  # those that could make it differ from another under the same schedule
    population: int
    trial: Trial  # with a point of its curves for every generation


def compare_recorded(sessions: Iterable[Timeline], metric: str | None, limit: int | None) -> Comparison:
    """Grouped by their schedule of treatments. With a `limit`, later generations are left out."""
    recordings: dict[object, Recording] = {}
    same, header = _SameProblem(), None
    for place, whole in enumerate(sessions):
        session = _cut(whole, limit)
        same.check(session)
        if not header:
            outline = session.header.outline
            offers = replace(outline.offers, graded=session[0].graded)
            header = replace(session.header, outline=replace(outline, offers=offers))
        recording = _recording(session, place, metric)
        identity = place if session.header.outline.outside else _identity(session, recording)
        if twin := recordings.get(identity):
            warnings.warn(f"{session.name} repeats another of the runs, so the two count as one.", stacklevel=2)
            recording = max(twin, recording, key=lambda each: each.trial.generations)
        recordings[identity] = recording
    if not header or not 2 <= len(recordings) <= MAX_RUNS:
        raise InputError(f"A comparison takes from 2 to {MAX_RUNS:,} different runs, not {len(recordings):,}.")
    last = max(1, *(recording.trial.generations for recording in recordings.values()))
    grid = curve_generations(last, len(recordings))
    groups = _grouped(list(recordings.values()), grid)
    comparison = Comparison(
        format=FORMAT,
        kind="comparison",
        status="finished",
        outline=replace(header.outline, name=str(same.facts.get("name", ("outside runs",))[0])),
        settings={"generations": last, "seed": None},
        full=True,
        curve_generations=grid,
        p_values=[None] * len(groups),
        problem={},
        groups=groups,
        recorded=True,
        metric=metric,
    )
    return with_tests(comparison)


def _cut(session: Timeline, limit: int | None) -> Timeline:
    if limit is not None and len(session) > limit + 1:
        whole, session = session, Timeline(session.header, session.path)
        session.events += [event for event in whole.events if event.generation <= limit]
        for frame, encoded in zip(whole.frames(), whole.stored(), strict=True):
            if frame.generation > limit:
                break
            session.add_frame(encoded)
    if not len(session):
        raise InputError(f"{session.name} holds no generation to compare. Leave it out.")
    return session


class _SameProblem:
    """Whatever two sessions both say about their problem must agree."""

    def __init__(self) -> None:
        self.facts: dict[str, tuple[object, str]] = {}  # each with the session that first gave it

    def check(self, session: Timeline) -> None:
        for what, value in _facts(session).items():
            if value is None:
                continue
            first, holder = self.facts.setdefault(what, (value, session.name))
            if first != value:
                values = f": {first} and {value}" if isinstance(value, str | int) else ""
                raise InputError(
                    f"{holder} and {session.name} are runs of different problems, so they cannot be pooled. "
                    f"They differ in their {what}{values}."
                )


def _facts(session: Timeline) -> dict[str, object]:
    """None where it does not say."""
    header, outline = session.header, session.header.outline
    ids = header.problem.get("cases")
    named_groups = not all(map(OUR_GROUP_NAMES.fullmatch, outline.groups))
    return {
        "name": _given_name(session) if outline.outside else outline.name,
        "number of cases": outline.cases or None,
        "groups of cases": set(outline.groups) if named_groups else None,
        "ids of cases": {ids} if outline.outside and ids is not None else None,
        "results": "graded errors" if session[0].graded else "hits",
        "tolerance": session[0].tolerance,
        "definition": None if outline.outside else _definition(header),
    }


def _given_name(session: Timeline) -> str | None:
    """A recorder that is given no name uses its file's. Format 1 did not note which it did."""
    name, problem = session.header.outline.name, session.header.problem
    if "named" in problem:
        return name if problem["named"] else None
    return None if session.path and re.fullmatch(rf"{re.escape(name)}(-\d+)?", session.path.stem) else name


def _definition(header: Header) -> dict[str, Any]:
    """Apart from what is left to each run, such as the rows that its seed holds out, or the path to its code."""
    problem = problem_from(header.problem)
    contents: dict[str, Any] = msgspec.to_builtins(problem.for_run(problem.SETTINGS(seed=0)))
    wording = header.outline.description, header.outline.reading, header.outline.code
    return {key: value for key, value in contents.items() if key != "settings" and value not in wording}


def _identity(session: Timeline, recording: Recording) -> bytes:
    """Our runs are decided by these, so two that agree in them are one run."""
    streams = [(event.generation, event.stream) for event in session.events if event.stream is not None]
    ramp = [session.settings_at(len(session)).get(key) for key in _fixed_on_choice()]
    return msgspec.json.encode([session.settings.seed, recording.schedule, recording.settings, streams, ramp])


def _fixed_on_choice() -> list[str]:
    return [key for kind in TREATMENTS.values() for key in kind.WHILE_CHOSEN]


def _recording(session: Timeline, place: int, metric: str | None) -> Recording:
    summary, cases = session.summary(), session.header.outline.offers.cases
    frames = map(session.__getitem__, range(len(session)))
    curves: dict[str, list[Any]] = {name: [] for name in CURVES}
    metrics, latest, sizes = dict[str, None](), None, []
    for frame in frames:
        sizes.append(frame.population)
        metrics |= dict.fromkeys(frame.metrics)
        if cases:
            curves["best_error"].append(frame.best_error)
            curves["cover_variance"].append(frame.cover_variance)
        else:
            curves["fitness_curve"].append(frame.best_fitness)
            curves["distance_curve"].append(frame.mean_distance or 0.0)
        if frame.peaks_held is not None:
            curves["peaks_curve"].append(frame.peaks_held)
        if metric:
            value = _metric(frame, metric)
            latest = latest if value is None else value
            curves["metric_curve"].append(latest)
    if metric and latest is None:
        measured = [name for name in FIGURES if _metric(session[0], name) is not None and name != "generation"]
        if metric in metrics:
            raise InputError(
                f"{session.name} has no value of {metric}. Leave it out, or choose another {option('metric')}."
            )
        raise unknown("metric", metric, [*metrics, *measured], session.name)
    trial = Trial(
        seed=place if summary.seed is None else summary.seed,
        generations=len(session) - 1,
        fitted_at=summary.fitted_at,
        solved_at=summary.solved_at,
        first_extinction=summary.first_extinction,
        surviving=summary.surviving,
        test_accuracy=summary.test_accuracy,
        baseline_accuracy=summary.baseline_accuracy if summary.test_accuracy is not None else None,
        recall=summary.recall if summary.test_accuracy is not None else {},
        test_r2=summary.test_r2,
        best_fitness=summary.best_fitness,
        peaks_held=summary.peaks_held,
        cpu_seconds=0,
        session=str(session.path) if session.path else None,
        **curves,
    )
    return Recording(_schedule(session), _telling_settings(session), median_low(sizes), trial)


def _metric(frame: Frame, name: str) -> float | None:
    value = getattr(frame, name) if name in FIGURES else frame.metrics.get(name)
    return float(value) if value is not None and math.isfinite(value) else None


def _schedule(session: Timeline) -> str:
    """Such as `raw, shared from 100`."""
    changes = [(event, _change(event)) for event in session.events if event.generation > session[0].generation]
    return ", ".join([session[0].treatment, *(f"{text} from {event.generation}" for event, text in changes if text)])


def _change(event: Event) -> str:
    settings = [f"{key}={level_text(value)}" for key, value in event.settings.items() if key not in _fixed_on_choice()]
    return " ".join(filter(None, [event.treatment, *settings]))


def _telling_settings(session: Timeline) -> Values:
    if session.header.outline.outside:
        return {}
    settings = settle(problem_from(session.header.problem), session.settings_at(0))
    names = {session[0].treatment, *(event.treatment for event in session.events if event.treatment)}
    idle = set(treatment_settings()) - {key for name in names for key in TREATMENTS[name].__struct_fields__}
    left_out = {"treatment", "seed", "speed", "generations", *idle, *_fixed_on_choice()}
    return {key: value for key, value in msgspec.to_builtins(settings).items() if key not in left_out}


def _grouped(recordings: list[Recording], grid: list[int]) -> list[Group]:
    """Runs of ours that differ in a setting are kept apart."""
    levels: dict[str, set[object]] = {}
    for recording in recordings:
        for key, value in recording.settings.items():
            levels.setdefault(key, set()).add(value)
    members: dict[tuple[Any, ...], list[Recording]] = {}
    for recording in recordings:
        varied = [(key, value) for key, value in recording.settings.items() if len(levels[key]) > 1]
        members.setdefault((recording.schedule, *varied), []).append(recording)
    check_count(len(members))
    return [
        Group(
            schedule,
            median_low(recording.population for recording in own),
            len(own),
            [_on_grid(recording.trial, grid) for recording in own],
            settings=dict(varied),
        )
        for (schedule, *varied), own in members.items()
    ]


def _on_grid(trial: Trial, grid: list[int]) -> Trial:
    generations = [*grid[: bisect_left(grid, trial.generations)], trial.generations]
    curves = {name: values for name in CURVES if (values := getattr(trial, name))}
    return replace(trial, **{name: [values[g] for g in generations] for name, values in curves.items()})
