"""The real command in a pseudo-terminal, read through a terminal emulator."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress

import psutil
import pyte
from running import COMMAND


class Terminal:
    def __init__(self, *arguments, size=(100, 30), command=COMMAND, env=None):
        self.master, self._slave = pty.openpty()
        fcntl.ioctl(self._slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self._modes = termios.tcgetattr(self._slave)
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.output = b""
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            env=os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def read(self, seconds=0.05, *, emulate=True):
        if self.master is None:
            time.sleep(seconds)
        elif select.select([self.master], [], [], seconds)[0]:
            data = os.read(self.master, 1 << 20)
            self.output += data
            if emulate:
                self._stream.feed(data)
            return True
        return False

    def until(self, wanted, *, emulate=True):
        """Wait for some text, or for a condition. The limit only keeps a failure from hanging."""
        deadline = time.monotonic() + 45
        while not (wanted in self.text if isinstance(wanted, str) else wanted()):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{self.text}"
            self.read(0.01, emulate=emulate)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def engine(self):
        parent = psutil.Process(self.process.pid)
        self.until(parent.children)
        return parent.children()[0]

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            os.close(self._slave)
            self.master = None

    def exit_status(self):
        self.until(lambda: self.process.poll() is not None)
        while self.read():
            pass
        return self.process.returncode

    def restored(self):
        """Back on the ordinary screen, with the cursor shown, the mouse released and typing echoed."""
        last = self.output.rfind
        switches = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1003h", b"?1003l")]
        return all(last(on) < last(off) for on, off in switches) and termios.tcgetattr(self._slave) == self._modes


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    return True
