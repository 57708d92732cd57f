"""Finishing a session from its journal, after its writer has been ended in the middle of a generation."""

from contextlib import suppress
from pathlib import Path

from niche_tui.common.errors import Failure
from niche_tui.sessions.journal import write_document
from niche_tui.sessions.locks import WriterLock
from niche_tui.sessions.paths import journal_path
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.timeline import Timeline


def finish_abandoned(path: Path) -> Timeline | None:
    """The stopped run, by its finished name. If it had recorded no frame, nothing is left of it."""
    journal = journal_path(path)
    timeline = read_session(journal) if journal.stat().st_size else None
    if timeline:
        timeline.path, timeline.status = path, "stopped"
        try:
            write_document(path, timeline.header, timeline.summary(), timeline.events, timeline.stored())
        except OSError as error:
            raise Failure(f"Cannot write {path}: {error.strerror}. The run so far is in {journal}.") from None
    with suppress(OSError):
        journal.unlink()
    WriterLock(path).release()
    return timeline if timeline else None


def is_abandoned(path: Path) -> bool:
    """For a session whose writer is known to have gone."""
    return journal_path(path).exists() and not path.exists()
