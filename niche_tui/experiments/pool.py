"""Where work runs. This file has the machine's own cores, and `cluster` has other machines'."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any, TypeVar

from niche_tui.errors import Failure

Key = TypeVar("Key")
Call = tuple[Any, ...]
"""The name of a function in `trials`, then its arguments. By name, so that only workers load the compiler."""
TRIALS = f"{__package__}.trials"

_not_working = threading.Lock()


class Pool:
    def workers(self) -> int:
        raise NotImplementedError

    def close(self) -> None:
        """Abandon whatever is still running."""

    def submit(self, call: Call) -> Future[Any]:
        raise NotImplementedError

    def explain(self, error: Exception) -> Exception:
        return error

    def gather(self, calls: Iterable[tuple[Key, Call]], stop: threading.Event) -> Iterator[tuple[Key, Any]]:
        """Results as they come, until `stop`. Calls are taken only as needed, so they can depend on earlier results."""
        waiting, running = iter(calls), dict[Future[Any], Key]()
        try:
            while not stop.is_set():
                while len(running) < 3 * self.workers() and (entry := next(waiting, None)):
                    running[self.submit(entry[1])] = entry[0]
                if not running:
                    return
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except Exception as error:
            if not stop.wait(0.1):  # the signal that ended a worker may be on its way to us too
                raise self.explain(error) from None


class LocalPool(Pool):
    """Each worker holds a lifeline, a pipe that closes when we do, however that happens."""

    def __init__(self, jobs: int) -> None:
        context = multiprocessing.get_context("spawn")  # forking a process that has threads is unsafe
        os.environ["PYTHONSAFEPATH"] = "1"  # a user's random.py in the working folder must not be imported
        self._jobs = jobs
        self._far_end, self._lifeline = context.Pipe(duplex=False)
        with _shielded():
            self.executor = ProcessPoolExecutor(jobs, context, _hold_lifeline, (self._far_end,))

    def workers(self) -> int:
        return self._jobs

    def submit(self, call: Call) -> Future[Any]:
        with _shielded():  # workers start as they are needed
            return self.executor.submit(_perform_locally, *call)

    def explain(self, error: Exception) -> Exception:
        if isinstance(error, BrokenExecutor | MemoryError):
            return Failure("A worker was killed, or ran out of memory. Try fewer --jobs or a smaller population.")
        return error

    def close(self) -> None:
        self._lifeline.close()
        self.executor.shutdown(cancel_futures=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def perform(name: str, *arguments: object) -> Any:
    return resolve_name(f"{TRIALS}:{name}")(*arguments)


@contextmanager
def _shielded() -> Iterator[None]:
    """Processes that start within this inherit the mask, so that the terminal's signals are ours alone to act on."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _perform_locally(name: str, *arguments: object) -> Any:
    _not_working.release()
    try:
        return perform(name, *arguments)
    finally:
        _not_working.acquire()


def _hold_lifeline(lifeline: Connection) -> None:
    def hold() -> None:
        lifeline.poll(None)
        _not_working.acquire(timeout=1)  # half a result in the pipe would leave a living parent waiting for the rest
        os._exit(0)

    _not_working.acquire()
    threading.Thread(target=hold, daemon=True).start()
