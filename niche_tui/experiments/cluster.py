"""Work on a Dask cluster. Its scheduler gives a dead worker's tasks to the others."""

import asyncio
import logging
import time
from contextlib import suppress
from importlib.metadata import version
from types import ModuleType

from niche_tui.errors import Failure, InputError
from niche_tui.experiments.pool import Pool

CONNECT_SECONDS = 4
WORKER_SECONDS = 30  # how long a cluster may be silent, or without workers


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Failure("--scheduler needs Dask. Install it with: pip install distributed") from None
        logging.disable()  # Dask's loggers, each with a handler of its own, would write over the screen
        self._address = address
        try:
            asyncio.run(asyncio.wait_for(_greet(distributed, address), CONNECT_SECONDS))
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError, OverflowError):
            wanted = "tcp://HOST:8786, or tls:// with certificates in Dask's configuration"
            raise InputError(f"--scheduler needs an address such as {wanted}; not '{address}'.") from None
        except (OSError, MemoryError):  # Dask reads a web server's answer, such as its dashboard's, as a huge length
            raise Failure(
                f"No Dask scheduler answered at {address}. "
                "Check the address, or leave out --scheduler to use this machine."
            ) from None
        self.executor = self._client.get_executor(pure=False)
        self._threads, self._counted, self._staffed = 0, -1.0, time.monotonic()
        self._checked: set[str] = set()

    def workers(self) -> int:
        """Counted afresh each second, since workers come and go."""
        if (now := time.monotonic()) > self._counted + 1:
            threads = self._client.nthreads(callback_timeout=WORKER_SECONDS)
            self._check_versions(list(threads.keys() - self._checked))
            self._threads, self._counted = sum(threads.values()), now
            self._staffed = now if threads else self._staffed
        if now > self._staffed + WORKER_SECONDS:
            raise Failure(f"The cluster at {self._address} has had no workers for {WORKER_SECONDS} seconds.")
        return self._threads or 1

    def _check_versions(self, workers: list[str]) -> None:
        """Another version's engine might turn a seed into a different run."""
        ours = version("niche-tui")
        how = {"workers": workers, "on_error": "return", "callback_timeout": WORKER_SECONDS}
        answers = self._client.run(version, "niche-tui", **how) if workers else {}
        for worker, theirs in answers.items():
            if theirs != ours and not isinstance(theirs, OSError):  # a worker that has just died is no matter
                raise Failure(f"The Dask worker at {worker} needs niche-tui {ours} installed.")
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
