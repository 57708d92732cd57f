"""Running a command for its cost, and printing a result."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

from benchmarks.terminal import COMMAND

Key = TypeVar("Key")


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost(arguments: str, command: Sequence[str] = COMMAND) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([*command, *arguments.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    wall = time.perf_counter() - started
    for session in Path("sessions").glob("*"):
        session.unlink()
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def interleaved(trials: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    """Each trial's median over the rounds. They take turns, so that a noisy spell hits them all."""
    results = [{key: trial() for key, trial in trials.items()} for _ in range(rounds)]
    return {key: median(result[key] for result in results) for key in trials}


def report(what: str, result: str, goal: str = "") -> None:
    print(f"| {what} | {result} | {goal} |", flush=True)
