"""Many futures of one population: planning them, and the changes that make each."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from niche_tui.common.arrays import MAX_MEMORY
from niche_tui.common.errors import InputError, unknown
from niche_tui.common.records import Event, Values
from niche_tui.common.spelling import option
from niche_tui.comparisons.plan import Design, bytes_per_run, check_count, crossed, plan, warn_of_idle_settings
from niche_tui.comparisons.records import Comparison, Group, Past
from niche_tui.comparisons.schedules import SWITCH
from niche_tui.engine.evolution import check_tunable
from niche_tui.engine.messages import Start
from niche_tui.engine.resuming import resume_point
from niche_tui.engine.run import kept_changes
from niche_tui.problems.files import problem_from
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.paths import finished_path
from niche_tui.sessions.timeline import Timeline

NOT_CHANGES = {"treatment", "generations", "seed", SWITCH}


def plan_futures(problem: Problem, session: Timeline, starts: Sequence[int], design: Design) -> Comparison:
    """The seeds are those of the fresh random streams. The futures end where the session was planned to.

    `starts` must be generations that the session has.
    """
    starts = sorted(set(starts))
    check_count(len(starts))
    known = {*msgspec.to_builtins(settle(problem)), SWITCH}
    for key in {*design.chosen, *design.vary} - known:
        raise unknown("setting", key, sorted(known))
    if design.populations:
        check_tunable(problem, ["population"])
    check_tunable(problem, {*design.chosen, *design.vary} - NOT_CHANGES)
    own = settle(problem, {**session.header.settings, "seed": None, **_only(design.chosen, {"generations", "seed"})})
    given = {key: value for key, value in design.chosen.items() if key not in NOT_CHANGES}
    implied = {"selection": "tournament"} if "tournament_size" in {*given, *design.vary} else {}
    given = {key: value for key, value in implied.items() if key not in design.vary} | given

    usual = problem.compared()
    usual = [*dict.fromkeys(session[at].treatment for at in starts if session[at].treatment not in usual), *usual]
    groups = []
    for at in starts:
        settings = session.settings_at(at) | given | {"generations": own.generations}
        groups += [replace(group, at=at) for group in crossed(problem, design, settings, usual)]
    comparison = plan(problem, groups, msgspec.to_builtins(own), design.full, design.switches)
    for group in groups:
        _check_times(session, comparison, group)
    if len(starts) * bytes_per_run(problem, comparison) > MAX_MEMORY:
        raise InputError(f"The populations of {len(starts)} generations would not fit in memory. Give fewer.")

    past = Past(
        session=finished_path(session.path).name if session.path else "",
        settings=session.header.settings,
        events=[event for event in session.events if event.generation <= starts[-1]],
        frames=[session[at] for at in starts],
        solved_at=session.tally.outcome.as_of(starts[-1]).solved_at,
        first_extinction=session.tally.outcome.as_of(starts[-1]).first_extinction,
        changes=_only(msgspec.to_builtins(settle(problem, {**settings, **groups[-1].own_settings()})), set(given)),
    )
    comparison = replace(comparison, past=past, outline=session.header.outline)
    in_force = settle(problem, {**settings, "treatment": groups[0].treatment})
    warn_of_idle_settings(problem, replace(comparison, settings=msgspec.to_builtins(in_force)), design)
    return comparison


def _only(values: Mapping[str, Any], keys: set[str]) -> Values:
    return {key: value for key, value in values.items() if key in keys}


def _check_times(session: Timeline, comparison: Comparison, group: Group) -> None:
    at, _ = resume_point(session, group.at, comparison.limit_of(group))
    if (first := min(comparison.switches_of(group), default=at + 1)) <= at:
        raise InputError(
            f"{option('switches')} names generation {first:,}, and futures start at {at:,}. Choose a later one."
        )


def events_of(comparison: Comparison, group: Group, seed: int) -> list[Event]:
    """The changes that a run makes. For a future, those from its start on."""
    events = [Event(generation, name) for generation, name in sorted(comparison.switches_of(group).items())]
    if not (past := comparison.past):
        return events
    frame = next(frame for frame in past.frames if frame.generation == group.at)
    varied = {key: value for key, value in group.settings.items() if key not in NOT_CHANGES}
    changes = kept_changes(past.events, frame, group.treatment) | past.changes | varied
    return [Event(frame.generation, group.treatment, changes, stream=seed), *events]


def order_to_repeat(comparison: Comparison, group: Group, seed: int) -> Start:
    """One of the runs, as a session. A future runs its past again, so it needs no file but the comparison's."""
    if not comparison.repeatable:
        raise InputError("An earlier version made it, and this one would give another. Compare the table again.")
    problem, events = problem_from(comparison.problem), events_of(comparison, group, seed)
    if not (past := comparison.past):
        return Start(header_for(problem, settle(problem, comparison.settings_of(group, seed))), events)
    at = events[0].generation
    header = header_for(problem, settle(problem, past.settings | {"generations": comparison.limit_of(group)}))
    return Start(header, [*(event for event in past.events if event.generation < at), *events], shown_from=at)
