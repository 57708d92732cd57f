"""The engine's process, `python -m niche_tui.engine.worker`: commands come in on stdin and reports go out on stdout.

When stdin closes it finishes its sessions and exits, so it never outlives the screen, however that ends.
"""

import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import msgspec

from niche_tui.common import registry
from niche_tui.common.errors import Failure
from niche_tui.common.processes import closing_workers, divert_printing
from niche_tui.common.records import Line, Values
from niche_tui.common.spelling import as_flags
from niche_tui.common.user_code import Interrupted, interrupt, pulsing
from niche_tui.engine.ancestry import trace
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.inspection import inspect
from niche_tui.engine.messages import (
    Command,
    Inspect,
    Load,
    Order,
    Pace,
    Report,
    Resume,
    Start,
    Steer,
    Step,
    Stop,
    Trace,
    Warm,
)
from niche_tui.engine.opening import branch, start
from niche_tui.engine.rebuilding import evolution_from
from niche_tui.engine.run import Run
from niche_tui.problems.files import problem_from
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.paths import finished_path
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.timeline import Timeline

BATCH_SECONDS = 0.02
PROGRESS_SECONDS = 0.1
SLOW_SECONDS = 0.4  # a generation that takes longer reports its progress
TRACED_SECONDS = 0.1  # between reports of how far an ancestry has been traced
MOST_SESSIONS = 12  # whose checkpoints are kept
Task = Generator[object, None, None]
"""Slow work that pauses often, so that live runs go on meanwhile."""


