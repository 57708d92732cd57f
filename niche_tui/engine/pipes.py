"""The engine's end of its two pipes: commands in, and reports out."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from niche_tui.common.records import Line
from niche_tui.engine.messages import Command, Report


class Pipes:
    """Takes over stdin and stdout, since a user's code must neither read the commands nor print among the reports."""

    def __init__(self) -> None:
        self._commands, self._reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def commands(self) -> Iterator[Command]:
        """Until the screen closes its end."""
        decode = msgspec.json.Decoder(Command).decode
        return (decode(line) for line in self._commands if line.endswith(b"\n"))

    def write(self, report: Report) -> None:
        with suppress(BrokenPipeError):  # the screen is gone, but the sessions are still to be finished
            self._reports.write(msgspec.json.encode(report) + b"\n")
            self._reports.flush()


class Outbox:
    """Gathers each run's records, so that a fast run sends them in batches."""

    def __init__(self, write: Callable[[Report], None]) -> None:
        self._write = write
        self._unsent: defaultdict[int, list[Line]] = defaultdict(list)
        self._flushed = time.monotonic()

    @property
    def age(self) -> float:
        """Seconds since the last flush."""
        return time.monotonic() - self._flushed

    def add(self, ticket: int, line: Line) -> None:
        self._unsent[ticket].append(line)

    def send(self, report: Report) -> None:
        """At once, and with the records that its run has gathered."""
        report.lines = self._unsent.pop(report.ticket, [])
        self._write(report)

    def flush(self) -> None:
        for ticket in list(self._unsent):
            self.send(Report(ticket))
        self._flushed = time.monotonic()
