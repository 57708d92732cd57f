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
from niche_tui.common.records import Line, Values
from niche_tui.common.spelling import as_flags
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.inspection import inspect
from niche_tui.engine.messages import Command, Inspect, Order, Pace, Report, Resume, Start, Steer, Step, Stop, Warm
from niche_tui.engine.opening import branch, start
from niche_tui.engine.rebuilding import evolution_from
from niche_tui.engine.run import Run
from niche_tui.sessions.journal import Journal
from niche_tui.sessions.paths import finished_path
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.timeline import Timeline

BATCH_SECONDS = 0.02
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

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self._inbox.put(None))
        try:
            while True:
                idle = 0 if self._tasks else self._until_next_step()
                if idle != 0 or time.monotonic() > self._sent + BATCH_SECONDS:
                    self._flush()
                try:
                    command = self._inbox.get(timeout=idle)
                except Empty:
                    self._work()
                    continue
                if command is None:
                    return
                self._obey(command)
        finally:
            for ticket in list(self._runs):
                self._stop(ticket)
            self._flush()

    def _listen(self) -> None:
        decode = msgspec.json.Decoder(Command).decode
        # Its own reader: Python aborts at exit if a thread is still holding sys.stdin.
        for line in os.fdopen(os.dup(0), "rb"):
            if line.endswith(b"\n"):
                self._inbox.put(decode(line))
        if not self._recording:
            os._exit(0)  # there is nothing to save, so nobody need wait for the compiler
        self._inbox.put(None)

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
            case Warm():
                self._tasks[ticket] = self._warm(command)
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
        ticket, task = next(iter(self._tasks.items()))
        with self._reporting_failure(ticket):
            try:
                next(task)
            except StopIteration:
                del self._tasks[ticket]
        self._task_credit -= time.monotonic() - now

    def _step(self) -> None:
        for ticket in self._moving():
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

    def _warm(self, command: Warm) -> Task:
        evolution = evolution_from(command.header, {"population": 2})
        yield None
        evolution.step()
        yield None
        if evolution.problem.offers().cases:
            evolution.population.niches()

    @contextmanager
    def _reporting_failure(self, ticket: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever it is, the other runs are sound and must go on
            failure = error if isinstance(error, Failure) else Failure(f"The engine failed: {error!r}")
            self._tasks.pop(ticket, None)
            self._runs.pop(ticket, None)
            self._flush()
            self._send(Report(ticket, error=str(failure), status=failure.status))

    def _flush(self) -> None:
        for ticket in list(self._unsent):
            self._send(Report(ticket, lines=self._unsent.pop(ticket)))
        self._sent = time.monotonic()

    def _send(self, report: Report) -> None:
        with suppress(BrokenPipeError):  # the screen is gone, but the sessions are still to be finished
            sys.stdout.buffer.write(msgspec.json.encode(report) + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    registry.additions.update(msgspec.json.decode(sys.argv[1]))
    with as_flags():
        Worker().serve()
