"""Where work runs. This file has the machine's own cores, and `cluster` has other machines'."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing import resource_tracker
from pkgutil import resolve_name
from typing import Any, TypeVar

from niche_tui.common import registry
from niche_tui.common.errors import Failure, InputError
from niche_tui.common.spelling import option

Key = TypeVar("Key")
Call = tuple[Any, ...]
"""The name of a function in `trials`, then its arguments. By name, so that only workers load the compiler."""

ONE_BLAS_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class Pool:
    def workers(self) -> int:
        raise NotImplementedError

    def close(self) -> None:
        """Abandon whatever is still running."""

    def submit(self, call: Call) -> Future[Any]:
        """Have a worker `perform` it."""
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
    """loky's workers, unlike the standard library's, do not run the user's script again as they start."""

    def __init__(self, jobs: int) -> None:
        from loky import ProcessPoolExecutor

        self._jobs = jobs
        # PYTHONSAFEPATH keeps a user's random.py in the working folder from being imported.
        environment = ONE_BLAS_THREAD | {"PYTHONSAFEPATH": "1"}
        with _shielded():
            resource_tracker.ensure_running()  # later, it would lift the mask just as the workers start
        with _shielded():
            self._executor = ProcessPoolExecutor(jobs, initializer=_end_with, initargs=(os.getpid(),), env=environment)

    def workers(self) -> int:
        return self._jobs

    def submit(self, call: Call) -> Future[Any]:
        with _shielded():  # the workers start with the first call
            future: Future[Any] = self._executor.submit(perform, registry.additions, *call)
        return future

    def explain(self, error: Exception) -> Exception:
        if isinstance(error, BrokenExecutor | MemoryError):
            return Failure(f"A worker was killed, or ran out of memory. Lower {option('jobs')} or the population.")
        return error

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


class OwnProcess(Pool):
    """For a caller that is itself a worker in a pool, and so may start no process."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1)

    def workers(self) -> int:
        return 1

    def submit(self, call: Call) -> Future[Any]:
        return self._executor.submit(perform, {}, *call)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


def open_pool(jobs: int | None, scheduler: str | None, most: int) -> Pool:
    if jobs is not None and jobs < 1:
        raise InputError(f"{option('jobs')} must be 1 or more, not {jobs}. Leave it out to use all {cores()} cores.")
    if scheduler is None:
        return OwnProcess() if multiprocessing.current_process().daemon else LocalPool(min(jobs or most, most, cores()))
    if jobs is not None:
        raise InputError(
            f"{option('jobs')} counts this machine's processes, so it cannot go with {option('scheduler')}. "
            "Give one of them."
        )
    cluster: Pool = resolve_name("niche_tui.comparisons.cluster:ClusterPool")(scheduler)
    return cluster


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def perform(additions: registry.Additions, name: str, *arguments: object) -> Any:
    registry.additions.update(additions)
    return resolve_name(f"niche_tui.comparisons.trials:{name}")(*arguments)


@contextmanager
def _shielded() -> Iterator[None]:
    """Processes that start within this inherit the mask, so that the terminal's signals are ours alone to act on."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    """A worker must not outlive its parent, even one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
