"""Work on a Dask cluster. Its scheduler gives a dead worker's tasks to the others."""

import logging
import time
from importlib.metadata import version

from niche_tui.errors import Failure, InputError
from niche_tui.experiments.pool import Pool

CONNECT_SECONDS = 4
WORKER_SECONDS = 30  # how long a cluster may be without workers


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Failure("--scheduler needs Dask. Install it with: pip install 'niche-tui[cluster]'") from None
        # Dask's warnings would write over the screen, and each of its loggers has a level of its own.
        logging.getLogger("distributed").handlers = [logging.NullHandler()]
        logging.getLogger("tornado").handlers = [logging.NullHandler()]
        self._address = address
        try:
            distributed.comm.get_address_host_port(address, strict=True)
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError):
            raise InputError(f"--scheduler needs an address such as tcp://HOST:8786, not '{address}'.") from None
        except OSError:
            raise Failure(
                f"No Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. "
                "Check the address, or leave out --scheduler to use this machine."
            ) from None
        self.executor = self._client.get_executor(pure=False)
        self._threads, self._counted, self._staffed = 0, -1.0, time.monotonic()
        self._checked: set[str] = set()

    def workers(self) -> int:
        """Counted afresh each second, since workers come and go."""
        if (now := time.monotonic()) > self._counted + 1:
            threads = self._client.nthreads()
            self._check_versions(list(threads.keys() - self._checked))
            self._threads, self._counted = sum(threads.values()), now
            self._staffed = now if threads else self._staffed
        if now > self._staffed + WORKER_SECONDS:
            raise Failure(f"The cluster at {self._address} has had no workers for {WORKER_SECONDS} seconds.")
        return self._threads or 1

    def _check_versions(self, workers: list[str]) -> None:
        """Another version's engine might turn a seed into a different run."""
        ours = version("niche-tui")
        answers = self._client.run(version, "niche-tui", workers=workers, on_error="return") if workers else {}
        for worker, theirs in answers.items():
            if theirs != ours and not isinstance(theirs, OSError):  # a worker that has just died is no matter
                raise Failure(f"The Dask worker at {worker} needs niche-tui {ours} installed.")
        self._checked.update(workers)

    def explain(self, error: Exception) -> Exception:
        if isinstance(error, Failure):
            return error
        return Failure(f"The cluster at {self._address} failed: {str(error).rstrip('.') or 'contact was lost'}.")

    def close(self) -> None:
        self._client.close(timeout=CONNECT_SECONDS)
