"""Laying out a comparison, and refusing one that cannot be run."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import msgspec

from niche_tui.common.arrays import MAX_MEMORY
from niche_tui.common.errors import InputError
from niche_tui.common.records import FORMAT, Values
from niche_tui.common.spelling import option, setting_name
from niche_tui.comparisons.records import MAX_COMPARED, MAX_POINTS, MAX_RUNS, Comparison, Group
from niche_tui.comparisons.schedules import SWITCH, checked_switches, read_schedule, schedule_text
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import settle, warn_of_idle

DENSE_GENERATIONS = 400
USUAL_RUNS = 30


class Design(NamedTuple):
    """What the user asks for. What is not given comes from the problem."""

    treatments: Sequence[str] = ()
    populations: Sequence[int] = ()
    runs: int = USUAL_RUNS
    chosen: Mapping[str, Any] = {}  # settings for all the groups
    vary: Mapping[str, Sequence[Any]] = {}
    switches: Mapping[int, str] = {}
    full: bool = False


def read_sweep(texts: Sequence[str]) -> dict[str, list[str]]:
    """From texts such as `radius=0.1,0.2`. A key that is given again gains more values."""
    sweep: dict[str, list[str]] = {}
    for text in texts:
        key, equals, values = text.partition("=")
        if not equals:
            raise InputError(f"{option('vary')} needs KEY=A,B,..., such as tournament_size=2,5,10, not '{text}'.")
        listed = [value.strip() for value in values.split(",") if value.strip()]
        sweep.setdefault(setting_name(key), []).extend(listed)
    return sweep


def plan_runs(problem: Problem, design: Design) -> Comparison:
    """Runs from generation 0."""
    groups = crossed(problem, design, design.chosen, problem.compared())
    comparison = plan(problem, groups, design.chosen, design.full, design.switches)
    warn_of_idle_settings(problem, comparison, design)
    return comparison


def crossed(problem: Problem, design: Design, settings: Mapping[str, Any], usual: Sequence[str]) -> list[Group]:
    """A group for each combination of what is varied, on top of `settings`. `usual` are the default treatments."""
    for key, value in design.chosen.items():
        if isinstance(value, list | tuple):
            several = option({"treatment": "treatments", "population": "populations"}.get(key, "vary"))
            raise InputError(f"{key}= takes one value. Give several with {several}.")
    levels = dict(design.vary)
    for key, values in levels.items():
        if not values:
            raise InputError(f"{option('vary')} gives no values for {key}.")
        if key in design.chosen or {"treatment": design.treatments, "population": design.populations}.get(key):
            raise InputError(f"{key} is given on its own and in {option('vary')}. Give all its values in one place.")
    for key, values in {"treatment": design.treatments, "population": design.populations}.items():
        if values and key in design.chosen:
            raise InputError(
                f"{key} is given as a setting and in {option(key + 's')}. Give all its values in one place."
            )
    if design.populations:
        levels = {"population": design.populations, **levels}
    names = levels.pop("treatment", design.treatments) or [design.chosen.get("treatment", ",".join(usual))]
    levels["treatment"] = [part.strip() for name in names for part in str(name).split(",")]
    check_count(math.prod(map(len, levels.values())))
    groups = []
    for values in product(*levels.values()):
        wanted = dict(zip(levels, values, strict=True))
        schedule = read_schedule(str(wanted.pop(SWITCH, "none")))
        settled = msgspec.to_builtins(settle(problem, {**settings, **wanted})) | {SWITCH: schedule_text(schedule)}
        varied = {key: settled[key] for key in design.vary}
        if (group := Group(settled["treatment"], settled["population"], design.runs, settings=varied)) not in groups:
            groups.append(group)
    return groups


def check_count(groups: int) -> None:
    if groups > MAX_COMPARED:
        raise InputError(f"That makes {groups:,} groups; the most is {MAX_COMPARED}.")


def plan(
    problem: Problem,
    groups: Sequence[Group],
    chosen: Mapping[str, object],
    full: bool = False,
    switches: Mapping[int, str] | None = None,
) -> Comparison:
    """A comparison with no runs yet. Every group gets the same seeds, counting up from the one in the settings."""
    check_count(len(groups))
    runs = sum(group.planned for group in groups)
    if runs > MAX_RUNS or min(group.planned for group in groups) < 1:
        raise InputError(f"{option('runs')} must be from 1 to {MAX_RUNS // len(groups):,} here.")
    settings: Values = msgspec.to_builtins(settle(problem, {**chosen, **groups[0].own_settings()}))
    limit = max(int(group.settings.get("generations") or settings["generations"] or 0) for group in groups)
    comparison = Comparison(
        format=FORMAT,
        kind="comparison",
        status="running",
        outline=problem.outline(),
        settings=settings | {"generations": limit},
        full=full,
        curve_generations=curve_generations(limit, runs),
        p_values=[None] * len(groups),
        problem=msgspec.to_builtins(problem),
        groups=list(groups),
        switches=checked_switches(problem, switches, limit),
    )
    for group in groups:
        settle(problem, comparison.settings_of(group, comparison.seeds(group)[-1]))
        checked_switches(problem, comparison.switches_of(group), comparison.limit_of(group))
    return comparison


def warn_of_idle_settings(problem: Problem, comparison: Comparison, design: Design) -> None:
    groups = comparison.groups
    names = [name for group in groups for name in (group.treatment, *comparison.switches_of(group).values())]
    settings = comparison.settings | {key: value for key, value in design.chosen.items() if key != "treatment"}
    if any(group.settings.get("selection") == "tournament" for group in groups):
        settings["selection"] = "tournament"
    warn_of_idle(settle(problem, settings), problem.offers(), [*design.chosen, *design.vary], names)


def curve_generations(limit: int, runs: int) -> list[int]:
    """Every one at first, and then ever fewer, since most runs end long before a generous limit."""
    grid, most = [0], MAX_POINTS // runs
    while grid[-1] < limit:
        grid.append(min(limit, grid[-1] + 1 + grid[-1] // DENSE_GENERATIONS))
    return [*grid[: -1 : -(-len(grid) // most)], limit]


def bytes_per_run(problem: Problem, comparison: Comparison) -> float:
    """For the most demanding group."""
    settled = (settle(problem, comparison.settings_of(group, 0)) for group in comparison.groups)
    return max(problem.bytes_per_individual(settings) * settings.population for settings in settled)


def most_jobs(problem: Problem, comparison: Comparison) -> int:
    """How many runs can go at once, within the memory that one run is allowed."""
    return max(1, min(comparison.planned, int(MAX_MEMORY / bytes_per_run(problem, comparison))))
