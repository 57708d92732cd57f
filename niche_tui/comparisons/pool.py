"""Where work runs. This file has the machine's own cores, and `cluster` has other machines'."""

import multiprocessing
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from pkgutil import resolve_name
from typing import Any, TypeVar

from niche_tui.common import registry
from niche_tui.common.errors import Failure, InputError
from niche_tui.common.processes import Workers, cores
from niche_tui.common.spelling import option

Key = TypeVar("Key")
Call = tuple[Any, ...]
"""The name of a function in `trials`, then its arguments. By name, so that only workers load the compiler."""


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
    def __init__(self, jobs: int) -> None:
        self._jobs, self._workers = jobs, Workers(jobs)

    def workers(self) -> int:
        return self._jobs

    def submit(self, call: Call) -> Future[Any]:
        return self._workers.submit(perform, registry.additions, *call)

    def explain(self, error: Exception) -> Exception:
        if isinstance(error, BrokenExecutor | MemoryError):
            return Failure(
                f"A worker crashed, was killed, or ran out of memory. Lower {option('jobs')} or the population."
            )
        return error

    def close(self) -> None:
        self._workers.close()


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


def perform(additions: registry.Additions, name: str, *arguments: object) -> Any:
    registry.additions.update(additions)
    return resolve_name(f"niche_tui.comparisons.trials:{name}")(*arguments)
