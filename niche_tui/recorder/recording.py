"""Recording a loop that is not ours, through the journal that the engine writes."""

import atexit
import multiprocessing
import os
import sys
import threading
import uuid
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self

import msgspec
import numpy as np

from niche_tui.common.checking import named_path, whole_number
from niche_tui.common.errors import Failure, InputError
from niche_tui.common.records import (
    FORMAT,
    MAX_GENERATIONS,
    Event,
    Frame,
    Header,
    Offers,
    Outline,
    Settings,
    Status,
    Values,
)
from niche_tui.common.text import plain
from niche_tui.measures.frames import measure
from niche_tui.measures.graded import GradedErrors
from niche_tui.problems.settings import checked_settings
from niche_tui.recorder.cases import Cases, listed_ids
from niche_tui.recorder.deap_stats import DeapStats, LastPopulation
from niche_tui.recorder.matrices import Matrix, read_results
from niche_tui.recorder.measuring import LoggedGeneration
from niche_tui.recorder.metrics import read_metrics
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.paths import finished_path

_open: dict[str, "Recorder"] = {}
"""This process's unfinished recorders, by the key under which they are pickled."""


class Recorder:
    """Writes a session that `niche-tui replay` can follow from the moment that this is made.

    `name` and `treatment` are words for the screen. `generations` is the last one, if known. `cases` is their number
    or their ids, and `groups` gives the ids in each lane of the cover panel. A taken `path` gets a suffix.

    Any thread may use it, and a copy is the recorder itself. In another process it writes nothing until it is first
    asked to log, and then starts a session of its own.
    """

    _tolerance: float | list[float] | None  # the last that was recorded

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        name: str | None = None,
        treatment: str = "outside",
        generations: int | None = None,
        cases: int | Iterable[Hashable] | None = None,
        groups: Mapping[str, Iterable[Hashable]] | None = None,
    ) -> None:
        self.path = finished_path(named_path(path))
        self._key, self._name, self._treatment = uuid.uuid4().hex, str(name or self.path.stem), str(treatment)
        self._named = bool(name)
        self._cases, self._next, self._planned = Cases(cases, groups), 0, None
        if generations is not None:
            self._planned = checked_settings(Settings, {"generations": str(generations)}).generations
        self._detach()
        # A spawned worker runs its parent's script again, and with it any line that makes a recorder.
        if multiprocessing.current_process().name == "MainProcess":
            self._start()

    def log(
        self,
        hits: Matrix = None,
        *,
        errors: Matrix = None,
        tolerance: Any = None,
        case_ids: Iterable[Hashable] | None = None,
        labels: Sequence[object] | None = None,
        treatment: str | None = None,
        generation: int | None = None,
        metrics: Mapping[str, float | None] | None = None,
    ) -> Frame:
        """Record a generation, by default the next, from an (individuals, cases) matrix of 0 and 1 or of errors.

        Errors are graded, unless a `tolerance`, one number or one for each case, makes hits of those no larger.
        A row of None is an invalid individual. `metrics` are your own figures, by name.
        `case_ids` name the columns. `labels` name the rows, and only those that are shown are turned into text.
        `treatment` marks a switch. After a refusal, recording can go on.
        """
        ids = None if case_ids is None else listed_ids("case_ids=", case_ids)
        with self._lock:
            if self._closed:
                raise InputError(f"The recording of {self.path} is closed.")
            generation = self._checked_generation(generation)
            logged = read_results(hits, errors, tolerance, len(self._cases if ids is None else ids))
            if labels is not None and len(labels := list(labels)) != len(logged.results):
                raise InputError(f"There are {len(labels):,} labels for {len(logged.results):,} individuals.")
            last = self._journal.tally.last if self._journal else None
            if last and last.graded != isinstance(logged.results, GradedErrors):
                raise InputError("A session has either hits or graded errors. Give a tolerance every time, or never.")
            figures = read_metrics({} if metrics is None else metrics, self._metrics)
            sample = self._cases.sample(logged.results.cases, ids)
            treatment = self._treatment if treatment is None else str(treatment)
            if not self._journal:
                self._treatment = treatment
            journal = self._journal or self._start()
            solved_before = journal.tally.outcome.solved_at is not None
            subject = LoggedGeneration(generation, logged, labels, self._cases, sample, solved_before)
            frame = measure(subject, generation, treatment, subject.lanes, journal.tally)
            frame.metrics = figures
            self._metrics.update(figures)
            if tolerance is not None:
                limits = np.minimum(np.asarray(tolerance, float), 1e300).tolist()  # JSON has no infinity
                if limits != self._tolerance:
                    frame.tolerance = self._tolerance = limits
            try:
                if treatment != self._treatment:
                    journal.add_event(Event(generation, treatment))
                journal.add_frame(frame)
            except Failure:
                self._close()  # the journal has closed itself, and is left as it stands
                raise
            self._next, self._treatment, self.path = generation + 1, treatment, journal.path
            return frame

    def stats(
        self,
        results: Callable[[Any], Any] | None = None,
        wrapped: Any = None,
        *,
        errors: Callable[[Any], Any] | None = None,
        tolerance: Any = None,
        metrics: Callable[[Sequence[Any]], Mapping[str, float | None]] | None = None,
    ) -> DeapStats:
        """The `stats` argument for DEAP's algorithms, around your own statistics if you give them.

        `results(individual)` is its hits on each case or, with a `tolerance`, its errors. `errors(individual)`, in
        its place, is its graded errors. `metrics(population)` gives your own figures.
        """
        if (results is None) == (errors is None) or not (judge := results or errors):
            raise InputError("Give either a function for an individual's hits, or errors=... for its errors.")
        log = partial(self._log_for_deap, errors is not None or tolerance is not None, tolerance, metrics)
        return DeapStats(log, judge, wrapped)

    def close(self) -> None:
        """Turn the journal into the finished session. Leaving a `with` block does this."""
        self._finish("finished")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._finish("finished" if error is None else _status_after(error))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        carried = "path", "_key", "_name", "_named", "_treatment", "_cases", "_next", "_planned"
        return _unpickled, (type(self), {name: getattr(self, name) for name in carried})

    def _detach(self) -> None:
        """Have no session of its own yet."""
        self._lock, self._closed = threading.RLock(), False
        self._journal: Journal | None = None
        self._metrics: set[str] = set()
        self._tolerance = None
        self._last_from_deap: LastPopulation | None = None
        _open[self._key] = self

    def _start(self) -> Journal:
        settings: Values = {"treatment": self._treatment}
        if self._planned is not None:
            settings["generations"] = self._planned
        cases, offers = self._cases, Offers(variation=False)
        outline = Outline(self._name, "outside", "individuals", len(cases), cases.groups, offers=offers, outside=True)
        header = Header(format=FORMAT, outline=outline, settings=settings, problem=self._problem())
        journal = Journal(self.path, header)
        if journal.path != self.path:
            print(plain(f"niche-tui: {self.path} is taken, so this run is saved as {journal.path}"), file=sys.stderr)
        self._journal, self.path = journal, journal.path
        return journal

    def _problem(self) -> dict[str, Any]:
        """What tells a comparison whether two sessions are of one problem."""
        return {"named": self._named, "cases": self._cases.checksum()}

    def _checked_generation(self, generation: int | None) -> int:
        generation = self._next if generation is None else whole_number("generation", generation)
        if generation > MAX_GENERATIONS:
            raise InputError(f"A session ends at generation {MAX_GENERATIONS:,}. Start another Recorder.")
        if generation < (least := self._next if self._journal else 0):
            raise InputError(f"generation must be {least:,} or more, not {generation:,}: each is recorded only once.")
        return generation

    def _log_for_deap(
        self,
        as_errors: bool,
        tolerance: Any,
        metrics: Callable[[Sequence[Any]], Any] | None,
        population: Sequence[Any],
        rows: list[Any],
        starting: bool,
    ) -> None:
        with self._lock:
            last = self._last_from_deap
            if not (starting and last and last.is_continued_by(population, rows)):
                hits, errors = (None, rows) if as_errors else (rows, None)
                figures = metrics(population) if metrics else None
                self.log(hits, errors=errors, tolerance=tolerance, labels=population, metrics=figures)
            self._last_from_deap = LastPopulation(population, rows)

    def _status_at_exit(self) -> Status:
        if self._planned is not None and self._next > self._planned:
            return "finished"
        if not hasattr(sys, "ps1") and (error := getattr(sys, "last_value", None)):  # at a prompt, errors end nothing
            return _status_after(error)
        # DEAP's algorithms run to their end, and `eaGenerateUpdate` numbers its generations up to one less.
        if self._last_from_deap and self._next >= (self._planned or 0):
            return "finished"
        return "stopped"

    def _close(self) -> None:
        self._closed = True
        _open.pop(self._key, None)

    def _finish(self, status: Status) -> None:
        with self._lock:
            journal, replace = None if self._closed else self._journal, msgspec.structs.replace
            self._close()
            if journal:
                outline = replace(journal.header.outline, cases=len(self._cases))
                journal.header = replace(journal.header, outline=outline, problem=self._problem())
                journal.finish(status)
                self.path = journal.path


def _status_after(error: BaseException) -> Status:
    return "failed" if isinstance(error, Exception) else "stopped"


def _unpickled(kind: type[Recorder], state: dict[str, Any]) -> Recorder:
    if state["_key"] not in _open:
        recorder = kind.__new__(kind)
        vars(recorder).update(state)
        recorder._detach()
    return _open[state["_key"]]


def _finish_all() -> None:
    for recorder in list(_open.values()):
        try:
            recorder._finish(recorder._status_at_exit())
        except Failure as failure:
            print(plain(f"niche-tui: {failure}"), file=sys.stderr)


def _leave_to_parent() -> None:
    """A forked child must neither write to its parent's sessions nor finish them."""
    for recorder in _open.values():
        if recorder._journal:
            recorder._journal.disown()
        recorder._detach()


atexit.register(_finish_all)
os.register_at_fork(after_in_child=_leave_to_parent)
