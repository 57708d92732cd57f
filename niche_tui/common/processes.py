"""Worker processes that start clean and never outlive us."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Future

LOG_VARIABLE = "NICHE_TUI_LOG"
"""While the screen is up, this names the file that gets whatever a user's code prints."""
WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONSAFEPATH": "1",  # or a user's random.py in the working folder would be imported
    "PYTHONHASHSEED": "0",  # or the order of a set of strings would differ from one process to the next
}


class Workers:
    """loky's workers, unlike the standard library's, do not run the user's script again as they start."""

    def __init__(self, count: int, *setup: Any) -> None:
        """`setup` is a function and its arguments, which each worker calls first."""
        from multiprocessing import resource_tracker

        from loky import ProcessPoolExecutor

        with _shielded():
            resource_tracker.ensure_running()  # later, it would lift the mask just as the workers start
        with _shielded():
            arguments = os.getpid(), *setup
            self._executor = ProcessPoolExecutor(count, initializer=_start, initargs=arguments, env=WORKER_ENVIRONMENT)
        self.closed = False
        _started.get([]).append(self)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        with _shielded():  # the workers start with the first call
            future: Future[Any] = self._executor.submit(function, *arguments)
        return future

    def close(self) -> None:
        """Abandon whatever is still running."""
        self.closed = True
        self._executor.shutdown(kill_workers=True)


_started: ContextVar[list[Workers]] = ContextVar("started")


@contextmanager
def closing_workers() -> Iterator[None]:
    """Any that are started within this end with it."""
    token = _started.set(started := list[Workers]())
    try:
        yield
    finally:
        _started.reset(token)
        for workers in started:
            workers.close()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def divert_printing() -> None:
    """Send this process's output to the log if there is one, and otherwise to stderr, away from the results."""
    if path := os.environ.get(LOG_VARIABLE):
        os.dup2(log := os.open(path, os.O_WRONLY | os.O_APPEND), 2)
        os.close(log)
    os.dup2(2, 1)


def when_orphaned(parent: int, ending: Callable[[], None]) -> None:
    """Call `ending` once the parent process has gone, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        ending()

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _shielded() -> Iterator[None]:
    """Processes that start within this inherit the mask, so that the terminal's signals are ours alone to act on."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(parent: int, setup: Callable[..., None] | None = None, *arguments: Any) -> None:
    when_orphaned(parent, lambda: os._exit(0))
    divert_printing()
    if setup:
        setup(*arguments)
