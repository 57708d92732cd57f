"""Carrying out a comparison in the background, and keeping its file up to date."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import msgspec
from msgspec.structs import replace

from niche_tui.common.errors import Failure
from niche_tui.common.records import Status
from niche_tui.comparisons.files import ComparisonFile
from niche_tui.comparisons.pool import Call, Pool
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.significance import p_values

BATCH_SECONDS = 0.2  # long enough to hide the cost of sending a task, short enough to keep the screen moving


class Runner:
    """Starts at once. `latest` may be called from any thread, and `finish` must be."""

    def __init__(self, plan: Comparison, pool: Pool, file: ComparisonFile | None, stop: threading.Event) -> None:
        self._file = file
        self._plan, self._pool, self._stop = plan, pool, stop
        self._groups, self._p_values, self._status = list(plan.groups), plan.p_values, plan.status
        self._error: str | None = None
        self._gathered = threading.Event()
        threads = ThreadPoolExecutor(2)
        self._gathering = threads.submit(self._gather)
        self._keeping = threads.submit(self._keep)
        threads.shutdown(wait=False)

    def latest(self) -> Comparison:
        status = self._status  # read first, so that an ended comparison is always a whole one
        return replace(self._plan, status=status, error=self._error, p_values=self._p_values, groups=self._groups[:])

    def finish(self) -> Comparison:
        """Wait for the end, or for `stop` to take effect. If no run had finished, there is no file."""
        try:
            self._keeping.result()
            self._gathering.result()
        except Failure as failure:
            file = self._file
            kept = f" The runs saved so far are in {file.path}." if file and file.path.exists() else ""
            raise type(failure)(f"{failure}{kept}") from None
        return self.latest()

    def _gather(self) -> None:
        try:
            for number, trials in self._pool.gather(self._batches(), self._stop):
                group = self._groups[number]
                self._groups[number] = replace(group, trials=sorted(group.trials + trials, key=lambda t: t.seed))
        finally:
            self._gathered.set()

    def _batches(self) -> Iterator[tuple[int, Call]]:
        """The group that is furthest behind goes next, so that a comparison cut short is still a fair one."""
        plan, problem = self._plan, msgspec.json.encode(self._plan.problem)
        left = {number: plan.seeds(group) for number, group in enumerate(plan.groups)}
        while left:
            number = min(left, key=lambda number: left[number].start)
            group, seeds = self._groups[number], left.pop(number)
            recent = group.trials[-50:]
            affordable = BATCH_SECONDS * len(recent) / (sum(trial.cpu_seconds for trial in recent) + 1e-6)
            size = max(1, min(int(affordable), 2 * len(group.trials), len(seeds) // self._pool.workers()))
            if seeds[size:]:
                left[number] = seeds[size:]
            settings = plan.settings_of(group, seeds[0])
            yield number, ("run_trials", problem, settings, seeds[:size], plan.curve_generations, plan.full)

    def _keep(self) -> None:
        """Tests and saving have their own thread, so that workers never wait for them."""
        ending: Status = "failed"
        saved, rest = 0, 0.5
        try:
            while not self._gathered.wait(rest):
                if len(self._plan.treatments) > 1:
                    import_module("scipy.stats")  # now, while the workers are loading too, and not at the end
                if (done := self.latest().done) > saved:
                    began = time.thread_time()
                    self._save("running")
                    saved, rest = done, 0.5 + 20 * (time.thread_time() - began)
            done = self.latest().done
            ending = "finished" if done == self._plan.planned else "stopped"
            if error := self._gathering.exception():
                ending, self._error = "failed", str(error)
            if done:
                self._save(ending)
            elif self._file:
                self._file.discard()
        except BaseException as error:
            ending, self._error = "failed", str(error)
            self._stop.set()
            raise
        finally:
            self._status = ending

    def _save(self, status: Status) -> None:
        comparison = self.latest()
        self._p_values = p_values(comparison)
        if self._file:
            self._file.save(replace(comparison, status=status, p_values=self._p_values))
