"""Showing a run's progress and heeding a request to stop, even in the middle of a slow generation."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from niche_tui.common.errors import StoppedEarly
from niche_tui.common.processes import closing_workers
from niche_tui.common.progress import Progress
from niche_tui.common.user_code import Interrupted, pulsing

SLOW_SECONDS = 0.5  # a generation that takes longer shows its evaluations


class Watch:
    def __init__(self, name: str, bar: Progress, stop: threading.Event | None) -> None:
        self._name = self._title = name
        self._bar, self._stop = bar, stop
        self._reached = time.monotonic()

    @property
    def shown(self) -> bool:
        return not self._bar.disable

    @property
    def stopped(self) -> bool:
        return bool(self._stop and self._stop.is_set())

    def reach(self, generation: int, total: int, standing: str) -> None:
        if self.shown:
            self._bar.total, self._title, self._reached = total, f"{self._name} · {standing}", time.monotonic()
            self._bar.reach(generation, self._title)

    def pulse(self, done: int, total: int) -> None:
        if self.stopped:
            raise Interrupted
        if self.shown and time.monotonic() > self._reached + SLOW_SECONDS:
            self._bar.reach(int(self._bar.n), f"{self._title} · evaluated {done:,} of {total:,}")


@contextmanager
def watching(name: str, total: int, progress: bool | None, stop: threading.Event | None) -> Iterator[Watch]:
    with Progress(name, total, progress) as bar, closing_workers():
        watch = Watch(name, bar, stop)
        try:
            with pulsing(watch.pulse):
                yield watch
        except Interrupted:
            raise StoppedEarly("Stopped before the first new generation, so nothing was saved.") from None
