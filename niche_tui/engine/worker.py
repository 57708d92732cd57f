"""The engine's process, `python -m niche_tui.engine.worker`: commands come in on stdin and reports go out on stdout.

When stdin closes it finishes its sessions and exits, so it never outlives the screen, however that ends.
"""

import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import Empty, SimpleQueue

import msgspec

from niche_tui.common import registry
from niche_tui.common.errors import Failure
from niche_tui.common.processes import closing_workers, divert_printing
from niche_tui.common.records import Line, Values
from niche_tui.common.spelling import as_flags
from niche_tui.common.user_code import Interrupted, interrupt, pulsing
from niche_tui.engine.checkpoints import Checkpoints, CheckpointsBySession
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
from niche_tui.engine.pipes import Outbox, Pipes
from niche_tui.engine.run import Run
from niche_tui.engine.tasks import Task, inspecting, reading, tracing, warming
from niche_tui.problems.files import problem_from
from niche_tui.sessions.journal import Journal

BATCH_SECONDS = 0.02
PROGRESS_SECONDS = 0.1
SLOW_SECONDS = 0.4  # a generation that takes longer reports its progress


class Worker:
    """Shares one thread between commands, the steps of live runs and tasks."""

    def __init__(self, write: Callable[[Report], None]) -> None:
        self._inbox: SimpleQueue[Command | None] = SimpleQueue()
        self._outbox = Outbox(write)
        self._runs: dict[int, Run] = {}
        self._tasks: dict[int, Task] = {}
        self._checkpoints = CheckpointsBySession()
        self._task_credit = 0.0  # seconds that the runs have had, and the tasks have not
        self._early: defaultdict[int, Values] = defaultdict(dict)  # changes for runs that are still opening
        self._pace = Pace([], 0)
        self._stepped = time.monotonic()
        self._recording = False
        self._put_off: list[Command] = []  # what came in the middle of a generation, and must wait for its end
        self._busy: list[int] = []  # the tickets that are being worked on, each within a pulse of the one before
        self._ending = False

    def serve(self, commands: Iterable[Command]) -> None:
        threading.Thread(target=self._listen, args=(commands,), daemon=True).start()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._end)
        try:
            while not self._ending:
                idle = 0 if self._tasks else self._until_next_step()
                if idle != 0 or self._outbox.age > BATCH_SECONDS:
                    self._outbox.flush()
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

    def _listen(self, commands: Iterable[Command]) -> None:
        for command in commands:
            self._inbox.put(command)
        if not self._recording:
            os._exit(0)  # there is nothing to save, so nobody need wait for the compiler
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def _end(self, *_: object) -> None:
        self._ending = True
        self._inbox.put(None)
        interrupt()

    def _pulse(self, ticket: int, began: float, done: int, total: int) -> None:
        """Between two evaluations: report progress, and see to whatever need not wait for the generation to end."""
        if self._outbox.age > PROGRESS_SECONDS:
            self._outbox.flush()
            if time.monotonic() > began + SLOW_SECONDS:
                self._outbox.send(Report(ticket, progress=(done, total)))
        while not self._inbox.empty():
            command = self._inbox.get()
            if command is None or (isinstance(command, Stop) and command.ticket == ticket):
                raise Interrupted
            stops_outer = isinstance(command, Stop) and command.ticket in self._busy
            if isinstance(command, Step | Load) or stops_outer or self._put_off:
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
                self._tasks[ticket] = inspecting(command, self._checkpoints.of(command.source))
            case Trace():
                self._tasks[ticket] = tracing(command)
            case Warm():
                self._tasks[ticket] = warming(command)
            case Load():
                divert_printing()
                with self._working_on(ticket):
                    problem_from(command.header.problem).supply(command.file, command.jobs)
                    self._outbox.send(Report(ticket))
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
        with self._working_on(ticket):
            try:
                if isinstance(report := next(task), Report):
                    self._outbox.send(report)
            except StopIteration:
                self._tasks.pop(ticket, None)

    def _step(self) -> None:
        for ticket in self._moving():
            if ticket in self._runs and not self._ending:  # either may change during another's generation
                self._advance(ticket)

    def _advance(self, ticket: int) -> None:
        with self._working_on(ticket):
            self._runs[ticket].advance()
            if self._runs[ticket].done:
                self._stop(ticket)

    def _stop(self, ticket: int) -> None:
        self._tasks.pop(ticket, None)
        if run := self._runs.pop(ticket, None):
            with self._working_on(ticket):
                run.finish()
                self._outbox.send(Report(ticket, str(run.journal.path)))

    def _open(self, order: Order) -> Task:
        if isinstance(order, Start):
            run = start(order, Checkpoints())
        else:
            parent = yield from reading(order.source)
            run = yield from branch(parent, order, self._checkpoints.of(order.source))
        assert isinstance(run.journal, Journal), "every run on the screen is saved"
        self._runs[order.ticket] = run
        self._checkpoints.put(str(run.journal.path), run.checkpoints)
        self._recording = True
        self._outbox.add(order.ticket, Line(header=run.journal.header))
        self._outbox.send(Report(order.ticket, str(run.journal.path)))
        run.journal.listener = partial(self._outbox.add, order.ticket)
        run.steer(self._early.pop(order.ticket, {}))
        self._advance(order.ticket)
        while isinstance(order, Start) and order.ticket in self._runs and run.evolution.generation < order.shown_from:
            yield None
            self._advance(order.ticket)
        self._outbox.flush()
        self._stepped = time.monotonic()

    @contextmanager
    def _working_on(self, ticket: int) -> Iterator[None]:
        """Within this, pulses are about this run or task, and a failure ends it alone."""
        self._busy.append(ticket)
        try:
            with pulsing(partial(self._pulse, ticket, time.monotonic())):
                yield
        except Interrupted:
            self._stop(ticket)
        except Exception as error:  # whatever it is, the other runs are sound and must go on
            failure = error if isinstance(error, Failure) else Failure(f"The engine failed: {error!r}")
            self._tasks.pop(ticket, None)
            saved = run.fail(failure) if (run := self._runs.pop(ticket, None)) else None
            path = str(saved) if saved else None
            details = list(failure.details)
            self._outbox.send(Report(ticket, path, error=str(failure), details=details, status=failure.status))
        finally:
            self._busy.pop()


if __name__ == "__main__":
    registry.additions.update(msgspec.json.decode(sys.argv[1]))
    with as_flags(), closing_workers():
        pipes = Pipes()
        Worker(pipes.write).serve(pipes.commands())
    sys.stdout.flush()
    os._exit(0)  # a user's code may have left threads running
