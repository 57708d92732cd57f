"""Waits and lag, in a pseudo-terminal of 160x48."""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import quantiles
from typing import Any

import psutil

from benchmarks.measuring import cost, interleaved, report
from benchmarks.scaling import random_table
from benchmarks.terminal import Terminal

SIZE = (160, 48)
BARE_TEXTUAL = """
from textual.app import App
from textual.widgets import Label
class Bare(App):
    def compose(self):
        yield Label("Niche proportions")
Bare().run()
"""
BARE_TYPER = "import typer\ntyper.run(lambda name='': None)"
PAINTED, FIRST_FRAME = b"Niche proportions", b"not solved"


def _wait(terminal: Terminal, keys: str, sign: bytes) -> float:
    """Seconds from typing until the terminal has been sent the sign."""
    while terminal.read(0, emulate=False):
        pass
    terminal.output.clear()
    started = time.perf_counter()
    terminal.type(keys)
    terminal.until(lambda: sign in terminal.output, emulate=False)
    return time.perf_counter() - started


def _idle(terminal: Terminal, seconds: float) -> None:
    end = time.monotonic() + seconds
    terminal.until(lambda: time.monotonic() > end, emulate=False)


def _start(sign: bytes, *arguments: object, cold: bool = False, **options: Any) -> float:
    with tempfile.TemporaryDirectory() as empty:
        started = time.perf_counter()
        with Terminal(*arguments, size=SIZE, env={"NUMBA_CACHE_DIR": empty} if cold else {}, **options) as terminal:
            terminal.until(lambda: sign in terminal.output, emulate=False)
            return time.perf_counter() - started


def _starts() -> None:
    bare = [sys.executable, "-c"]
    trials: dict[str, Callable[[], float]] = {
        "bare": partial(_start, PAINTED, BARE_TEXTUAL, command=bare),
        "`run`": partial(_start, PAINTED, "run"),
        "`run`, cold": partial(_start, PAINTED, "run", cold=True),
        "`replay`": partial(_start, PAINTED, "replay", "short.json"),
        "typer": lambda: cost("--help", [*bare, BARE_TYPER]).wall,
        "help": lambda: cost("--help").wall,
        "frame": partial(_start, FIRST_FRAME, "run"),
    }
    wait = interleaved(trials, 7)
    for name in ("`run`", "`run`, cold", "`replay`"):
        report(
            f"first paint of {name}", f"{wait[name]:.2f} s, {wait[name] / wait['bare']:.1f} times a bare app", "2 times"
        )
    report("`--help`", f"{wait['help']:.2f} s, {wait['help'] / wait['typer']:.1f} times a bare app", "2 times")
    report(
        "first frame", f"{wait['frame']:.1f} s warm, {_start(FIRST_FRAME, 'run', cold=True):.1f} s cold", "1.5 s, 12 s"
    )


def _key_lag(terminal: Terminal) -> str:
    """Two switches, a jump to the start and one back to the present, over and over."""
    lags = []
    turn = [("1", b" 1 raw "), ("2", b" 2 shared "), ("\x1b[H", b"past, run"), ("\x1b[F", "▶ max".encode())]
    for keys, sign in turn * 30:
        _idle(terminal, random.uniform(0.02, 0.12))
        lags.append(_wait(terminal, keys, sign))
    return f"p95 {quantiles(lags, n=20)[-1] * 1000:.0f} ms"


def _live() -> None:
    with Terminal("run", "mux11", "-g", 200_000, "--speed", "max", "-o", "live.json", size=SIZE) as terminal:
        terminal.until(lambda: FIRST_FRAME in terminal.output, emulate=False)
        report("key to screen at `--speed max`, from generation 0", _key_lag(terminal), "100 ms")
        with Path("live.jsonl").open("rb") as journal:
            lines = 0
            while (lines := lines + journal.read().count(b"\n")) < 50_100:
                _idle(terminal, 1)
        report("the same from generation 50,000", _key_lag(terminal), "100 ms")
        _wait(terminal, " ", b"paused")
        _idle(terminal, 1)
        processes = psutil.Process(terminal.process.pid), terminal.engine()
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        _idle(terminal, 10)
        used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
        report("paused, screen and engine together", f"{used / 10:.1%} of a core", "2%")


