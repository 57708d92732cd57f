"""The real command in a pseudo-terminal, read through a terminal emulator. The tests use it too."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

import psutil
import pyte

COMMAND = (sys.executable, "-m", "niche_tui")


class Terminal:
    def __init__(
        self,
        *arguments: object,
        size: tuple[int, int] = (100, 30),
        command: Sequence[str] = COMMAND,
        env: dict[str, str] | None = None,
    ) -> None:
        self._master, self._slave = pty.openpty()
        fcntl.ioctl(self._slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self._modes = termios.tcgetattr(self._slave)
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._open = True
        self.output = bytearray()
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            env=os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        self.process.kill()
        self.process.wait()

    @property
    def text(self) -> str:
        return "\n".join(self._screen.display)

    def read(self, seconds: float = 0.05, *, emulate: bool = True) -> bool:
        if not self._open:
            time.sleep(seconds)
        elif select.select([self._master], [], [], seconds)[0]:
            data = os.read(self._master, 1 << 20)
            self.output += data
            if emulate:
                self._stream.feed(data)
            return True
        return False

    def until(self, wanted: str | Callable[[], object], *, emulate: bool = True) -> None:
        """Wait for some text, or for a condition. The limit only keeps a failure from hanging."""
        deadline = time.monotonic() + 45
        while not (wanted in self.text if isinstance(wanted, str) else wanted()):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{self.text}"
            self.read(0.01, emulate=emulate)

    def type(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def engine(self) -> psutil.Process:
        parent = psutil.Process(self.process.pid)
        self.until(parent.children)
        return parent.children()[0]

    def hang_up(self) -> None:
        if self._open:
            os.close(self._master)
            os.close(self._slave)
            self._open = False

    def exit_status(self) -> int:
        self.until(lambda: self.process.poll() is not None)
        while self.read():
            pass
        return self.process.returncode

    def restored(self) -> bool:
        """Back on the ordinary screen, with the cursor shown, the mouse released and typing echoed."""
        last = self.output.rfind
        switches = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1003h", b"?1003l")]
        return all(last(on) < last(off) for on, off in switches) and termios.tcgetattr(self._slave) == self._modes


def gone(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1)
    return True
