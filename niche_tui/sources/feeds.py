"""A timeline, and whatever makes it grow."""

from niche_tui.errors import Failure
from niche_tui.records import Values
from niche_tui.session.reading import SessionReader
from niche_tui.session.timeline import Timeline


class Feed:
    """As it stands, a timeline that has stopped growing."""

    def __init__(self, timeline: Timeline, parent: Timeline | None = None) -> None:
        self.timeline = timeline
        self.parent = parent
        self.failure: Failure | None = None

    @property
    def live(self) -> bool:
        return self.timeline.status == "running"

    @property
    def steerable(self) -> bool:
        return False

    def poll(self) -> None:
        """Take in whatever has arrived."""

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

    def poll(self) -> None:
        try:
            self._reader.catch_up()
        except Failure as failure:
            self.stop()
            self.fail(failure)

    def stop(self) -> None:
        self._reader.close()
