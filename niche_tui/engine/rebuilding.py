"""Rebuilding a stored population, by running its history again."""

from collections.abc import Iterator

from niche_tui.common.errors import InputError
from niche_tui.common.records import Header, Values
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.run import changes_by_generation, frame_digest
from niche_tui.problems.files import problem_from
from niche_tui.problems.settings import settle
from niche_tui.sessions.timeline import Timeline


def evolution_from(header: Header, changes: Values | None = None) -> Evolution:
    """Generation 0. A header may come from a file, so it is checked like a problem file."""
    if header.outline.outside:
        raise InputError("This session was recorded by an outside program, so only that program can continue it.")
    problem = problem_from(header.problem)
    if problem.outline().groups != header.outline.groups:
        raise InputError("The session's groups of cases are not those of its problem. The file was edited.")
    return Evolution(problem, settle(problem, header.settings | (changes or {})))


def not_repeated(name: str, evolution: Evolution) -> InputError:
    return InputError(
        f"Cannot rebuild {name}: running it again does not give the generation {evolution.generation:,} that "
        f"it stores. {evolution.problem.IF_NOT_REPEATED} It can still be replayed."
    )


def rebuild(timeline: Timeline, until: int, checkpoints: Checkpoints) -> Iterator[Evolution]:
    """One evolution, at each generation from the nearest checkpoint to `until`, and checked against its frame.

    The changes recorded at `until` itself are left for the caller to make or not.
    """
    saved, changes = checkpoints.latest(until), changes_by_generation(timeline.events)
    evolution = saved.copy() if saved else evolution_from(timeline.header)
    if evolution.problem.COSTLY and not saved:
        checkpoints.keep(evolution)
    while True:
        generation = evolution.generation
        frame, wanted = timeline[generation], changes.get(generation, {})
        if wanted and generation < until:
            evolution.change(wanted)
        # The digest covers the cases' weights, which a setting that is still to be changed may move.
        unsettled = generation == until and wanted.keys() - {"treatment"}
        if frame.treatment != wanted.get("treatment", evolution.settings.treatment) or (
            not unsettled and frame.digest != frame_digest(frame, evolution)
        ):
            raise not_repeated(timeline.name, evolution)
        yield evolution
        if generation == until:
            return
        checkpoints.step(evolution)
