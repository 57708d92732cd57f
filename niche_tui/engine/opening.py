"""Opening a run, new or branched from another."""

from collections.abc import Generator
from pathlib import Path

from msgspec.structs import replace

from niche_tui.common.records import Event, Header, Parent
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.messages import Resume, Start
from niche_tui.engine.rebuilding import evolution_from, rebuild
from niche_tui.engine.resuming import resume_point
from niche_tui.engine.run import Run, kept_changes
from niche_tui.problems.settings import header_for
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.paths import default_path, finished_path
from niche_tui.sessions.timeline import MemoryJournal, Timeline


def start(order: Start, checkpoints: Checkpoints | None = None) -> Run:
    evolution = evolution_from(order.header)
    if checkpoints and evolution.problem.COSTLY:
        checkpoints.keep(evolution)
    header = header_for(evolution.problem, evolution.settings)
    return Run(evolution, _journal(order, header, evolution.settings.treatment), order.plan, checkpoints)


def branch(parent: Timeline, order: Resume, checkpoints: Checkpoints) -> Generator[int, None, Run]:
    """Yields each generation that it rebuilds, since a long history takes a while. No file exists until it returns.

    `checkpoints` are the parent's.
    """
    at, generations = resume_point(parent, order.at, order.generations)
    for evolution in rebuild(parent, at, checkpoints):
        yield evolution.generation
    evolution = evolution.copy(generations)

    treatment = order.treatment or parent[at].treatment
    changes = kept_changes(parent.events, parent[at], treatment)
    evolution.settings_after(changes | {"treatment": treatment})  # so that a refusal leaves no file behind
    header = replace(
        parent.header,
        settings=parent.header.settings | {"generations": generations},
        parent=Parent(finished_path(parent.path).name if parent.path else "", at),
    )
    journal = _journal(order, header, treatment)
    parent.copy_to(journal, before=at)
    return Run(evolution, journal, [Event(at, treatment, changes)], checkpoints.until(at))


def _journal(order: Start | Resume, header: Header, treatment: str) -> Journal | MemoryJournal:
    if not order.saved:
        return MemoryJournal(header)
    path = Path(order.output) if order.output else default_path(header.outline.name, treatment)
    return Journal(path, header, exact_name=bool(order.output))
