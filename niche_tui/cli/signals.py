"""Ending work in good order when the user or the system asks."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def heeded_endings() -> list[signal.Signals]:
    """Ctrl+C, SIGTERM and a closed terminal. Under `nohup` the last stays ignored."""
    return [number for number in ENDINGS if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Within this, the endings only set the event."""
    stop = threading.Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in heeded_endings()}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
