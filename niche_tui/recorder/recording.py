"""Recording a loop that is not ours, through the journal that the engine writes."""

import atexit
import os
import sys
import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from niche_tui.analysis.frames import measure, shortened
from niche_tui.analysis.niches import Niches
from niche_tui.errors import Failure, InputError
from niche_tui.hits import Hits
from niche_tui.recorder.cases import Cases, Sample
from niche_tui.recorder.deap_stats import DeapStats
from niche_tui.recorder.matrices import hit_matrix
from niche_tui.records import FORMAT, MAX_GENERATIONS, Champion, Frame, Header, Outline, Settings, Status, Values
from niche_tui.session.journal import Journal
from niche_tui.session.paths import finished_path
from niche_tui.spec.settings import checked_settings
from niche_tui.text import plain

LONGEST_ANSWER = 10_000


class Recorder:
    """Writes a session that `niche-tui replay` can follow from the moment that this is made.

    `name` and `treatment` are words for the screen. `generations` is the last one, if known. `cases` is their number
    or their ids, and `groups` gives the ids in each lane of the cover panel. A taken `path` gets a suffix.
    """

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
        wanted = finished_path(Path(path))
        self._treatment, self._cases, self._generation = str(treatment), Cases(cases, groups), 0
        settings: Values = {"treatment": self._treatment}
        if generations is not None:
            settings["generations"] = checked_settings(Settings, {"generations": str(generations)}).generations
        outline = Outline(str(name or wanted.stem), "outside", "programs", len(self._cases), self._cases.groups)
        self._journal = Journal(wanted, Header(format=FORMAT, outline=outline, settings=settings, problem={}))
        self.path = self._journal.path
        if self.path != wanted:
            print(plain(f"niche-tui: {wanted} is taken, so this run is saved as {self.path}"), file=sys.stderr)
        self._writer: int | None = os.getpid()  # a forked child must not finish its parent's file
        atexit.register(self._abandon)

    def log(
        self,
        hits: ArrayLike | None = None,
        *,
        errors: ArrayLike | None = None,
        tolerance: float | None = None,
        case_ids: Iterable[Hashable] | None = None,
        labels: Sequence[object] | None = None,
    ) -> None:
        """Record the next generation, from an (individuals, cases) matrix of 0 and 1 or of errors.

        An error is a hit if its size is at most `tolerance`, 0 by default. `case_ids` name the columns. `labels` name
        the rows, and only those that are shown are turned into text. After a refusal, recording can go on.
        """
        if self._writer is None:
            raise InputError(f"The recording of {self.path} is closed.")
        if self._generation > MAX_GENERATIONS:
            raise InputError(f"A session ends at generation {MAX_GENERATIONS:,}. Start another Recorder.")
        matrix = hit_matrix(hits, errors, tolerance)
        if labels is not None and len(labels := list(labels)) != len(matrix):
            raise InputError(f"There are {len(labels):,} labels for {len(matrix):,} individuals.")
        sample = self._cases.sample(matrix.shape[1], case_ids)
        order = np.argsort(sample.cases, kind="stable")  # so that a niche keeps its id when the columns are shuffled
        ordered = Hits.of(matrix if case_ids is None else matrix[:, order])
        frame = self._measure(ordered, Sample(sample.cases[order], sample.whole), labels)
        try:
            self._journal.add_frame(frame)
        except Failure:
            self._writer = None  # the journal has closed itself, and is left as it stands
            raise
        self._generation += 1

    def stats(
        self, results: Callable[[Any], ArrayLike], wrapped: Any = None, *, tolerance: float | None = None
    ) -> DeapStats:
        """The `stats` argument for DEAP's algorithms, around your own statistics if you give them.

        `results(individual)` is its hits on each case or, with a `tolerance`, its errors.
        """

        def log(population: Sequence[Any]) -> None:
            rows: Any = [results(individual) for individual in population]
            hits, errors = (rows, None) if tolerance is None else (None, rows)
            self.log(hits, errors=errors, tolerance=tolerance, labels=population)

        return DeapStats(log, wrapped)

    def close(self) -> None:
        """Turn the journal into the finished session. Leaving a `with` block does this."""
        self._finish("finished")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._finish("finished" if kind is None else "failed" if issubclass(kind, Exception) else "stopped")

    def _abandon(self) -> None:
        last = self._journal.header.settings.get("generations")
        self._finish("finished" if isinstance(last, int) and self._generation > last else "stopped")

    def _finish(self, status: Status) -> None:
        if self._writer != os.getpid():
            return
        self._writer = None
        atexit.unregister(self._abandon)
        journal, replace = self._journal, msgspec.structs.replace
        journal.header = replace(journal.header, outline=replace(journal.header.outline, cases=len(self._cases)))
        journal.finish(status)

    def _measure(self, hits: Hits, sample: Sample, labels: Sequence[object] | None) -> Frame:
        niches, best = Niches.of(hits), int(hits.misses.argmin())
        error = float(hits.errors[best])
        frame = measure(self._generation, self._treatment, hits, niches, self._cases.lanes(sample.cases), error)
        frame.fitted, frame.solved = error == 0, error == 0 and sample.whole
        partial = len(np.unique(sample.cases)) < len(self._cases)
        for niche, number in zip(frame.niches, niches.listed, strict=True):
            if partial:  # one row is another niche on other cases
                niche.id = f"{zlib.crc32(sample.cases.tobytes(), int(niche.id, 16)):08x}"
            if labels is not None:
                niche.label = shortened(str(labels[hits.distinct[0][number]]))
        tally = self._journal.tally
        first_solution = frame.solved and tally.summary("running").solved_at is None
        if not tally.champion or error < tally.champion.error or first_solution:
            text = f"individual {best} of generation {self._generation}" if labels is None else str(labels[best])
            frame.champion = Champion(shortened(text, LONGEST_ANSWER), error)
        return frame
