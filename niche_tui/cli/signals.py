"""Ending work in good order when the user or the system asks, and at once when the user insists."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from niche_tui.common.user_code import interrupt
from niche_tui.sessions.paths import claim_listeners

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
WIPE_LINE = "\r\x1b[K"
_asked = threading.Event()
_on_screen = threading.Event()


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


def acknowledge() -> None:
    """Say, once, that the command is stopping."""
    if not _asked.is_set():
        _asked.set()
        wipe = WIPE_LINE if os.isatty(2) else ""  # the progress bar
        with suppress(OSError):
            os.write(2, f"{wipe}niche-tui: Stopping. Another Ctrl+C ends it at once.\n".encode())


@contextmanager
def answering_interrupts() -> Iterator[None]:
    """Within this a thread answers Ctrl+C, since Python runs no handler until a kernel or a library returns."""
    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told, warn_on_full_buffer=False)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
    claimed: list[Path] = []
    claim_listeners.append(claimed.append)
    results = os.dup(1)

    def answer() -> None:
        while (number := os.read(heard, 1)[0]) != 0:
            if number == signal.SIGINT and not _on_screen.is_set():
                if _asked.is_set():
                    _abandon(claimed, results)
                acknowledge()

    thread = threading.Thread(target=answer, daemon=True)
    thread.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(-1)
        os.write(told, b"\0")
        thread.join()


@contextmanager
def screen_in_charge() -> Iterator[None]:
    """Within this Ctrl+C never ends the process by force, since the terminal has to be restored."""
    _on_screen.set()
    try:
        yield
    finally:
        _on_screen.clear()


def _abandon(claimed: list[Path], results: int) -> None:
    """Become a program that only finishes the files. That ends every other thread, whatever it is doing."""
    signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)
    os.dup2(results, 1)
    form = "json" if "--json" in sys.argv else "text"
    os.execv(sys.executable, [sys.executable, "-P", "-m", "niche_tui.cli.abandoning", form, *map(str, claimed)])
