"""A command that names a file of Python runs in a second process. The first explains a crash or ends a hang."""

import atexit
import faulthandler
import os
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from niche_tui.cli.signals import ENDINGS, acknowledge, heeded_endings
from niche_tui.common.processes import WORKER_ENVIRONMENT, when_orphaned
from niche_tui.common.text import plain
from niche_tui.sessions.paths import claim_listeners, existing_path, shown_path

GUARD_VARIABLE = "NICHE_TUI_GUARD"
GRACE_SECONDS = 4  # that a command has to stop in, before it is killed
LAST_SECONDS = 0.2  # that it has after a second Ctrl+C, to end its workers in
FAREWELL = b"."  # tells an orderly end from a call of `os._exit`


def names_code() -> bool:
    return any(argument.lower().endswith(".py") for argument in sys.argv[1:])


def join_guard() -> bool:
    """If this is the second process, tell the first of each file that it makes, and of its end."""
    if not (guarded := os.environ.pop(GUARD_VARIABLE, "")):
        return False
    parent, pipe = map(int, guarded.split())
    os.set_inheritable(pipe, False)

    def tell(word: bytes) -> None:
        with suppress(BrokenPipeError):
            os.write(pipe, word + b"\0")

    claim_listeners.append(lambda path: tell(bytes(path)))
    atexit.register(tell, FAREWELL)
    faulthandler.enable(sys.__stderr__ or 2, all_threads=False)
    when_orphaned(parent, _end_orphan)
    return True


def guard() -> int:
    """Run the command in the second process, and give the exit status."""
    status, asked, words = _supervise()
    if FAREWELL in words:
        return 0 if asked and status < 0 else status  # its work was done, but it was slow to leave
    paths = [Path(os.fsdecode(word)) for word in words if word]
    if asked:
        from niche_tui.cli.abandoning import finish_files

        return finish_files(paths, "--json" in sys.argv)
    from niche_tui.common.user_code import crash_message

    saved = [shown_path(found) for path in paths if (found := existing_path(path))]
    kept = f" What was recorded is in {saved[-1]}." if saved else ""
    print(plain(f"niche-tui: {crash_message(status)}{kept}"), file=sys.stderr)
    return 1


def _supervise() -> tuple[int, bool, list[bytes]]:
    """How the second process ended, whether it was asked to, and what it told us.

    A terminal's Ctrl+C reaches both processes, so only this one counts them.
    """
    heard, told = os.pipe()
    os.set_inheritable(told, True)
    environment = os.environ | WORKER_ENVIRONMENT | {GUARD_VARIABLE: f"{os.getpid()} {told}"}
    deadlines: list[float] = []
    endings = heeded_endings()

    def pass_on(number: int, _: object) -> None:
        again = bool(deadlines) and number == signal.SIGINT
        deadlines.append(time.monotonic() + (LAST_SECONDS if again else GRACE_SECONDS))
        if number == signal.SIGINT:
            acknowledge()
        if len(deadlines) == 1:
            os.kill(child, number)

    before = signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)  # until there is a child to pass them to
    command = [sys.executable, "-m", "niche_tui", *sys.argv[1:]]
    child = os.posix_spawn(sys.executable, command, environment, setsigmask=before)
    os.close(told)
    for number in endings:
        signal.signal(number, pass_on)
    signal.pthread_sigmask(signal.SIG_SETMASK, before)
    words = b""
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if select.select([heard], [], [], 0.02)[0]:
            words += (news := os.read(heard, 1 << 16))
            if not news:  # it is on its way out
                time.sleep(0.002)
        if deadlines and time.monotonic() > min(deadlines):
            os.kill(child, signal.SIGKILL)
    for number in endings:
        signal.signal(number, signal.SIG_IGN)
    if select.select([heard], [], [], 0)[0]:
        words += os.read(heard, 1 << 16)
    return os.waitstatus_to_exitcode(ended[1]), bool(deadlines), words.split(b"\0")


def _end_orphan() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)
