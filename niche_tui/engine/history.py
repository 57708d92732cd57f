"""Rebuilding a stored population by running its history again."""

from collections import defaultdict
from collections.abc import Iterator

from niche_tui.engine.evolution import Evolution
from niche_tui.engine.run import frame_digest
from niche_tui.errors import InputError
from niche_tui.records import Header, Values
from niche_tui.session.timeline import Timeline
from niche_tui.spec.files import problem_from
from niche_tui.spec.settings import settle


def evolution_from(header: Header, changes: Values | None = None) -> Evolution:
    """Generation 0. A header may come from a file, so it is checked like a problem file."""
    if not header.outline.tunable:
        raise InputError("This session was recorded by an outside program, so only that program can continue it.")
    problem = problem_from(header.problem)
    if problem.outline().groups != header.outline.groups:
        raise InputError("The session's groups of cases are not those of its problem. The file was edited.")
    return Evolution(problem, settle(problem, header.settings | (changes or {})))


def changes_by_generation(timeline: Timeline) -> defaultdict[int, Values]:
    changes: defaultdict[int, Values] = defaultdict(dict)
    for event in timeline.events:
        changes[event.generation] |= event.changes()
    return changes


def retrace(evolution: Evolution, timeline: Timeline, until: int) -> Iterator[None]:
    """Take generation 0 to `until`, pausing after each generation has been checked against its frame.

    The changes recorded at `until` itself are left for the caller to make or not.
    """
    changes = changes_by_generation(timeline)
    for generation in range(until + 1):
        if generation:
            evolution.step()
        frame, wanted = timeline[generation], changes.get(generation, {})
        if wanted and generation < until:
            evolution.change(wanted)
        # The digest covers the cases' weights, which a setting that is still to be changed may move.
        unsettled = generation == until and wanted.keys() - {"treatment"}
        if frame.treatment != wanted.get("treatment", evolution.settings.treatment) or (
            not unsettled and frame.digest != frame_digest(frame, evolution)
        ):
            raise InputError(
                f"Cannot rebuild {timeline.path}: running it again does not give the generation {generation:,} that "
                "it stores. The file was edited, or made by another version of the engine. It can still be replayed."
            )
        yield
