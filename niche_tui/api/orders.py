"""A run or a branch, checked and ready for the engine, in this process or in the screen's."""

from collections.abc import Mapping
from typing import Any

from niche_tui.api.arguments import Output, checked_output, problem_and_settings, whole_number
from niche_tui.common.errors import InputError
from niche_tui.common.records import Event
from niche_tui.common.spelling import option
from niche_tui.engine.messages import Resume, Start
from niche_tui.engine.resuming import resume_point
from niche_tui.problems.settings import check_treatment, header_for, settle, warn_of_idle
from niche_tui.sessions.timeline import Timeline


def order_for(problem: Any, switches: Mapping[int, str] | None, output: Output, arguments: Mapping[str, Any]) -> Start:
    loaded, chosen = problem_and_settings(problem, arguments)
    settings, plan = settle(loaded, chosen), []
    if not isinstance(switches or {}, Mapping):
        raise InputError(f"switches= needs a dict, such as {{100: 'shared'}}, not {switches!r}.")
    for generation, name in (switches or {}).items():
        if not 0 <= whole_number("switches", generation) <= settings.generations:
            raise InputError(
                f"{option('switches')} names generation {generation:,}, outside the run. "
                f"Choose one from 0 to {settings.generations:,}."
            )
        plan.append(Event(int(generation), check_treatment(str(name), loaded)))
    warn_of_idle(settings, loaded.offers(), chosen, [settings.treatment, *(event.treatment or "" for event in plan)])
    path = checked_output(output)
    return Start(header_for(loaded, settings), plan, str(path) if path else None, saved=bool(output))


def branch_order(parent: Timeline, at: Any, treatment: str | None, generations: Any, output: Output) -> Resume:
    at = None if at is None else whole_number("at", at)
    at, total = resume_point(parent, at, None if generations is None else whole_number("generations", generations))
    treatment, path = None if treatment is None else check_treatment(str(treatment)), checked_output(output)
    return Resume(str(parent.path), at, treatment, total, str(path) if path else None, saved=bool(output))
