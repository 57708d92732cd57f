"""The start of the process: its standard streams, and being stopped before a command has taken over the signals."""

import errno
import gc
import io
import os
import signal
import sys
from contextlib import nullcontext
from typing import Any, TextIO

from niche_tui.cli.guard import guard, join_guard, names_code
from niche_tui.cli.signals import answering_interrupts, heeded_endings


class _Stopped(BaseException):
    """Not KeyboardInterrupt, which Typer turns into an exit status of its own."""


class _Outlet(io.FileIO):
    """A stream that keeps its error for the end, so that the command still saves its files."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.error = error
            return len(data)


def start() -> None:
    _hold_closed_streams()
    results, messages = _Outlet(1, "w", closefd=False), _Outlet(2, "w", closefd=False)
    to_terminal = results.isatty()
    sys.stdout, sys.stderr = _as_text(results, sys.stdout), _as_text(messages, sys.stderr)
    if "--json" in sys.argv:
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8 in every locale
    guarded = join_guard()
    status = guard() if names_code() and not guarded else _run(guarded)
    sys.stdout.flush()
    # A closed terminal, or a reader such as `head` that has had enough, is no failure.
    if results.error and not to_terminal and results.error.errno != errno.EPIPE:
        print(f"niche-tui: Cannot write to standard output: {results.error.strerror}.", file=sys.stderr)
        status = status or 1
    if not guarded:  # a user's code may have files that only the collector would close
        gc.freeze()  # or the way out would take a quarter of a second, to free what the system frees anyway
    sys.exit(status)


def _run(guarded: bool) -> int | str | None:
    """Run the command, and give its exit status."""
    stopped = False

    def stop(*_: object) -> None:
        nonlocal stopped
        if stopped and guarded:  # one request comes both from the terminal and from the guard
            return
        stopped = True
        raise _Stopped

    try:
        for number in heeded_endings():
            signal.signal(number, stop)
        with nullcontext() if guarded else answering_interrupts():
            from niche_tui.cli.main import main

            main()
    except SystemExit as ending:
        return ending.code
    except BaseException:
        if not stopped:  # a library that is stopped while it loads may raise an error of its own instead
            raise
        print("niche-tui: Stopped.", file=sys.stderr)
    finally:
        for number in heeded_endings():
            signal.signal(number, signal.SIG_DFL)
    return 0


def _hold_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's number, and its output."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)


def _as_text(outlet: _Outlet, stream: TextIO | None) -> io.TextIOWrapper:
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "backslashreplace", line_buffering=True)
