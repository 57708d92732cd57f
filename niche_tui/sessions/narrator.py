"""What is happening in a run: one sentence for any generation, and a few for the whole run."""

from bisect import bisect_right

from niche_tui.common.records import Event, Frame, Header, Outline, Values
from niche_tui.sessions.sentences import Note, Wording
from niche_tui.sessions.situations import Rules, SearchRules, Situation, SpeciesRules
from niche_tui.sessions.without_cases import FitnessRules, FitnessWording, LandscapeRules, LandscapeWording

__all__ = ["Narrator", "Note", "settings_at"]

# Unless something happens, the rules skip one more frame for each so many generations since the last switch.
CLOSE_WATCH = 400
MOST_NOTES = 10
UNREMARKABLE = ("searching", "improving", "switched", "shifting", "unsteady", "alone")


class Narrator:
    """It keeps only the changes of situation, and the few frames that the summary speaks of."""

    def __init__(self, header: Header, events: list[Event]) -> None:
        """`events` is the run's own list. They may reach it after their frames, so only the wording reads them."""
        self._header, self._events = header, events
        self._rules: Rules | None = None
        self._starts: list[int] = []
        self._situations: list[Situation] = []
        self._moments: dict[tuple[str, str, int], tuple[Situation, Frame]] = {}  # the first of each after each switch
        self._last: Frame | None = None
        self._recent: tuple[Frame, Frame] | None = None  # the last frame with results, and the one before
        self._switched = self._next_look = 0

    def add(self, frame: Frame) -> None:
        """Most frames of a long run need no more than this one test."""
        self._last = frame
        if frame.invalid == frame.population:  # its figures measure nothing, so the rules must not see them
            self._enter(Situation("invalid"), frame)
            self._next_look = frame.generation + 1
            return
        previous, earlier = self._recent or (frame, frame)
        self._recent = frame, previous
        if (
            frame.generation >= self._next_look
            or frame.champion
            or frame.extinct
            or frame.solved != previous.solved
            or frame.fitted != previous.fitted
            or frame.treatment != previous.treatment
            or (frame.niche_count == 1 and previous.niche_count > 1)
            or (frame.invalid and not previous.invalid)
        ):
            self._look(frame, previous, earlier)

    def at(self, frame: Frame) -> Note:
        """For any frame that has been added."""
        return self._worded(self._situations[bisect_right(self._starts, frame.generation) - 1], frame)

    def notes(self) -> list[str]:
        """The turning points in order, and then how the run stands, unless the last of them says that."""
        if not self._last:
            return []
        moments, last, present = list(self._moments.values()), self._last, self._situations[-1]
        told = bool(moments) and moments[-1][0].story == present.story
        if not told or (present.kind == "stalled" and moments[-1][1] is not last):
            moments.append((present, last))
        return [f"Generation {frame.generation:,}: {self._worded(each, frame).text}" for each, frame in moments]

    def _look(self, frame: Frame, previous: Frame, earlier: Frame) -> None:
        generation = frame.generation
        if not self._rules:
            self._rules = _rules_for(self._header.outline, frame)
        if frame.treatment != previous.treatment:
            self._switched = generation
        self._next_look = generation + 1 + (generation - self._switched) // CLOSE_WATCH
        situation = self._rules.judge(frame, previous, earlier)
        if frame.invalid:  # however few
            self._remember(Situation("invalid"), frame)
        self._enter(situation, frame)

    def _enter(self, situation: Situation, frame: Frame) -> None:
        if not self._situations or situation != self._situations[-1]:
            self._starts.append(frame.generation)
            self._situations.append(situation)
            self._remember(situation, frame)

    def _remember(self, situation: Situation, frame: Frame) -> None:
        kind = situation.kind
        once_a_run = kind in ("invalid", "fitted", "solved") or self._header.outline.outside
        if kind not in UNREMARKABLE and (len(self._moments) < MOST_NOTES or kind == "solved"):
            self._moments.setdefault((kind, situation.species, 0 if once_a_run else self._switched), (situation, frame))

    def _worded(self, situation: Situation, frame: Frame) -> Note:
        settings = settings_at(self._header, self._events, frame.generation)
        outline, wording = self._header.outline, Wording
        if not outline.offers.cases:
            wording = LandscapeWording if outline.landscape else FitnessWording
        return wording(outline, situation, frame, settings).note()


def _rules_for(outline: Outline, first: Frame) -> Rules:
    if outline.landscape:
        return LandscapeRules(outline, len(outline.landscape.peaks))
    if not outline.offers.cases:
        return FitnessRules(outline, first)
    return SpeciesRules(outline) if outline.species else SearchRules(outline, first)


def settings_at(header: Header, events: list[Event], generation: int) -> Values:
    values = dict(header.settings)
    for event in events:
        if event.generation <= generation:
            values |= event.changes()
    values.pop("stream", None)
    return values
