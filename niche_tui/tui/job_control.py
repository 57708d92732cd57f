"""Ctrl+Z, which the terminal passes on as a plain key while the screen is up."""

import os
import signal
import termios
from contextlib import suppress


def stop_until_foreground() -> None:
    """Stop the whole job, as the terminal would. After `bg` it stops again, since the screen needs the terminal."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGTSTP, signal.SIGCONT)}
    os.killpg(0, signal.SIGTSTP)
    with suppress(termios.error):  # the terminal may have closed meanwhile
        termios.tcdrain(0)  # this stops a job that is in the background
    for number, handler in before.items():
        signal.signal(number, handler)
