"""A comparison that the screen starts. It runs in another process, so that keys never wait for it."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from niche_tui.common.processes import WORKER_ENVIRONMENT
from niche_tui.common.registry import additions
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.worker import Job, Update
from niche_tui.sessions.paths import check_output

STOP_SECONDS = 3  # that the process is given to save in


class Background:
    def __init__(self, planned: Comparison, code: str | None = None) -> None:
        """`code` is the file of a problem in Python. Raises InputError if nothing could be saved."""
        check_output(None)
        self.path: Path | None = None
        self._latest = planned
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(Job(planned, code, additions),), daemon=True)
        self._thread.start()

    def latest(self) -> Comparison:
        return self._latest

    def stop(self) -> None:
        """The finished runs are kept."""
        self._stopping.set()

    def close(self) -> None:
        """Stop, and wait until the file is whole."""
        self.stop()
        self._thread.join(STOP_SECONDS)

    def _run(self, job: Job) -> None:
        with subprocess.Popen(
            [sys.executable, "-m", "niche_tui.comparisons.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | WORKER_ENVIRONMENT,
            start_new_session=True,  # spared the terminal's signals
        ) as process:
            threading.Thread(target=self._order, args=(process, job), daemon=True).start()
            for line in process.stdout or ():
                if line.endswith(b"\n"):
                    update = msgspec.json.decode(line, type=Update)
                    self._latest, self.path = update.comparison, Path(update.path) if update.path else None
            self.stop()
        if self._latest.status == "running":
            error = f"The comparison's process ended early, with status {process.returncode}."
            self._latest = replace(self._latest, status="failed", error=error)

    def _order(self, process: subprocess.Popen[bytes], job: Job) -> None:
        assert process.stdin
        with suppress(BrokenPipeError, ValueError), process.stdin as pipe:
            pipe.write(msgspec.json.encode(job) + b"\n")
            pipe.flush()
            self._stopping.wait()
