"""The screen's end of the engine's process."""

import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import IO

import msgspec

from niche_tui.common.errors import Failure, InputError
from niche_tui.common.processes import WORKER_ENVIRONMENT
from niche_tui.common.records import Header, Parent, Values
from niche_tui.common.registry import additions
from niche_tui.common.user_code import crash_message
from niche_tui.engine.messages import Command, Load, Order, Pace, Report, Start, Steer, Stop
from niche_tui.sessions.abandoned import finish_abandoned, is_abandoned
from niche_tui.sessions.paths import partial_path
from niche_tui.sessions.timeline import Timeline
from niche_tui.tui.feeds import Feed

PATIENT_SECONDS = 0.3  # that the engine has to end in


class EngineLink:
    """The process starts with the first command. Threads do the reading and writing, so nothing here ever blocks
    but `close`; reports wait in a queue until `poll` hands them over on the caller's thread."""

    def __init__(self) -> None:
        self.saved: list[Path] = []
        self.failure: Failure | None = None  # one that should decide the exit status
        self._tickets = count(1)
        self._listeners: dict[int, Callable[[Report], None]] = {}
        self._commands: SimpleQueue[Command | None] = SimpleQueue()
        self._reports: SimpleQueue[bytes | Failure] = SimpleQueue()
        self._reader: threading.Thread | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded: dict[str, str | None] = {}  # the file of each code that the user has agreed to
        self._death: Failure | None = None
        self._pace = Pace([], 0)
        self._closing = self._killed = False
        self._closing_lock = threading.Lock()

    def send(self, command: Command) -> None:
        self._commands.put(command)
        if not self._reader:
            log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by the reader
            # In a session of its own, the engine is spared the terminal's signals and ends only when told to.
            process = subprocess.Popen(
                [sys.executable, "-m", "niche_tui.engine.worker", json.dumps(additions)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                env=os.environ | WORKER_ENVIRONMENT,
            )
            self._process = process
            self._reader = threading.Thread(target=self._read, args=(process, log), daemon=True)
            self._reader.start()
            threading.Thread(target=self._write, args=(process.stdin,), daemon=True).start()

    def ask(self, command: Command, listener: Callable[[Report], None]) -> int:
        """Send a command under a new ticket, and have the reports on it go to `listener`."""
        ticket = command.ticket = next(self._tickets)
        self._listeners[ticket] = listener
        self.send(command)
        if self._death:
            self._reports.put(self._death)
        return ticket

    def lacks_code(self, header: Header) -> bool:
        """Whether running this problem needs code that the user has not yet agreed to."""
        return bool(header.outline.code) and _code_key(header) not in self._loaded

    def code_file(self, header: Header) -> str | None:
        return self._loaded.get(_code_key(header))

    def load(
        self, header: Header, file: str | None, jobs: int = 1, then: Callable[[Report], None] | None = None
    ) -> None:
        """Have the engine run a user's code. `then` hears whether it could."""

        def answered(report: Report) -> None:
            if report.progress:
                return
            self.forget(report.ticket)
            if report.error:
                self._loaded.pop(_code_key(header), None)
            if then:
                then(report)
            elif report.error:
                self.failure = failure_of(report)

        self._loaded[_code_key(header)] = file
        self.ask(Load(header, file, jobs), answered)

    def forget(self, ticket: int) -> None:
        self._listeners.pop(ticket, None)

    def drop(self, ticket: int) -> None:
        """Have the engine give up a question, if it was asked."""
        if self._listeners.pop(ticket, None):
            self.send(Stop(ticket=ticket))

    def open(self, order: Order, parent: Timeline | None = None) -> "LiveFeed":
        return LiveFeed(self, order, parent)

    def poll(self) -> None:
        for _ in range(self._reports.qsize()):
            if isinstance(item := self._reports.get(), Failure):
                self._death = item
                reports = [Report(ticket, error=str(item), status=1) for ticket in self._listeners]
            else:
                reports = [msgspec.json.decode(item, type=Report)]
            for report in reports:
                if listener := self._listeners.get(report.ticket):
                    listener(report)

    def close(self) -> None:
        """Wait until every session is finished and the process is gone. Any thread may call it.

        An engine that is in the middle of a slow generation is killed, and its sessions finished from their journals.
        """
        if not self._reader or not self._process:
            return
        with self._closing_lock:
            self._closing = True
            self._commands.put(None)
            self._reader.join(PATIENT_SECONDS)
            while self._reader.is_alive() and any(partial_path(path).exists() for path in self.saved):
                self._reader.join(PATIENT_SECONDS)  # it is writing a long session
            if not self._reader.is_alive():
                return
            self._killed = True
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._reader.join()
            self.poll()  # for the names of the newest sessions
            for path in filter(is_abandoned, self.saved):
                try:
                    finish_abandoned(path)
                except Failure as failure:
                    self.failure = failure

    def pace(self, feeds: Iterable[Feed], speed: float) -> None:
        """Let those of these that the engine is running move, and hold all others."""
        if runs := [feed.ticket for feed in feeds if isinstance(feed, LiveFeed) and feed.live]:
            self._set_pace(Pace(runs, None if math.isinf(speed) else speed))

    def hold(self) -> Callable[[], None]:
        """Keep every run waiting. Returns a function that restores the pace."""
        before = self._pace
        self._set_pace(Pace([], 0))
        return lambda: self._set_pace(before)

    def _set_pace(self, pace: Pace) -> None:
        if pace != self._pace:
            self._pace = pace
            self.send(pace)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(BrokenPipeError), pipe:
            while command := self._commands.get():
                pipe.write(msgspec.json.encode(command) + b"\n")
                pipe.flush()

    def _read(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        with log:
            for line in process.stdout or ():
                if line.endswith(b"\n"):
                    self._reports.put(line)
            status = process.wait()
            log.seek(0)
            last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        cause = f"it was killed by signal {-status}" if status < 0 else last_words if status else "it was told to end"
        if self._killed:
            return
        if not self._loaded:
            self._reports.put(Failure(f"The engine stopped: {cause}."))
        elif not self._closing:
            self._reports.put(Failure(crash_message(status)))


class LiveFeed(Feed):
    """A run in the engine's process."""

    def __init__(self, link: EngineLink, order: Order, parent: Timeline | None) -> None:
        super().__init__(Timeline(_provisional_header(order, parent)), parent)
        self.order = order
        self._link = link
        self.ticket = link.ask(order, self._receive)

    @property
    def steerable(self) -> bool:
        return self.live

    @property
    def under_way(self) -> bool:
        """Whether it has a frame of its own, beyond those that it inherits."""
        parent = self.timeline.header.parent
        return len(self.timeline) > (parent.generation if parent else 0)

    def steer(self, changes: Values) -> None:
        self._link.send(Steer(changes, ticket=self.ticket))

    def stop(self) -> None:
        if self.live:
            self._link.send(Stop(ticket=self.ticket))

    def _receive(self, report: Report) -> None:
        if report.progress or report.lines:
            self.progress = report.progress
        for line in report.lines:
            if line.header and report.path:
                self.timeline = (self.parent or self.timeline).fork(line.header, Path(report.path))
                self._link.saved.append(Path(report.path))
            self.timeline.add(line)
        if report.path and self.timeline.path and self.timeline.path != Path(report.path):
            self._link.saved[self._link.saved.index(self.timeline.path)] = self.timeline.path = Path(report.path)
        if report.error:
            self.fail(failure_of(report))
            if self.timeline.path:
                self._link.failure = self.failure
        if not self.live:
            self._link.forget(self.ticket)


def failure_of(report: Report) -> Failure:
    failure = (InputError if report.status == InputError.status else Failure)(report.error)
    failure.details = report.details
    return failure


def _code_key(header: Header) -> str:
    return f"{header.problem.get('sha256')} {header.problem.get('instance')}"


def _provisional_header(order: Order, parent: Timeline | None) -> Header:
    """Enough to paint the screen before the engine answers."""
    if isinstance(order, Start):
        return order.header
    assert parent
    settings = parent.header.settings | {"generations": order.generations or parent.limit}
    return msgspec.structs.replace(parent.header, settings=settings, parent=Parent(order.source, order.at or 0))
