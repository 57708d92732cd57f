"""A timeline, and whatever makes it grow."""

import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from niche_tui.common.errors import Failure
from niche_tui.common.records import Values
from niche_tui.sessions.reading import UNENDED, SessionReader, read_session
from niche_tui.sessions.timeline import Timeline

if TYPE_CHECKING:
    from niche_tui.problems.problem import Problem


class Feed:
    """As it stands, a timeline that has stopped growing."""

    def __init__(self, timeline: Timeline, parent: Timeline | None = None) -> None:
        self.timeline = timeline
        self.parent = parent
        self.failure: Failure | None = None
        self.progress: tuple[int, int] | None = None  # within a slow generation: evaluations done, and their number

    @property
    def live(self) -> bool:
        return self.timeline.status == "running"

    @property
    def steerable(self) -> bool:
        return False

    def quiet_seconds(self) -> float | None:
        """The age of the last record, if more may come from a writer that is not ours."""
        return None

    @cached_property
    def problem(self) -> "Problem":
        """Raises InputError if the stored problem is not valid. Replay itself never needs it."""
        from niche_tui.problems.files import problem_from

        return problem_from(self.timeline.header.problem)

    def poll(self) -> None:
        """Take in whatever has arrived, unless the link to the engine delivers it."""

    def steer(self, changes: Values) -> None:
        """Change the treatment or settings at the next generation, if `steerable`."""

    def stop(self) -> None:
        """The screen has no more use for it."""

    def fail(self, failure: Failure) -> None:
        self.failure, self.timeline.status = failure, "failed"


class FileFeed(Feed):
    """A saved session, or one that another process is still writing."""

    def __init__(self, reader: SessionReader) -> None:
        super().__init__(reader.timeline)
        self._reader = reader
        self._seen_running = False

    @property
    def live(self) -> bool:
        """A copy that has gone quiet may only be waiting for a slow generation."""
        self._seen_running |= super().live
        return super().live or (self._seen_running and self.quiet_seconds() is not None)

    def quiet_seconds(self) -> float | None:
        if self.timeline.status not in UNENDED or self._reader.writer == "dead":
            return None
        return max(0.0, time.time() - self._reader.last_record)

    def find_parent(self) -> None:
        """A branch replays without its parent, but shows that as a trace if it still lies in the same folder."""
        if link := self.timeline.header.parent:
            with suppress(Failure, IndexError, ValueError):
                parent = read_session(self._reader.path.with_name(Path(link.session).name))
                same_past = not link.generation or parent[link.generation - 1] == self.timeline[link.generation - 1]
                self.parent = parent if same_past and parent.settings.seed == self.timeline.settings.seed else None

    def poll(self) -> None:
        try:
            self._reader.catch_up()
        except Failure as failure:
            self.stop()
            self.fail(failure)

    def stop(self) -> None:
        self._reader.close()
