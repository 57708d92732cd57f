"""What has happened in a run so far, gathered from its frames alone."""

from pathlib import Path
from typing import Any

import msgspec

from niche_tui.common.records import LARGEST_ERROR, Champion, Event, Frame, Header, Status, Summary
from niche_tui.common.text import figure, fitness_text, peaks_text, r2_text
from niche_tui.measures.outcome import Outcome
from niche_tui.sessions.narrator import Narrator


class Tally:
    def __init__(self, header: Header, events: list[Event]) -> None:
        """`events` is the list to which the run's events will be added."""
        self._header = header
        self.last: Frame | None = None
        self.outcome = Outcome()
        self.narrator = Narrator(header, events)
        self.champions: list[tuple[int, Champion]] = []
        self.metrics: dict[str, float | None] = {}  # the latest of each
        self.tolerance: float | list[float] | None = None  # the last that was recorded
        self._first_cover: list[float | None] = [None] * len(header.outline.groups)

    def add(self, frame: Frame) -> None:
        self.last = frame
        self.outcome.add(frame.generation, frame)
        self.narrator.add(frame)
        if None in self._first_cover:
            self._first_cover = self.chance(frame.cover)
        self.metrics |= frame.metrics
        if frame.tolerance is not None:
            self.tolerance = frame.tolerance
        if frame.champion:
            self.champions.append((frame.generation, frame.champion))

    def chance(self, cover: list[float | None]) -> list[float | None]:
        """Each group's cover when it was first measured, which for one that has not been yet is this."""
        return [now if first is None else first for first, now in zip(self._first_cover, cover, strict=True)]

    @property
    def champion(self) -> Champion | None:
        return self.champions[-1][1] if self.champions else None

    def summary(self, status: Status) -> Summary:
        last, champion, seed = self.last, self.champion, self._header.settings.get("seed")
        summary = Summary(
            status=status,
            seed=seed if isinstance(seed, int) else None,
            generations=last.generation if last else 0,
            fitted_at=self.outcome.fitted_at,
            solved_at=self.outcome.solved_at,
            best_error=champion.error if champion else last.best_error if last else None,
            best=champion.text if champion else None,
            check_error=champion.check_error if champion else None,
            notes=self.narrator.notes(),
            tolerance=self.tolerance,
            graded=bool(last and last.graded),
        )
        if not self._header.outline.offers.cases:
            summary.best_error, summary.best_fitness = None, champion.fitness if champion else None
        if last and (landscape := self._header.outline.landscape):
            summary.peaks, summary.peaks_held = len(landscape.peaks), last.peaks_held
        if last and self._header.outline.species:
            summary.surviving = last.niche_count
            summary.first_extinction = self.outcome.first_extinction
        if champion and self._header.outline.offers.team:
            summary.rules = champion.text.split("\n")
            summary.test_accuracy = None if champion.check_error is None else 1 - champion.check_error
        if champion and (accuracy := champion.accuracy):
            summary.training_accuracy, summary.test_accuracy = accuracy.training, accuracy.test
            summary.baseline_class, summary.baseline_accuracy = accuracy.commonest, accuracy.baseline
            summary.recall, summary.unseen_accuracy = accuracy.recall, accuracy.unseen
            summary.test_rows, summary.repeated_test_rows = accuracy.test_rows, accuracy.repeated_rows
        if champion and (fit := champion.fit):
            summary.training_r2, summary.training_rmse = fit.training_r2, fit.training_rmse
            summary.test_r2, summary.test_rmse, summary.test_rows = fit.test_r2, fit.test_rmse, fit.test_rows
            summary.where = champion.formula.where if champion.formula else {}
        return summary


def summary_record(summary: Summary, path: Path | None) -> dict[str, Any]:
    """As `--json` prints it."""
    record: dict[str, Any] = msgspec.to_builtins(summary)
    if summary.rules:
        record["test_accuracy"] = summary.test_accuracy  # null if no row was held out
    if summary.training_r2 is not None:
        record["test_r2"] = summary.test_r2
    return record | {"session": str(path) if path else None}


def outcome(summary: Summary) -> str:
    """The result in a few words."""
    if summary.peaks is not None:
        return f"{peaks_text(summary.peaks_held or 0, summary.peaks)} held"
    if summary.best_fitness is not None and summary.solved_at is None:  # there may be no goal to meet
        return f"best fitness {fitness_text(summary.best_fitness)}"
    if summary.surviving is not None:
        lost = summary.first_extinction
        return f"{summary.surviving} species left, " + ("none lost" if lost is None else f"first lost at {lost:,}")
    if summary.graded and summary.best_error is not None and summary.fitted_at is None:  # there may be no exact answer
        if summary.best_error >= LARGEST_ERROR:
            return "no finite error"
        return (
            f"best error {figure(summary.best_error)}"
            if summary.test_r2 is None
            else f"held-out R² {r2_text(summary.test_r2)}"
        )
    return progress_text(summary.fitted_at, summary.solved_at)


def progress_text(fitted: int | None, solved: int | None) -> str:
    if fitted is None or fitted == solved:
        return "not solved" if solved is None else f"solved at {solved:,}"
    return f"fitted at {fitted:,}, " + ("not solved" if solved is None else f"solved at {solved:,}")
