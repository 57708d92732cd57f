"""A file stays locked while its writer lives, which is how a reader tells a slow run from a dead one."""

import fcntl
import os
from contextlib import suppress
from io import BufferedRandom
from typing import BinaryIO
from weakref import WeakSet

_held: WeakSet[BufferedRandom] = WeakSet()


def hold(file: BufferedRandom) -> None:
    """Lock the file until it is closed, or this process ends."""
    with suppress(OSError):  # some network file systems have no locks
        fcntl.flock(file, fcntl.LOCK_EX)
    _held.add(file)


def is_held(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:  # held; or there are no locks here, and the writer may well be alive
        return True
    fcntl.flock(file, fcntl.LOCK_UN)
    return False


def _disown() -> None:
    """A forked child, such as a worker in a user's pool, would keep the lock after its parent had died."""
    for file in _held:
        file.raw.close()


os.register_at_fork(after_in_child=_disown)
