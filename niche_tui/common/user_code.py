"""Running a user's own code, which may fail, exit, be slow or never return."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from niche_tui.common.errors import Failure, InputError
from niche_tui.common.spelling import option

Pulse = Callable[[int, int], None]
"""Hears, between evaluations, how many of a generation's are done and how many there are. It may raise Interrupted."""
MOST_FRAMES = 8
_PACKAGE = str(Path(__file__).parents[1])


class Interrupted(BaseException):
    """The user has asked to stop. It is no Exception, so that their code does not catch it by mistake."""


class _State(threading.local):
    depth = 0
    pulse: Pulse | None = None


_state = _State()


@contextmanager
def running(name: str) -> Iterator[None]:
    """Within this, an exception or an exit becomes a Failure that shows the user's own lines."""
    _state.depth += 1
    try:
        yield
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        raise _explained(name, error) from error
    finally:
        _state.depth -= 1
        with suppress(OSError, ValueError, AttributeError):  # so that nothing printed is lost in a crash
            sys.stdout.flush()


def interrupt() -> None:
    """For a signal handler: break out of the user's code, if that is what this thread is running."""
    if _state.depth:
        raise Interrupted


@contextmanager
def pulsing(pulse: Pulse) -> Iterator[None]:
    before, _state.pulse = _state.pulse, pulse
    try:
        yield
    finally:
        _state.pulse = before


def pulse(done: int, total: int) -> None:
    if _state.pulse:
        depth, _state.depth = _state.depth, 0  # what it does is ours, and must not be broken off
        try:
            _state.pulse(done, total)
        finally:
            _state.depth = depth


def crash_message(status: int) -> str:
    cause = signal.strsignal(-status) if status < 0 else f"it ended abruptly, with status {status}"
    return f"Python crashed while running your code: {cause}."


def code_wanted(name: str) -> InputError:
    return InputError(
        f"This needs the code of {name}, which a session names but never runs by itself. "
        f"If you trust it, give it with {option('problem')}."
    )


def _explained(name: str, error: BaseException) -> Failure:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith((_PACKAGE, "<frozen"))]
    theirs = [frame for frame in theirs if Path(frame.filename).name != "contextlib.py"]
    if len(theirs) > MOST_FRAMES:
        theirs = theirs[: MOST_FRAMES // 2] + theirs[-MOST_FRAMES // 2 :]
    what = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SystemExit):
        what = f"it called exit({'' if error.code is None else repr(error.code)})"
    place = f" in {theirs[0].name}" if theirs and not theirs[0].name.startswith("<") else ""
    lines = [frame.lineno for frame in theirs if Path(frame.filename).name == name]
    failure = Failure(f"{name} failed{place}{f', at line {lines[-1]}' if lines else ''}: {what}")
    failure.details = "".join(traceback.format_list(theirs)).splitlines()
    return failure
