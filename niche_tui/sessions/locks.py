"""How a reader tells a slow run from a dead one: a hidden file beside it stays locked while its writer lives.

The lock is not on the session itself, because on SMB shares a locked file cannot be read.
"""

import fcntl
import os
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Literal
from weakref import WeakSet

Writer = Literal["alive", "dead", "unknown"]
QUIET_SECONDS = 60
"""A file whose writer is unknown counts as running until it has gained nothing for this long."""

_held: WeakSet[FileIO] = WeakSet()


class WriterLock:
    """Held until it is released, or this process ends. If none can be made, readers find the writer unknown."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = _lock_path(path).absolute(), None
        with suppress(OSError):  # some network file systems have no locks
            self._path.unlink(missing_ok=True)  # a writer whose session was deleted may still hold it
            self._file = FileIO(self._path, "w")
            _held.add(self._file)
            fcntl.flock(self._file, fcntl.LOCK_EX)
            self._file.write(_identity(self._file))

    def abandon(self) -> None:
        """Leave word that the writer has died."""
        if self._file:
            self._file.close()

    def release(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self.abandon()


def writer_of(path: Path) -> Writer:
    """Unknown for a copy, whose writer may well be alive on another machine."""
    try:
        with FileIO(_lock_path(path)) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return "dead" if file.read(1000) == _identity(file) else "unknown"
    except BlockingIOError:
        return "alive"
    except OSError:
        return "unknown"


def is_running(writer: Writer, last_record: float) -> bool:
    return writer == "alive" or (writer == "unknown" and time.time() < last_record + QUIET_SECONDS)


def _lock_path(path: Path) -> Path:
    return path.with_name(f".{path.stem}.lock")


def _identity(file: FileIO) -> bytes:
    """What tells a lock from a copy of it."""
    return f"{os.uname().nodename} {os.fstat(file.fileno()).st_ino}\n".encode()


def _disown() -> None:
    """A forked child, such as a worker in a user's pool, would keep the lock after its parent had died."""
    for file in _held:
        file.close()


os.register_at_fork(after_in_child=_disown)
