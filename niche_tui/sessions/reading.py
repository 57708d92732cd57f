"""Opening a session, finished or not."""

import codecs
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from niche_tui.common.errors import InputError
from niche_tui.common.records import FORMAT, Header, Line, Session
from niche_tui.sessions.locks import Writer, is_running, writer_of
from niche_tui.sessions.paths import finished_path, journal_path
from niche_tui.sessions.timeline import Timeline

T = TypeVar("T")
UNENDED = ("running", "interrupted")
_decode_line = msgspec.json.Decoder(Line).decode


class _Stamp(msgspec.Struct):
    """What any version of the format can be recognised by."""

    format: Any = None
    header: "_Stamp | None" = None


class SessionReader:
    """Either of a session's names opens whichever file is there. `timeline` grows as `catch_up` is called.

    A journal may be a copy that something else keeps fresh, by adding to it or by replacing it.
    """

    def __init__(self, name: Path) -> None:
        self._journal: BinaryIO | None = None
        self.path = name
        self.writer: Writer = "dead"
        with explained(name):
            self.path, file = _open(name)
        with explained(self.path):
            self.last_record = os.fstat(file.fileno()).st_mtime  # when it arrived, as far as can be told
            if self.path.suffix == ".jsonl":
                self._journal, self._last_line = file, file.readline()
                self._read, self._document_seen = len(self._last_line), (0, 0)
                self.timeline = Timeline(_header(self.path, self._last_line), self.path)
                self._read_lines(file)
            else:
                with file:
                    self.timeline = _timeline(self.path, decode_document(self.path, file.read(), Session))
        self.catch_up()

    def catch_up(self) -> None:
        """Read the whole records that a journal has gained."""
        if not self._journal:
            return
        timeline, read = self.timeline, self._read
        with explained(self.path):
            self.writer = writer_of(self.path)  # asked first, so that nothing written before it ended is missed
            self._read_lines(self._journal)
            with suppress(FileNotFoundError):
                if not os.path.samestat(os.fstat(self._journal.fileno()), self.path.stat()):
                    replaced, self._journal = self._journal, self.path.open("rb")
                    replaced.close()
                    self._read_lines(self._journal)
        if self._read > read:
            self.last_record = time.time()
        if timeline.status in UNENDED and self.writer == "unknown":
            self._read_document()
        if timeline.status in UNENDED:
            timeline.status = "running" if is_running(self.writer, self.last_record) else "interrupted"
        if timeline.status not in UNENDED or self.writer == "dead":
            self.close()

    def _read_lines(self, file: BinaryIO) -> None:
        if os.fstat(file.fileno()).st_size <= self._read:  # nothing is new, or a new copy is not whole yet
            return
        if os.pread(file.fileno(), len(self._last_line), self._read - len(self._last_line)) != self._last_line:
            raise InputError(f"{self.path} has been replaced by another run's journal. Open it again to see that.")
        file.seek(0, os.SEEK_END)  # drops what was buffered
        file.seek(self._read)
        for line in file:
            try:
                if not line.isspace():
                    self.timeline.add(_decode_line(line))
                    self._last_line = b""
            except msgspec.DecodeError:
                if line.endswith(b"\n"):
                    raise
                return  # cut short, or still being written
            self._read, self._last_line = self._read + len(line), self._last_line + line

    def _read_document(self) -> None:
        """A copy of a journal seldom gets the last records, but a copy of the finished session may arrive beside it."""
        timeline, path = self.timeline, finished_path(self.path)
        with suppress(OSError, InputError):
            if self._document_seen == (seen := (path.stat().st_mtime_ns, path.stat().st_size)):
                return
            self._document_seen, whole = seen, read_session(path)
            known = len(timeline)
            if whole.header.settings == timeline.header.settings and whole.encoded[:known] == timeline.encoded:
                for encoded in whole.stored(known):
                    timeline.add_frame(encoded)
                timeline.events[:], timeline.status, timeline.path = whole.events, whole.status, path

    def close(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None


def read_session(name: Path) -> Timeline:
    """The session as it stands now."""
    reader = SessionReader(name)
    reader.close()
    return reader.timeline


def decode_document(path: Path, data: bytes, form: type[T]) -> T:
    """One of our JSON documents, after a look at its format number. Call it within `explained`."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise InputError(f"{path} is empty.")
    try:
        stamp = msgspec.json.decode(data, type=_Stamp)
    except msgspec.ValidationError:
        stamp = _Stamp()
    version = (stamp.header or stamp).format
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is not a niche-tui session.")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, and this niche-tui reads up to {FORMAT}. Upgrade to open it.")
    return msgspec.json.decode(data, type=form)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the ways that reading can fail into one message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a niche-tui session: {error}.") from None


def _open(name: Path) -> tuple[Path, BinaryIO]:
    # The finished name comes last, because a run may end between two attempts.
    for path in (name, journal_path(name), finished_path(name)):
        try:
            return path, path.open("rb")
        except FileNotFoundError:
            continue
    raise InputError(f"There is no session at {name}. 'niche-tui list' shows the saved ones.")


def _header(path: Path, line: bytes) -> Header:
    if not (header := decode_document(path, line, Line).header):
        raise InputError(f"{path} is not a journal. If it is a finished session, end its name in .json.")
    return header


def _timeline(path: Path, session: Session) -> Timeline:
    timeline = Timeline(Header(**{field: getattr(session, field) for field in Header.__struct_fields__}), path)
    for frame in session.frames:
        timeline.add_frame(frame)
    for event in session.events:
        timeline.add(Line(event=event))
    timeline.status = "interrupted" if session.summary.status == "running" else session.summary.status
    return timeline
