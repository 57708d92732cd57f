"""Opening a run, new or resumed."""

from collections.abc import Generator
from pathlib import Path

import msgspec

from niche_tui.engine.history import changes_by_generation, evolution_from, retrace
from niche_tui.engine.run import Run
from niche_tui.errors import InputError
from niche_tui.messages import Order, Resume, Start
from niche_tui.records import FORMAT, Event, Header, Parent
from niche_tui.session.journal import Journal
from niche_tui.session.paths import default_path, finished_path
from niche_tui.session.reading import read_session
from niche_tui.session.resuming import resume_point
from niche_tui.spec.settings import header_for


def open_run(order: Order) -> Generator[None, None, Run]:
    """Pauses often, since rebuilding a long history takes a while. No file exists until it returns."""
    if isinstance(order, Resume):
        return (yield from _resume(order))
    return _start(order)


def _start(order: Start) -> Run:
    evolution = evolution_from(order.header)
    header = header_for(evolution.problem, evolution.settings)
    return Run(evolution, _journal(order, header, evolution.settings.treatment), order.plan)


def _resume(order: Resume) -> Generator[None, None, Run]:
    parent = read_session(Path(order.source))
    at, generations = resume_point(parent, order.at, order.generations)
    try:
        evolution = evolution_from(parent.header, {"generations": generations})
    except InputError as error:
        raise InputError(f"Cannot resume {parent.path}. {error}") from None
    header = msgspec.structs.replace(
        parent.header,
        format=FORMAT,
        settings=msgspec.to_builtins(evolution.settings),
        parent=Parent(finished_path(Path(order.source)).name, at),
    )
    yield from retrace(evolution, parent, at)

    changes, treatment = changes_by_generation(parent)[at], order.treatment or parent[at].treatment
    if treatment != parent[at].treatment:
        changes = {key: value for key, value in changes.items() if not key.startswith("ramp_")}
    evolution.settings_after(changes | {"treatment": treatment})  # so that a refusal leaves no file behind
    journal = _journal(order, header, treatment)
    events = [event for event in reversed(parent.events) if event.generation < at]
    for generation in range(at):
        while events and events[-1].generation == generation:
            journal.add_event(events.pop())
        journal.add_frame(parent[generation])
    return Run(evolution, journal, [Event(at, treatment, changes)])


def _journal(order: Order, header: Header, treatment: str) -> Journal:
    path = Path(order.output) if order.output else default_path(header.outline.name, treatment)
    return Journal(path, header, exact_name=bool(order.output))
