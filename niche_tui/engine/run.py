"""An evolution that is measured and recorded."""

import zlib
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from niche_tui.analysis.frames import measure
from niche_tui.engine.evolution import Evolution
from niche_tui.records import Event, Frame, Summary, Values
from niche_tui.session.journal import Journal


class Run:
    """The caller drives: `advance` until `done`, or for as long as it likes, and then `finish`."""

    def __init__(self, evolution: Evolution, journal: Journal, plan: Iterable[Event] = ()) -> None:
        """The evolution's present generation is the first that this run records."""
        self.evolution = evolution
        self.journal = journal
        self._lanes = list(evolution.problem.lanes().values())
        self._next = evolution.generation
        self._plan: defaultdict[int, Values] = defaultdict(dict)
        for event in plan:
            self._plan[event.generation] |= event.changes()

    @property
    def done(self) -> bool:
        return self._next > self.evolution.settings.generations

    def steer(self, changes: Values) -> None:
        """Change the treatment or settings at the next generation."""
        self._plan[self._next] |= changes

    def advance(self) -> Frame:
        """Record one more generation."""
        evolution = self.evolution
        if evolution.generation < self._next:
            evolution.step()
        if (changes := self._plan.pop(self._next, None)) and (event := evolution.change(changes)):
            self.journal.add_event(event)
        frame = self._measure()
        self.journal.add_frame(frame)
        self._next += 1
        return frame

    def finish(self) -> Summary:
        return self.journal.finish("finished" if self.done else "stopped")

    def _measure(self) -> Frame:
        evolution, population = self.evolution, self.evolution.population
        verdict = population.judge()
        treatment, niches = evolution.settings.treatment, population.niches()
        frame = measure(evolution.generation, treatment, population.hits, niches, self._lanes, verdict.best_error)
        frame.fitted, frame.solved = verdict.fitted, verdict.solved
        frame.champion = population.champion(self.journal.tally.champion)
        population.annotate(frame)
        frame.digest = frame_digest(frame, evolution)
        return frame


def frame_digest(frame: Frame, evolution: Evolution) -> int:
    """Ties a frame's figures to the population that they describe."""
    return zlib.crc32(msgspec.json.encode(msgspec.structs.replace(frame, digest=None)), evolution.digest())
