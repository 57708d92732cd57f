"""A run's frames and events in memory: all that the screen ever reads."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import msgspec

from niche_tui.common.records import Champion, Event, Frame, Header, Line, Settings, Status, Summary, Values
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.migration import upgraded
from niche_tui.sessions.narrator import settings_at
from niche_tui.sessions.tally import Tally
from niche_tui.treatments.treatment import with_treatments

_decode_frame = msgspec.json.Decoder(Frame).decode


class Timeline:
    """Frames are checked as they arrive but kept encoded, in a third of the memory.

    An outside loop may skip generations. `timeline[g]` is then the latest frame before `g`, or else the first.
    """

    def __init__(self, header: Header, path: Path | None = None) -> None:
        self.header = upgraded(header)
        self.path = path
        self.settings = msgspec.convert(self.header.settings, with_treatments(Settings))
        self.events: list[Event] = []
        self.encoded: list[msgspec.Raw] = []
        self.tally = Tally(self.header, self.events)
        self.status: Status = "running"

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, generation: int) -> Frame:
        return _decode_frame(self.encoded[generation])

    def add(self, line: Line) -> None:
        """Raises msgspec.ValidationError for a record that is malformed or out of place."""
        if line.frame:
            self.add_frame(line.frame)
        elif line.event:
            if self.events and line.event.generation < self.events[-1].generation:
                raise msgspec.ValidationError(f"the event at generation {line.event.generation} is out of order")
            msgspec.convert(line.event.changes(), type(self.settings))
            self.events.append(line.event)
        elif line.summary:
            self.status = line.summary.status

    def add_frame(self, encoded: msgspec.Raw) -> None:
        frame, lanes = _decode_frame(encoded), len(self.header.outline.groups)
        skipped = frame.generation - len(self.encoded)
        if skipped < 0 or (skipped and not self.header.outline.outside):
            raise msgspec.ValidationError(f"generation {frame.generation} stands where {len(self)} should be")
        if not len(frame.cover) == len(frame.equilibrium_cover) == lanes:
            raise msgspec.ValidationError(f"generation {frame.generation} does not have {lanes} groups of cases")
        figures = frame.best_error + frame.mean_error + frame.cover_variance + frame.equilibrium_cover_variance
        if self.header.outline.offers.cases and math.isnan(figures + sum(n.equilibrium for n in frame.niches)):
            raise msgspec.ValidationError(f"generation {frame.generation} lacks an error, a variance or an equilibrium")
        if max(frame.best_error, frame.mean_error) > 1 and not frame.graded:
            raise msgspec.ValidationError(f"generation {frame.generation} has an error above 100%")
        if skipped:
            self.encoded += [self.encoded[-1] if self.encoded else encoded] * skipped
        self.encoded.append(encoded)
        self.tally.add(frame)

    def stored(self, start: int = 0) -> Iterator[msgspec.Raw]:
        """The frames that were recorded, each once, but for those that stand in for generations before `start`."""
        for generation in range(start, len(self)):
            if not generation or self.encoded[generation] is not self.encoded[generation - 1]:
                yield self.encoded[generation]

    def frames(self) -> Iterator[Frame]:
        return map(_decode_frame, self.stored())

    def fork(self, header: Header, path: Path) -> "Timeline":
        """A new run's timeline, which starts with as much of this one as the header says it inherits."""
        child, inherited = Timeline(header, path), header.parent.generation if header.parent else 0
        child.events += [event for event in self.events if event.generation < inherited]
        for frame in self.encoded[:inherited]:
            child.add_frame(frame)
        return child

    def copy_to(self, journal: "Journal | MemoryJournal", before: float = math.inf) -> None:
        """Record again the frames and events of the generations before this one."""
        events = self.events[::-1]
        for frame in takewhile(lambda frame: frame.generation < before, self.frames()):
            while events and events[-1].generation <= frame.generation:
                journal.add_event(events.pop())
            journal.add_frame(frame)

    @property
    def name(self) -> str:
        """For messages."""
        return str(self.path or "the run")

    @property
    def limit(self) -> int:
        """The generation at which the run is meant to end, if it says; otherwise the last one so far."""
        return max(self.settings.generations if "generations" in self.header.settings else 1, len(self) - 1)

    def summary(self) -> Summary:
        return self.tally.summary(self.status)

    def settings_at(self, generation: int) -> Values:
        return settings_at(self.header, self.events, generation)

    def champion_at(self, generation: int) -> tuple[int, Champion] | None:
        """The best answer up to a generation, and when it was found."""
        found = bisect_right(self.tally.champions, generation, key=lambda entry: entry[0])
        return self.tally.champions[found - 1] if found else None


class MemoryJournal:
    """Takes a run's records as a journal does, but into a timeline, with no file."""

    path = None

    def __init__(self, header: Header) -> None:
        self.timeline = Timeline(header)
        self.header, self.tally = header, self.timeline.tally

    def add_frame(self, frame: Frame) -> None:
        self.timeline.add_frame(msgspec.Raw(msgspec.json.encode(frame)))

    def add_event(self, event: Event) -> None:
        self.timeline.events.append(event)

    def finish(self, status: Status) -> Summary:
        self.timeline.status = status
        return self.timeline.summary()