class Worker:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[Command | None] = SimpleQueue()
        self._runs: dict[int, Run] = {}
        self._tasks: dict[int, Task] = {}
        self._checkpoints: dict[Path, Checkpoints] = {}  # by session, the least recently used first
        self._task_credit = 0.0  # seconds that the runs have had, and the tasks have not
        self._early: defaultdict[int, Values] = defaultdict(dict)  # changes for runs that are still opening
        self._unsent: defaultdict[int, list[Line]] = defaultdict(list)
        self._pace = Pace([], 0)
        self._stepped = self._sent = time.monotonic()
        self._recording = False
        self._busy: int | None = None  # the ticket of the run or task that is at work
        self._busy_since = 0.0
        self._put_off: list[Command] = []  # what came in the middle of a generation, and must wait for its end
        self._ending = False
        # A user's code must neither read the commands nor print among the reports.
        self._commands, self._reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._end)
        try:
            while not self._ending:
                idle = 0 if self._tasks else self._until_next_step()
                if idle != 0 or time.monotonic() > self._sent + BATCH_SECONDS:
                    self._flush()
                try:
                    command = self._put_off.pop(0) if self._put_off else self._inbox.get(timeout=idle)
                except Empty:
                    self._work()
                    continue
                if command:
                    self._obey(command)
        finally:
            for ticket in list(self._runs):
                self._stop(ticket)
            self._flush()

    def _listen(self) -> None:
        decode = msgspec.json.Decoder(Command).decode
        for line in self._commands:
            if line.endswith(b"\n"):
                self._inbox.put(decode(line))
        if not self._recording:
            os._exit(0)  # there is nothing to save, so nobody need wait for the compiler
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def _end(self, *_: object) -> None:
        self._ending = True
        self._inbox.put(None)
        interrupt()

    def _pulse(self, done: int, total: int) -> None:
        """Between two evaluations: report progress, and see to whatever need not wait for the generation to end."""
        ticket = self._busy
        assert ticket is not None
        if time.monotonic() > self._sent + PROGRESS_SECONDS:
            self._flush()
            if time.monotonic() > self._busy_since + SLOW_SECONDS:
                self._send(Report(ticket, progress=(done, total)))
        while not self._inbox.empty():
            command = self._inbox.get()
            if command is None or (isinstance(command, Stop) and command.ticket == ticket):
                raise Interrupted
            if isinstance(command, Step | Load) or self._put_off:
                self._put_off.append(command)
            else:
                self._obey(command)
        until = time.monotonic() + BATCH_SECONDS
        while self._tasks and ticket in self._runs and ticket not in self._tasks and time.monotonic() < until:
            self._do_some_task()

    def _until_next_step(self) -> float | None:
        """In seconds; None if only a command can bring one. The runs of a race wait for each other to open."""
        speed = self._pace.speed
        if speed == 0 or not self._moving() or not self._tasks.keys().isdisjoint(self._pace.runs):
            return None
        return 0 if speed is None else max(0, self._stepped + 1 / speed - time.monotonic())

    def _moving(self) -> list[int]:
        return [ticket for ticket in self._pace.runs if ticket in self._runs]

    def _obey(self, command: Command) -> None:
        ticket = command.ticket
        match command:
            case Start() | Resume():
                self._tasks[ticket] = self._open(command)
            case Inspect():
                self._tasks[ticket] = self._inspect(command)
            case Trace():
                self._tasks[ticket] = self._trace(command)
            case Warm():
                self._tasks[ticket] = self._warm(command)
            case Load():
                divert_printing()
                with self._reporting_failure(ticket):
                    problem_from(command.header.problem).supply(command.file, command.jobs)
                    self._send(Report(ticket))
            case Steer() if ticket in self._runs:
                self._runs[ticket].steer(command.changes)
            case Steer() if ticket in self._tasks:
                self._early[ticket] |= command.changes
            case Pace():
                self._pace = command
            case Step():
                self._step()
            case Stop():
                self._stop(ticket)

    def _work(self) -> None:
        """A step of the runs if one is due, and otherwise a piece of a task. When both are busy they share the time."""
        now, speed = time.monotonic(), self._pace.speed
        if not self._tasks or (self._until_next_step() == 0 and self._task_credit <= 0):
            # Keep to the beat after a small delay, but do not rush to make up for a long one.
            self._stepped = max(self._stepped + 1 / speed, now - BATCH_SECONDS) if speed else now
            self._step()
            self._task_credit = time.monotonic() - now
            return
        self._do_some_task()
        self._task_credit -= time.monotonic() - now

    def _do_some_task(self) -> None:
        ticket, task = next(iter(self._tasks.items()))
        with self._reporting_failure(ticket):
            try:
                next(task)
            except StopIteration:
                self._tasks.pop(ticket, None)

    def _step(self) -> None:
        for ticket in self._moving():
            if ticket in self._runs and not self._ending:  # either may change during another's generation
                self._advance(ticket)

    def _advance(self, ticket: int) -> None:
        with self._reporting_failure(ticket):
            self._runs[ticket].advance()
            if self._runs[ticket].done:
                self._stop(ticket)

    def _stop(self, ticket: int) -> None:
        self._tasks.pop(ticket, None)
        if run := self._runs.pop(ticket, None):
            with self._reporting_failure(ticket):
                run.finish()
                self._send(Report(ticket, str(run.journal.path), self._unsent.pop(ticket)))

    def _checkpoints_of(self, session: str, new: Checkpoints | None = None) -> Checkpoints:
        path = finished_path(Path(session))
        known = self._checkpoints.pop(path, None)
        self._checkpoints[path] = new or known or Checkpoints()
        if len(self._checkpoints) > MOST_SESSIONS:
            del self._checkpoints[next(iter(self._checkpoints))]
        return self._checkpoints[path]

    def _read(self, session: str) -> Generator[None, None, Timeline]:
        """On a thread, since a long session takes a second or more."""
        thread = ThreadPoolExecutor(1)
        reading = thread.submit(read_session, Path(session))
        thread.shutdown(wait=False)
        while not wait([reading], BATCH_SECONDS).done:
            yield
        return reading.result()

    def _open(self, order: Order) -> Task:
        if isinstance(order, Start):
            run = start(order, Checkpoints())
        else:
            parent = yield from self._read(order.source)
            run = yield from branch(parent, order, self._checkpoints_of(order.source))
        assert isinstance(run.journal, Journal), "every run on the screen is saved"
        self._runs[order.ticket] = run
        self._checkpoints_of(str(run.journal.path), run.checkpoints)
        self._recording = True
        self._send(Report(order.ticket, str(run.journal.path), [Line(header=run.journal.header)]))
        run.journal.listener = lambda line: self._unsent[order.ticket].append(line)
        run.steer(self._early.pop(order.ticket, {}))
        self._advance(order.ticket)
        while isinstance(order, Start) and order.ticket in self._runs and run.evolution.generation < order.shown_from:
            yield None
            self._advance(order.ticket)
        self._flush()
        self._stepped = time.monotonic()

    def _inspect(self, question: Inspect) -> Task:
        timeline = yield from self._read(question.source)
        for answer in inspect(timeline, question.generation, self._checkpoints_of(question.source)):
            if answer:
                self._send(Report(question.ticket, inspection=answer))
            yield None

    def _trace(self, question: Trace) -> Task:
        timeline = yield from self._read(question.source)
        tracing, told = trace(timeline, question.generation), time.monotonic()
        try:
            while True:
                generation = next(tracing)
                if time.monotonic() > told + TRACED_SECONDS:
                    self._send(Report(question.ticket, traced=generation))
                    told = time.monotonic()
                yield None
        except StopIteration as traced:
            self._send(Report(question.ticket, ancestry=traced.value))

    def _warm(self, command: Warm) -> Task:
        evolution = evolution_from(command.header, {"population": 2})
        yield None
        evolution.step()
        yield None
        if evolution.problem.offers().cases:
            evolution.population.niches()

    @contextmanager
    def _reporting_failure(self, ticket: int) -> Iterator[None]:
        before = self._busy, self._busy_since
        self._busy, self._busy_since = ticket, time.monotonic()
        try:
            with pulsing(self._pulse):
                yield
        except Interrupted:
            self._stop(ticket)
        except Exception as error:  # whatever it is, the other runs are sound and must go on
            failure = error if isinstance(error, Failure) else Failure(f"The engine failed: {error!r}")
            self._tasks.pop(ticket, None)
            saved = run.fail(failure) if (run := self._runs.pop(ticket, None)) else None
            path = str(saved) if saved else None
            report = Report(ticket, path, self._unsent.pop(ticket, []), error=str(failure), status=failure.status)
            report.details = list(failure.details)
            self._send(report)
        finally:
            self._busy, self._busy_since = before

    def _flush(self) -> None:
        for ticket in list(self._unsent):
            self._send(Report(ticket, lines=self._unsent.pop(ticket)))
        self._sent = time.monotonic()

    def _send(self, report: Report) -> None:
        with suppress(BrokenPipeError):  # the screen is gone, but the sessions are still to be finished
            self._reports.write(msgspec.json.encode(report) + b"\n")
            self._reports.flush()


if __name__ == "__main__":
    registry.additions.update(msgspec.json.decode(sys.argv[1]))
    with as_flags(), closing_workers():
        Worker().serve()
    sys.stdout.flush()
    os._exit(0)  # a user's code may have left threads running
