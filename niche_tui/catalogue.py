"""A glance at each saved session or comparison, for lists."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from niche_tui.common.errors import InputError
from niche_tui.common.records import LARGEST_ERROR, Event, Frame, Header, Outline, Session, Summary
from niche_tui.comparisons.files import read_comparison
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.wording import tally
from niche_tui.sessions.reading import decode_document, explained, read_session
from niche_tui.sessions.tally import outcome

TREND_POINTS = 16


@dataclass
class Entry:
    path: Path
    outcome: str
    problem: str = ""
    treatments: str = ""
    seed: int | None = None
    trend: list[float] = field(default_factory=list)  # of the best error


def glance(path: Path) -> Entry:
    """Only a few frames of a finished session are decoded. A file that cannot be read still gets an entry."""
    try:
        if comparison := read_comparison(path):
            return _of_comparison(path, comparison)
        with explained(path):
            header, encoded, events, summary = _parts(path)
            places = [i * (len(encoded) - 1) // (TREND_POINTS - 1) for i in range(TREND_POINTS)] if encoded else []
            frames = [msgspec.json.decode(encoded[place], type=Frame) for place in places]
    except InputError:
        return Entry(path, "cannot be read")
    switches = [event.treatment for event in events if event.treatment and event.generation]
    treatments = [frame.treatment for frame in frames[:1]] + switches
    return Entry(
        path,
        outcome(summary) + ("" if summary.status == "finished" else f" ({summary.status})"),
        header.outline.name,
        " → ".join(treatments if len(treatments) < 4 else [treatments[0], "…", treatments[-1]]),
        summary.seed,
        _trend(frames, header.outline),
    )


def _trend(frames: list[Frame], outline: Outline) -> list[float]:
    """Without cases, the error is how far the best fitness is from the best of all these frames."""
    if outline.offers.cases:
        return [frame.best_error for frame in frames if frame.best_error < LARGEST_ERROR]
    values = [frame.best_fitness for frame in frames if frame.best_fitness is not None]
    best = min(values, default=0) if outline.minimised else max(values, default=0)
    return [abs(value - best) for value in values]


def _parts(path: Path) -> tuple[Header, list[msgspec.Raw], list[Event], Summary]:
    if path.suffix == ".jsonl":
        timeline = read_session(path)
        return timeline.header, timeline.encoded, timeline.events, timeline.summary()
    session = decode_document(path, path.read_bytes(), Session)
    return session, session.frames, session.events, session.summary


def _of_comparison(path: Path, comparison: Comparison) -> Entry:
    names = comparison.treatments
    state = "" if comparison.status == "finished" else f" ({comparison.status})"
    return Entry(
        path,
        f"compared {tally(comparison)}{state}",
        comparison.outline.name,
        " vs ".join(names) if len(names) < 3 else f"{len(names)} treatments",
    )
