"""What is happening in a run, in one sentence for any generation."""

from bisect import bisect_right
from typing import Literal, NamedTuple

from niche_tui.common.records import Frame, Header, Values
from niche_tui.common.text import percent


class Note(NamedTuple):
    kind: str
    text: str  # the most important words come first
    verdict: str  # two or three words, for a race
    tone: Literal["good", "bad", "neutral"] = "neutral"
    advice: str | None = None  # a treatment that answers it
    setting: Values | None = None  # a change of setting that answers it
    headline: str = ""  # a short fact for the top line


class Narrator:
    def __init__(self, header: Header) -> None:
        self._outline = header.outline
        self._records: list[tuple[int, float]] = []

    def add(self, frame: Frame) -> None:
        if not self._records or frame.best_error < self._records[-1][1]:
            self._records.append((frame.generation, frame.best_error))

    def at(self, frame: Frame) -> Note:
        if frame.solved:
            return Note("solved", "Solved: the best is right on every case.", "solved", "good")
        since, error = self._records[bisect_right(self._records, (frame.generation, 2.0)) - 1]
        if (waited := frame.generation - since) >= 25:
            text = f"Stalled for {waited:,} generations at {percent(error)} error."
            return Note("stalled", text, "stalled", "bad", "shared" if frame.treatment == "raw" else None)
        return Note("improving", f"Improving: the best error is down to {percent(error)}.", "improving", "good")
