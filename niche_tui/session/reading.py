"""Opening a session, finished or not."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from niche_tui.errors import InputError
from niche_tui.records import FORMAT, Header, Line, Session
from niche_tui.session.locks import is_held
from niche_tui.session.paths import finished_path, journal_path
from niche_tui.session.timeline import Timeline

T = TypeVar("T")
_decode_line = msgspec.json.Decoder(Line).decode


class _Stamp(msgspec.Struct):
    """What any version of the format can be recognised by."""

    format: Any = None
    header: "_Stamp | None" = None


class SessionReader:
    """Either of a session's names opens whichever file is there. `timeline` grows as `catch_up` is called."""

    def __init__(self, name: Path) -> None:
        self._journal: BinaryIO | None = None
        self.path = name
        with explained(name):
            self.path, file = _open(name)
        with explained(self.path):
            if self.path.suffix == ".jsonl":
                self._journal = file
                self.timeline = Timeline(_header(self.path, file.readline()), self.path)
            else:
                with file:
                    self.timeline = _timeline(self.path, decode_document(self.path, file.read(), Session))
        self.catch_up()

    def catch_up(self) -> None:
        """Read the whole records that a live journal has gained."""
        if not (file := self._journal):
            return
        with explained(self.path):
            writing = is_held(file)  # asked first, so that nothing written before the writer ended is missed
            while line := file.readline():
                if line.isspace():
                    continue
                try:
                    self.timeline.add(_decode_line(line))
                except msgspec.DecodeError:
                    if line.endswith(b"\n"):
                        raise
                    file.seek(-len(line), 1)  # cut short, or still being written
                    break
        if self.timeline.status == "running" and not writing:
            self.timeline.status = "interrupted"
        if self.timeline.status != "running":
            self.close()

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
