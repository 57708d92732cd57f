"""Writing a session: a line a record while it runs, then one JSON document."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from niche_tui.common.errors import Failure, WriteFailure
from niche_tui.common.records import Event, Frame, Header, Line, Status, Summary
from niche_tui.sessions.locks import WriterLock
from niche_tui.sessions.paths import claim, journal_path, written_whole
from niche_tui.sessions.tally import Tally

CHECK_SECONDS = 0.5  # between looks at whether the journal is still in its folder
_encode = msgspec.json.Encoder().encode


class Journal:
    """Each record reaches the operating system at once, so a killed run loses nothing that it had measured."""

    def __init__(self, path: Path, header: Header, *, exact_name: bool = False) -> None:
        """A taken name is refused if `exact_name`, and otherwise gets a suffix."""
        self.header = header
        self.listener: Callable[[Line], None] | None = None
        self._events: list[Event] = []
        self.tally = Tally(header, self._events)
        self.path, self._file = claim(path, exact_name=exact_name, as_journal=True)
        self._lock = WriterLock(self.path)
        self._location = self.path.absolute()  # the caller's working folder may change
        self._checked = time.monotonic()
        self._write(Line(header=header))

    def add_frame(self, frame: Frame) -> None:
        if time.monotonic() > self._checked + CHECK_SECONDS:
            self._checked = time.monotonic()
            with suppress(OSError, Failure):  # the open file still holds everything
                self._restore()
        self._write(Line(frame=msgspec.Raw(_encode(frame))))
        self.tally.add(frame)

    def add_event(self, event: Event) -> None:
        self._write(Line(event=event))
        self._events.append(event)

    def finish(self, status: Status) -> Summary:
        summary = self.tally.summary(status)
        try:
            self._restore()
            write_document(self._location, self.header, summary, self._events, self._frames())
            self._write(Line(summary=summary))  # for whoever is following the journal
            journal_path(self._location).unlink(missing_ok=True)
        except OSError as error:
            raise self._failure(error) from None
        self._file.close()
        self._lock.release()
        return summary

    def disown(self) -> None:
        """In a forked child: let go of the parent's file without writing what was buffered."""
        self._file.raw.close()

    def _is_in_place(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._file.fileno()), journal_path(self._location).stat())
        except OSError:
            return False

    def _restore(self) -> None:
        """If the journal or its folder has been deleted, make both again from the file that is still open."""
        if self._is_in_place():
            return
        location, file = claim(self._location, exact_name=False, as_journal=True)
        try:
            self._file.seek(0)
            shutil.copyfileobj(self._file, file)
            file.flush()
        except OSError:
            self._file.seek(0, os.SEEK_END)
            journal_path(location).unlink()
            raise
        self._file.close()
        self._lock.abandon()
        self._location, self._file, self._lock = location, file, WriterLock(location)
        self.path = self.path.with_name(location.name)
        if not journal_path(self.path).exists():  # the working folder went too
            self.path = location

    def _write(self, line: Line) -> None:
        try:
            self._file.write(_encode(line) + b"\n")
            self._file.flush()
        except OSError as error:
            raise self._failure(error) from None
        if self.listener:
            self.listener(line)

    def _frames(self) -> Iterator[bytes]:
        """They stream from the journal, so that a long run needs no more memory than a short one."""
        self._file.seek(0)
        for line in self._file:
            if line.startswith(b'{"frame":'):
                yield line[len(b'{"frame":') : -len(b"}\n")]

    def _failure(self, error: OSError) -> Failure:
        kept = f" The run so far is in {journal_path(self.path)}." if self._is_in_place() else ""
        with suppress(OSError):
            self._file.close()
        self._lock.abandon()
        return WriteFailure(f"Cannot write {self.path}: {error.strerror}.{kept}")


def write_document(
    path: Path, header: Header, summary: Summary, events: list[Event], frames: Iterable[bytes | msgspec.Raw]
) -> None:
    """A finished session, with a frame on each line. It appears whole, or else OSError is raised."""
    with written_whole(path, overwrite=False) as document:
        head = _encode(header)[:-1], _encode(summary), _encode(events)
        document.write(b'%b,\n"summary":%b,\n"events":%b,\n"frames":[' % head)
        separator = b"\n"
        for frame in frames:
            document.write(separator + bytes(frame))
            separator = b",\n"
        document.write(b"\n]}\n")
