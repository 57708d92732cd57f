"""The engine's process, `python -m niche_tui.worker`: commands come in on stdin and reports go out on stdout.

When stdin closes it finishes its sessions and exits, so it never outlives the screen, however that ends.
"""

import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

import msgspec

from niche_tui.engine.history import evolution_from
from niche_tui.engine.inspection import inspect
from niche_tui.engine.orders import open_run
from niche_tui.engine.run import Run
from niche_tui.errors import Failure
from niche_tui.messages import Command, Inspect, Order, Pace, Report, Resume, Start, Steer, Step, Stop, Warm
from niche_tui.records import Line, Values

BATCH_SECONDS = 0.02


class Worker:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[Command | None] = SimpleQueue()
        self._runs: dict[int, Run] = {}
        self._errands: dict[int, Generator[None, None, None]] = {}  # slow work, done a little at a time, in order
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
                wait = self._wait()
                if wait != 0 or time.monotonic() > self._sent + BATCH_SECONDS:
                    self._flush()
                try:
                    command = self._inbox.get(timeout=wait)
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

    def _wait(self) -> float | None:
        """Seconds until there is work to do; None if only a command can bring any."""
        if self._errands:
            return 0
        speed = self._pace.speed
        if speed == 0 or not self._moving():
            return None
        return 0 if speed is None else max(0, self._stepped + 1 / speed - time.monotonic())

    def _moving(self) -> list[int]:
        return [ticket for ticket in self._pace.runs if ticket in self._runs]

    def _obey(self, command: Command) -> None:
        ticket = command.ticket
        match command:
            case Start() | Resume():
                self._errands[ticket] = self._open(command)
            case Inspect():
                self._errands[ticket] = self._inspect(command)
            case Warm():
                self._errands[ticket] = self._warm(command)
            case Steer() if ticket in self._runs:
                self._runs[ticket].steer(command.changes)
            case Steer() if ticket in self._errands:
                self._early[ticket] |= command.changes
            case Pace():
                self._pace = command
            case Step():
                self._step()
            case Stop():
                self._stop(ticket)

    def _work(self) -> None:
        """Runs wait for errands, so that those of a race set off together."""
        if not self._errands:
            now, speed = time.monotonic(), self._pace.speed
            # Keep to the beat after a small delay, but do not rush to make up for a long one.
            self._stepped = max(self._stepped + 1 / speed, now - BATCH_SECONDS) if speed else now
            self._step()
            return
        ticket, errand = next(iter(self._errands.items()))
        with self._reporting_failure(ticket):
            if next(errand, "done"):
                del self._errands[ticket]

    def _step(self) -> None:
        for ticket in self._moving():
            self._advance(ticket)

    def _advance(self, ticket: int) -> None:
        with self._reporting_failure(ticket):
            self._runs[ticket].advance()
            if self._runs[ticket].done:
                self._stop(ticket)

    def _stop(self, ticket: int) -> None:
        self._errands.pop(ticket, None)
        if run := self._runs.pop(ticket, None):
            with self._reporting_failure(ticket):
                run.finish()
                self._send(Report(ticket, str(run.journal.path), self._unsent.pop(ticket)))

    def _open(self, order: Order) -> Generator[None, None, None]:
        run = self._runs[order.ticket] = yield from open_run(order)
        self._recording = True
        self._send(Report(order.ticket, str(run.journal.path), [Line(header=run.journal.header)]))
        run.journal.listener = lambda line: self._unsent[order.ticket].append(line)
        run.steer(self._early.pop(order.ticket, {}))
        self._advance(order.ticket)
        self._flush()
        self._stepped = time.monotonic()

    def _inspect(self, question: Inspect) -> Generator[None, None, None]:
        self._send(Report(question.ticket, insight=(yield from inspect(question))))

    def _warm(self, command: Warm) -> Generator[None, None, None]:
        evolution = evolution_from(command.header, {"population": 2})
        yield
        evolution.step()
        yield
        evolution.population.niches()

    @contextmanager
    def _reporting_failure(self, ticket: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever it is, the other runs are sound and must go on
            failure = error if isinstance(error, Failure) else Failure(f"The engine failed: {error!r}")
            self._errands.pop(ticket, None)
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
    Worker().serve()
