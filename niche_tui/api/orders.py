"""A run or a branch, checked and ready for the engine, in this process or in the screen's."""

from collections.abc import Mapping
from typing import Any

from niche_tui.api.arguments import Output, checked_output, problem_and_settings
from niche_tui.common.checking import whole_number
from niche_tui.common.records import Event
from niche_tui.comparisons.schedules import checked_switches
from niche_tui.engine.messages import Resume, Start
from niche_tui.engine.resuming import resume_point
from niche_tui.problems.settings import check_treatment, header_for, settle, warn_of_idle
from niche_tui.sessions.timeline import Timeline


def order_for(problem: Any, switches: Mapping[int, str] | None, output: Output, arguments: Mapping[str, Any]) -> Start:
    loaded, chosen = problem_and_settings(problem, arguments)
    settings = settle(loaded, chosen)
    plan = [Event(*switch) for switch in checked_switches(loaded, switches, settings.generations).items()]
    warn_of_idle(settings, loaded.offers(), chosen, [settings.treatment, *(event.treatment or "" for event in plan)])
    path = checked_output(output)
    return Start(header_for(loaded, settings), plan, str(path) if path else None, saved=bool(output))


def branch_order(parent: Timeline, at: Any, treatment: str | None, generations: Any, output: Output) -> Resume:
    at = None if at is None else whole_number("at", at)
    at, total = resume_point(parent, at, None if generations is None else whole_number("generations", generations))
    treatment, path = None if treatment is None else check_treatment(str(treatment)), checked_output(output)
    return Resume(str(parent.path), at, treatment, total, str(path) if path else None, saved=bool(output))
