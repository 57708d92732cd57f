"""What a command needs around a user's own code: a guard against its crashes, and a place for what it prints."""

import atexit
import faulthandler
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from niche_tui.cli.signals import heeded_endings
from niche_tui.common.errors import Failure
from niche_tui.common.processes import LOG_VARIABLE, WORKER_ENVIRONMENT, when_orphaned
from niche_tui.common.text import plain
from niche_tui.common.user_code import crash_message
from niche_tui.sessions.paths import FOLDER, journal_path, saved_sessions

GUARD_VARIABLE = "NICHE_TUI_GUARD"
GRACE_SECONDS = 4  # that a command has to stop in, before it is killed


@contextmanager
def around(name: object, output: Path | None = None) -> Iterator[None]:
    """For a command's work on the problem that the user named. The result is to be printed after it."""
    guard(name, output)
    with printing_to_stderr():
        yield


def guard(name: object, output: Path | None = None) -> None:
    """If `name` is a file of Python, run the whole command again in a second process.

    This one is left to explain a crash or to end a hang.
    """
    if not str(name).lower().endswith(".py"):
        return
    if guarded := os.environ.pop(GUARD_VARIABLE, ""):
        parent, farewell = map(int, guarded.split())
        atexit.register(_say_farewell, farewell)  # which tells an orderly end from a call of `os._exit`
        faulthandler.enable(sys.__stderr__ or 2, all_threads=False)
        when_orphaned(parent, _end_orphan)
        return
    began, asked = time.time(), list[float]()
    heard, farewell = os.pipe()
    environment = os.environ | WORKER_ENVIRONMENT | {GUARD_VARIABLE: f"{os.getpid()} {farewell}"}
    child = subprocess.Popen([sys.executable, "-m", "niche_tui", *sys.argv[1:]], env=environment, pass_fds=[farewell])

    def pass_on(number: int, _: object) -> None:
        asked.append(time.monotonic())
        child.send_signal(number)

    for number in heeded_endings():
        signal.signal(number, pass_on)
    while child.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.1)
        if asked and time.monotonic() > asked[0] + GRACE_SECONDS:
            child.kill()
    if select.select([heard], [], [], 0)[0]:
        sys.exit(child.returncode)
    candidates = [journal_path(output), output] if output else saved_sessions()[:1]
    saved = [path for path in candidates if path.exists() and path.stat().st_mtime >= began - 1]
    kept = f" What was recorded is in {saved[0]}." if saved else ""
    if asked:
        print(plain(f"niche-tui: Stopped.{kept}"), file=sys.stderr)
        sys.exit(0)
    raise Failure(crash_message(child.returncode) + kept)


def _say_farewell(pipe: int) -> None:
    with suppress(BrokenPipeError):
        os.write(pipe, b".")


def _end_orphan() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """So that stdout holds nothing but the result."""
    results = os.dup(1)
    sys.stdout.flush()
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


@contextmanager
def printing_to_log(saved: list[Path]) -> Iterator[None]:
    """For the processes started within this. If they print anything, it is kept beside the first of `saved`."""
    if LOG_VARIABLE in os.environ:
        yield
        return
    with tempfile.NamedTemporaryFile(prefix="niche-tui-", suffix=".log") as log:
        os.environ[LOG_VARIABLE] = log.name
        try:
            yield
        finally:
            del os.environ[LOG_VARIABLE]
            if os.fstat(log.fileno()).st_size:
                path = saved[0].with_suffix(".log") if saved else FOLDER / Path(log.name).name
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("ab") as kept:
                        shutil.copyfileobj(log, kept)
                    print(f"Printed     {plain(str(path))}")
