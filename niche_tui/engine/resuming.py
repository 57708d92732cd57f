"""Where a session can be taken up again."""

from niche_tui.common.errors import InputError
from niche_tui.common.records import MAX_GENERATIONS
from niche_tui.common.spelling import option
from niche_tui.engine.messages import Resume
from niche_tui.sessions.timeline import Timeline


def resume_point(parent: Timeline, at: int | None, generations: int | None) -> tuple[int, int]:
    """The generation to continue from and the new total: by default the parent's last, and the parent's total."""
    if parent.header.outline.outside:
        raise InputError(f"{parent.name} was recorded by an outside program, so only that program can continue it.")
    last = len(parent) - 1
    if last < 0:
        raise InputError(f"{parent.name} holds no generation to continue from.")
    at = last if at is None else at
    if not 0 <= at <= last:
        raise InputError(f"{parent.name} has no generation {at:,}. Choose one from 0 to {last:,}.")
    total = parent.settings.generations if generations is None else generations
    if total <= at:
        raise InputError(
            f"There is nothing to run from generation {at:,} with a total of {total:,}. "
            f"Give a larger total with {option('generations')}, or an earlier generation with {option('at')}."
        )
    return at, total


def order_from_key(parent: Timeline, at: int, treatment: str | None) -> Resume:
    """From a key, which names no total: the parent's, or twice that when the parent has none left."""
    total = parent.limit if at < parent.limit else min(2 * parent.limit, MAX_GENERATIONS)
    return Resume(str(parent.path), at, treatment, total)
