"""Work on a Dask cluster. Its scheduler gives a dead worker's tasks to the others."""

import asyncio
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from niche_tui.common.errors import Failure, InputError, MissingLibrary
from niche_tui.common.registry import additions
from niche_tui.common.spelling import option
from niche_tui.comparisons.pool import Call, Pool

CONNECT_SECONDS = 4
WORKER_SECONDS = 30  # how long a cluster may be silent, or without workers
PAUSED_SECONDS = 10  # how long it may stand still with a worker paused


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise MissingLibrary(option("scheduler"), "distributed") from None
        self._address = address
        try:
            with ThreadPoolExecutor(1) as thread:  # in a notebook, the caller's thread has an event loop already
                thread.submit(asyncio.run, asyncio.wait_for(_greet(distributed, address), CONNECT_SECONDS)).result()
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError, OverflowError):
            wanted = "tcp://HOST:8786, or tls:// with certificates in Dask's configuration"
            raise InputError(f"{option('scheduler')} needs an address such as {wanted}; not '{address}'.") from None
        except (OSError, MemoryError):  # Dask reads a web server's answer, such as its dashboard's, as a huge length
            raise Failure(
                f"No Dask scheduler answered at {address}. "
                f"Check the address, or leave out {option('scheduler')} to use this machine."
            ) from None
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted = 0, -1.0
        self._staffed = self._moving = time.monotonic()
        self._checked: set[str] = set()

    def submit(self, call: Call) -> Future[Any]:
        """The scheduler unpickles each task. This one holds only the standard library's objects, so it needs no
        niche-tui."""
        self._moving = time.monotonic()  # a task is sent when another has finished
        scope = {"find": resolve_name, "name": "niche_tui.comparisons.pool:perform", "arguments": (additions, *call)}
        future: Future[Any] = self._executor.submit(partial(eval, "find(name)(*arguments)", scope))
        return future

    def workers(self) -> int:
        """Counted afresh each second, since workers come and go."""
        if time.monotonic() > self._counted + 1:
            workers = self._client.sync(self._client.scheduler.identity, callback_timeout=WORKER_SECONDS)["workers"]
            self._check_versions(list(workers.keys() - self._checked))
            self._check_progress(workers)
            self._threads, self._counted = sum(worker["nthreads"] for worker in workers.values()), time.monotonic()
        return self._threads or 1

    def _check_progress(self, workers: dict[str, Any]) -> None:
        """Dask itself waits for ever for a worker to come, or for a paused one to go on with the tasks it holds."""
        now = time.monotonic()
        paused = [address for address, worker in workers.items() if worker["status"] == "paused"]
        if workers:
            self._staffed = now
        if not paused or any(worker["metrics"].get("task_counts", {}).get("executing") for worker in workers.values()):
            self._moving = now
        if now > self._staffed + WORKER_SECONDS:
            raise Failure(f"The cluster at {self._address} has had no workers for {WORKER_SECONDS} seconds.")
        if now > self._moving + PAUSED_SECONDS:
            raise Failure(
                f"Dask has paused the worker at {paused[0]} for lack of memory, and no run has moved for "
                f"{PAUSED_SECONDS} seconds. Give the workers a higher --memory-limit, or use a smaller population."
            )

    def _check_versions(self, workers: list[str]) -> None:
        """Another version of Dask may lose the tasks, and another engine might turn a seed into a different run."""
        if not workers:
            return
        how = {"workers": workers, "on_error": "return", "callback_timeout": WORKER_SECONDS}
        for package in ("distributed", "niche-tui"):
            for worker, theirs in self._client.run(version, package, **how).items():
                if not isinstance(theirs, OSError):  # a worker that has just died is no matter
                    _check_version(f"worker at {worker}", package, theirs)
        self._checked.update(workers)

    def explain(self, error: Exception) -> Exception:
        if isinstance(error, Failure):
            return error
        return Failure(f"The cluster at {self._address} failed: {str(error).rstrip('.') or 'contact was lost'}.")

    def close(self) -> None:
        with suppress(OSError):  # the scheduler may have stopped answering
            self._client.close(timeout=CONNECT_SECONDS)


async def _greet(distributed: ModuleType, address: str) -> None:
    """The client's own time limit does not cover a port that accepts a connection and then says nothing."""
    if not all(distributed.comm.get_address_host_port(address)):
        raise ValueError(address)
    async with distributed.rpc(address, connection_args=distributed.Security().get_connection_args("client")) as peer:
        if (await peer.identity())["type"] != "Scheduler":
            raise ConnectionError(address)
        _check_version(f"scheduler at {address}", "distributed", (await peer.versions())["packages"]["distributed"])


def _check_version(holder: str, package: str, theirs: object) -> None:
    """`theirs` is a version, or the error that asking for it gave."""
    if theirs != (ours := version(package)):
        found = f", but has {theirs}" if isinstance(theirs, str) else ""
        raise Failure(f"The Dask {holder} needs {package} {ours} installed, as on this machine{found}.")