def _branch() -> None:
    with Terminal("replay", "short.json", size=SIZE) as terminal:
        _idle(terminal, 3)
        terminal.type("\x1b[H" + "\x1b[6~" * 7 + "\x1b[C" * 20)  # Home, seven leaps of 40, and 20 steps
        _idle(terminal, 1)
        _wait(terminal, "b", b"Branch at generation 300")
        report("branch at generation 300 of `mux11`", f"{_wait(terminal, '4', b'branched at 300'):.2f} s", "1 s")
        _idle(terminal, 0.5)
        report("inspect there", f"{_wait(terminal, 'i', b'raw fitness'):.2f} s")
        _wait(terminal, "i", PAINTED)
        report("the first paint of a race from there", f"{_wait(terminal, 'v', '5 ▼ explicit'.encode()):.2f} s")


def _stop(arguments: str, key: str, *, cold: bool = False) -> str:
    """Five seconds in: the wait for a sign that the key was heard, and for the end after a Ctrl+C that follows it."""
    with (
        tempfile.TemporaryDirectory() as empty,
        Terminal(*arguments.split(), size=SIZE, env={"NUMBA_CACHE_DIR": empty} if cold else {}) as terminal,
    ):
        _idle(terminal, 5)
        switch = ""
        if arguments.startswith("run") and key == "q":
            switch = f"; a switch shown in {_wait(terminal, '1', b' raw ') * 1000:.0f} ms"
        heard, started = _wait(terminal, key, b"Stopping"), time.perf_counter()
        terminal.type("\x03")
        terminal.until(lambda: terminal.process.poll() is not None, emulate=False)
    return f"heard in {heard * 1000:.0f} ms, ended {time.perf_counter() - started:.1f} s later{switch}"


def _stops() -> None:
    for arguments, cold in [
        ("run mux11 -p 300000 -t shared", False),
        (f"run {random_table(100_000)} -t shared -g 100000", False),
        ("run mux11 -t shared", True),
        ("compare mux6 -p 20 -g 5 --runs 50000", False),
    ]:
        what = f"`{arguments}`, cold" if cold else f"`{arguments}`"
        report(f"`q` in {what}", _stop(arguments, "q", cold=cold), "100 ms")
        report("Ctrl+C in the same, headless", _stop(f"{arguments} --headless", "\x03", cold=cold), "100 ms")


def _long_session() -> None:
    cost("run mux11 -g 100000 -o long.json --seed 1")
    started = time.perf_counter()
    with Terminal("replay", "long.json", size=SIZE) as terminal:
        terminal.until(lambda: FIRST_FRAME in terminal.output, emulate=False)
        opened = time.perf_counter() - started
        _idle(terminal, 3)
        _wait(terminal, "\x1b[H", b"paused")
        seeks = []
        for tenth in range(1, 10):
            _idle(terminal, 0.3)  # the paint before may have this very number on an axis
            seeks.append(_wait(terminal, "\x1b[6~", f"{tenth}0,000\x1b".encode()))
        memory = [
            process.memory_info().rss / 2**20 for process in (psutil.Process(terminal.process.pid), terminal.engine())
        ]
    report("100,000 frames: open", f"{opened:.1f} s", "2 s")
    report("seek, at worst", f"{max(seeks) * 1000:.0f} ms", "100 ms")
    report("size of a frame", f"{Path('long.json').stat().st_size / 100_001:,.0f} bytes", "2 KB")
    report("memory", f"{memory[0]:.0f} MB, and {memory[1]:.0f} MB for the waiting engine", "500 MB")


def run() -> None:
    cost("run mux11 --seed 1 --switch 300:raw --switch 310:lexicase --switch 320:explicit -o short.json")
    _starts()
    _branch()
    _live()
    _stops()
    _long_session()
