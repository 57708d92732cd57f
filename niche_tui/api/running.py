"""One run, from Python."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import msgspec

from niche_tui.api.ancestry import AncestryResult, traced
from niche_tui.api.arguments import Output
from niche_tui.api.orders import branch_order, order_for
from niche_tui.api.result import Result
from niche_tui.api.watching import Watch, watching
from niche_tui.charts import session as session_charts
from niche_tui.charts.graphs import Graph
from niche_tui.charts.scene import Scene
from niche_tui.common.checking import named_path, whole_number
from niche_tui.common.errors import Failure, InputError
from niche_tui.common.records import Champion, Frame, Header, Summary
from niche_tui.common.text import error_text, fitness_text
from niche_tui.common.user_code import Interrupted
from niche_tui.engine.ancestry import checked_generation
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.opening import branch, start
from niche_tui.engine.run import Run
from niche_tui.export import tidy
from niche_tui.problems.files import problem_from
from niche_tui.problems.problem import Predictions
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.paths import check_output
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.tally import outcome, summary_record
from niche_tui.sessions.timeline import MemoryJournal, Timeline


def run(
    problem: Any = "mux11",
    *,
    switches: Mapping[int, str] | None = None,
    output: Output = None,
    jobs: int = 1,
    progress: bool | None = None,
    stop: threading.Event | None = None,
    **settings: Any,
) -> "RunResult":
    """Evolve a bundled problem, a problem file, a table, a DataFrame, or a problem in Python as a file or an object.

    `settings` are those of a run, such as `treatment`, `population`, `generations` and `seed`, and those that describe
    a table, such as `target`. `switches` gives the treatment to take from each generation on. A file is written only
    with `output`. A problem in Python is evaluated on `jobs` cores. Setting `stop` ends the run early.
    """
    order = order_for(problem, switches, output, settings)
    supply(order.header, None, jobs)
    with watching(order.header.outline.name, cast(int, order.header.settings["generations"]), progress, stop) as watch:
        return _carry_out(start(order, None if output else Checkpoints()), watch)


def supply(header: Header, code: Any, jobs: int = 1) -> None:
    """Give a session's problem the code that the user has named, if any, and its number of cores."""
    if code is not None or jobs != 1:
        problem_from(header.problem).supply(code, jobs)


