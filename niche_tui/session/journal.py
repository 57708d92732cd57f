"""Writing a session: a line a record while it runs, then one JSON document."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from niche_tui.errors import Failure, InputError
from niche_tui.records import Event, Frame, Header, Line, Status, Summary
from niche_tui.session.locks import hold
from niche_tui.session.paths import finished_path, journal_path, names_to_try, taken
from niche_tui.session.tally import Tally

_encode = msgspec.json.Encoder().encode


class Journal:
    """Each record reaches the operating system at once, so a killed run loses nothing that it had measured."""

    def __init__(self, path: Path, header: Header, *, exact_name: bool = False) -> None:
        """A taken name is refused if `exact_name`, and otherwise gets a suffix."""
        self.header = header
        self.tally = Tally(header)
        self.listener: Callable[[Line], None] | None = None
        self._events: list[Event] = []
        try:
            self.path, self._file = _reserve(finished_path(path), exact_name)
        except OSError as error:
            raise InputError(f"Cannot save as {path}: {error.strerror}.") from None
        self._location = self.path.absolute()  # the caller's working folder may change
        self._write(Line(header=header))

    def add_frame(self, frame: Frame) -> None:
        self._write(Line(frame=msgspec.Raw(_encode(frame))))
        self.tally.add(frame)

    def add_event(self, event: Event) -> None:
        self._write(Line(event=event))
        self._events.append(event)

    def finish(self, status: Status) -> Summary:
        summary = self.tally.summary(status)
        partial = self._location.with_suffix(".partial")
        try:
            with partial.open("wb") as document:
                self._copy(document, summary)
                document.flush()
                os.fsync(document.fileno())
            if os.path.lexists(self._location):
                raise FileExistsError(0, "another file has taken that name")
            partial.rename(self._location)
            self._write(Line(summary=summary))  # for whoever is following the journal
            journal_path(self._location).unlink(missing_ok=True)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise self._failure(error) from None
        self._file.close()
        return summary

    def _write(self, line: Line) -> None:
        try:
            self._file.write(_encode(line) + b"\n")
            self._file.flush()
        except OSError as error:
            raise self._failure(error) from None
        if self.listener:
            self.listener(line)

    def _copy(self, document: BinaryIO, summary: Summary) -> None:
        """Frames stream from the journal, a line each, so that a long run needs no more memory than a short one."""
        head = _encode(self.header)[:-1], _encode(summary), _encode(self._events)
        document.write(b'%b,\n"summary":%b,\n"events":%b,\n"frames":[' % head)
        self._file.seek(0)
        separator = b"\n"
        for line in self._file:
            if line.startswith(b'{"frame":'):
                document.write(separator + line[len(b'{"frame":') : -len(b"}\n")])
                separator = b",\n"
        document.write(b"\n]}\n")

    def _failure(self, error: OSError) -> Failure:
        with suppress(OSError):
            self._file.close()
        return Failure(f"Cannot write {self.path}: {error.strerror}. The run so far is in {journal_path(self.path)}.")


def _reserve(wanted: Path, exact_name: bool) -> tuple[Path, BinaryIO]:
    """Creating the journal claims both names. A finished run drops its journal last, so the order here is safe."""
    for path in names_to_try(wanted, exact_name):
        with suppress(FileExistsError):
            file = journal_path(path).open("x+b")
            if not os.path.lexists(path):
                hold(file)
                return path, file
            file.close()
            journal_path(path).unlink()
    raise taken(wanted)
