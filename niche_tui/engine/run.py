"""An evolution that is measured and recorded."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from niche_tui.common.errors import Failure, WriteFailure
from niche_tui.common.records import Event, Frame, Summary, Values
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.evolution import Evolution
from niche_tui.measures.frames import measure
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.timeline import MemoryJournal
from niche_tui.treatments import TREATMENTS


class Run:
    """The caller drives: `advance` until `done`, or for as long as it likes, and then `finish`."""

    def __init__(
        self,
        evolution: Evolution,
        journal: Journal | MemoryJournal,
        plan: Iterable[Event] = (),
        checkpoints: Checkpoints | None = None,
    ) -> None:
        """The evolution's present generation is the first that this run records."""
        self.evolution = evolution
        self.journal = journal
        self.checkpoints = checkpoints or Checkpoints(0)
        self._lanes = dict(evolution.problem.lanes())
        self._next = evolution.generation
        self._plan = changes_by_generation(plan)

    @property
    def done(self) -> bool:
        return self._next > self.evolution.settings.generations

    def steer(self, changes: Values) -> None:
        """Change the treatment or settings at the next generation."""
        self._plan[self._next] |= changes

    def advance(self) -> Frame:
        """Record one more generation."""
        evolution, journal = self.evolution, self.journal
        if evolution.generation < self._next:
            self.checkpoints.step(evolution)
        if (changes := self._plan.pop(self._next, None)) and (event := evolution.change(changes)):
            journal.add_event(event)
        frame = measure(
            evolution.population, evolution.generation, evolution.settings.treatment, self._lanes, journal.tally
        )
        frame.digest = frame_digest(frame, evolution)
        journal.add_frame(frame)
        self._next += 1
        return frame

    def finish(self) -> Summary:
        return self.journal.finish("finished" if self.done else "stopped")

    def fail(self, failure: Failure) -> Path | None:
        """Keep the frames so far, unless writing them is what failed. Returns the session's path, if it was saved."""
        if not isinstance(failure, WriteFailure):
            with suppress(WriteFailure):
                self.journal.finish("failed")
                return self.journal.path
        return None


def changes_by_generation(events: Iterable[Event]) -> defaultdict[int, Values]:
    changes: defaultdict[int, Values] = defaultdict(dict)
    for event in events:
        changes[event.generation] |= event.changes()
    return changes


def kept_changes(events: Iterable[Event], frame: Frame, treatment: str) -> Values:
    """Of a run's changes in this frame's generation, those that a branch from there under this treatment makes too."""
    left = () if treatment == frame.treatment else TREATMENTS[frame.treatment].WHILE_CHOSEN
    return {key: value for key, value in changes_by_generation(events)[frame.generation].items() if key not in left}


def frame_digest(frame: Frame, evolution: Evolution) -> int:
    """Ties a frame's figures to the population that they describe."""
    return zlib.crc32(msgspec.json.encode(msgspec.structs.replace(frame, digest=None)), evolution.digest())