class RunResult(Result):
    """A run that has ended, or a session as it stood when it was loaded."""

    def __init__(self, header: Header, ending: Summary, path: Path | None, checkpoints: Checkpoints) -> None:
        self.header, self.ending, self.path = header, ending, path
        self._location = path.absolute() if path else Path()  # the caller's working folder may change
        self._checkpoints = checkpoints

    @classmethod
    def of(cls, timeline: Timeline, checkpoints: Checkpoints | None = None) -> "RunResult":
        result = cls(timeline.header, timeline.summary(), timeline.path, checkpoints or Checkpoints())
        result.timeline = timeline
        return result

    @cached_property
    def timeline(self) -> Timeline:
        """A run that was written to a file is read back only if its frames are needed."""
        return read_session(self._location)

    def __repr__(self) -> str:
        ending = self.ending
        return f"<run of {self.header.outline.name}, {ending.status} at {ending.generations:,}: {outcome(ending)}>"

    @property
    def summary(self) -> dict[str, Any]:
        return summary_record(self.ending, self.path)

    @property
    def rules(self) -> list[dict[str, Any]]:
        """The best rule set. The first rule whose conditions all hold decides a row, and the last has none."""
        rules = self._champion().rules
        if not rules:
            raise InputError(f"{self.timeline.name} holds no rules as data. Run its table again to get them.")
        as_dict = msgspec.structs.asdict
        return [as_dict(rule) | {"conditions": list(map(as_dict, rule.conditions))} for rule in rules]

    def predict(self, table: Any) -> list[Any]:
        """The best answer's prediction for each row of a table's file or a DataFrame, by the columns' names."""
        return self.predictions(table).values

    def predictions(self, table: Any) -> Predictions:
        """As `predict`, with the rows as they were typed."""
        if self.header.outline.outside:
            raise InputError(f"{self.timeline.name} was recorded by an outside program, so it has nothing to apply.")
        return problem_from(self.header.problem).predict(self._champion(), table)

    def branch(
        self,
        at: int | None = None,
        treatment: str | None = None,
        *,
        generations: int | None = None,
        problem: Any = None,
        jobs: int = 1,
        output: Output = None,
        progress: bool | None = None,
        stop: threading.Event | None = None,
    ) -> "RunResult":
        """A new run that shares this one's past up to generation `at`, by default its last.

        `generations` is the new total. `problem` is the code of a problem in Python, for a session that was loaded.
        The other arguments are as for `run`.
        """
        order = branch_order(self.timeline, at, treatment, generations, output)
        supply(self.header, problem, jobs)
        opening = branch(self.timeline, order, self._checkpoints)
        with watching(self.header.outline.name, len(self.timeline) - 1, progress, stop) as watch:
            try:
                while not watch.stopped:
                    watch.reach(next(opening), order.at or 0, "rebuilding")
                raise Interrupted
            except StopIteration as opened:
                new: Run = opened.value
            return _carry_out(new, watch)

    def ancestry(
        self,
        at: int | None = None,
        *,
        problem: Any = None,
        progress: bool | None = None,
        stop: threading.Event | None = None,
    ) -> AncestryResult:
        """The run's clades, and the line of descent of the best individual in generation `at`, by default its last.

        The history is run again. The other arguments are as for `branch`.
        """
        at = checked_generation(self.timeline, None if at is None else whole_number("at", at))
        supply(self.header, problem)
        with watching(self.header.outline.name, len(self.timeline) - 1, progress, stop) as watch:
            return traced(self.timeline, at, watch)

    def save(self, output: str | os.PathLike[str]) -> Path:
        """Write it as a session, which the screen can replay. No file is overwritten."""
        path = named_path(output)
        check_output(path)
        journal = Journal(path, self.header, exact_name=True)
        self.timeline.copy_to(journal)
        journal.finish("stopped" if self.ending.status == "running" else self.ending.status)
        self.path = self.timeline.path = journal.path
        return journal.path

    def _champion(self) -> Champion:
        return self.timeline.tally.champion or Champion("", 1)

    def _tables(self) -> dict[str, tidy.Rows]:
        if not len(self.timeline):
            raise InputError(f"{self.timeline.name} holds no results yet.")
        return tidy.of_session(self.timeline)

    def _figure(self) -> tuple[str, Sequence[Graph]]:
        return session_charts.title(self.timeline), session_charts.graphs(self.timeline)

    def _landscape_at(self, generation: int) -> Graph:
        return session_charts.landscape(Scene(self.timeline, generation, (0, generation)))


def _carry_out(run: Run, watch: Watch) -> RunResult:
    try:
        with suppress(Interrupted):
            while True:
                frame = run.advance()
                if run.done or watch.stopped:
                    break
                if watch.shown:
                    watch.reach(frame.generation, run.evolution.settings.generations, _standing(frame))
    except KeyboardInterrupt:
        run.finish()
        raise
    except Failure as failure:
        if (path := run.fail(failure)) and run.journal.tally.last:
            failure.details = [*failure.details, f"What was recorded is in {path}."]
        if isinstance(run.journal, MemoryJournal):
            failure.result = RunResult.of(run.journal.timeline, run.checkpoints)
        raise
    ending = run.finish()
    if isinstance(run.journal, MemoryJournal):
        return RunResult.of(run.journal.timeline, run.checkpoints)
    return RunResult(run.journal.header, ending, run.journal.path, Checkpoints())


def _standing(frame: Frame) -> str:
    if frame.best_fitness is not None:
        return f"{frame.treatment} · best fitness {fitness_text(frame.best_fitness)}"
    return f"{frame.treatment} · best error {error_text(frame.best_error, frame.graded)}"
