"""Ending work in good order when the user or the system asks."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from niche_tui.common.user_code import interrupt

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def heeded_endings() -> list[signal.Signals]:
    """Ctrl+C, SIGTERM and a closed terminal. Under `nohup` the last stays ignored."""
    return [number for number in ENDINGS if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Within this, the endings only set the event, and break out of the user's own code."""
    stop = threading.Event()

    def request(*_: object) -> None:
        stop.set()
        interrupt()

    before = {number: signal.signal(number, request) for number in heeded_endings()}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
