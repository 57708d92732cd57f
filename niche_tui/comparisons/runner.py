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
from niche_tui.comparisons.futures import events_of
from niche_tui.comparisons.pool import Call, Pool
from niche_tui.comparisons.records import Comparison, Group, Past
from niche_tui.comparisons.significance import with_tests
from niche_tui.engine.run import changes_by_generation

BATCH_SECONDS = 0.2  # long enough to hide the cost of sending a task, short enough to keep the screen moving


class Runner:
    """Starts at once. `latest` may be called from any thread, and `finish` must be."""

    def __init__(
        self, plan: Comparison, pool: Pool, file: ComparisonFile | None, stop: threading.Event, parcel: bytes = b""
    ) -> None:
        """`parcel` is the problem's, for the workers."""
        self._file, self._problem, self._parcel = file, msgspec.json.encode(plan.problem), parcel
        self._states: dict[int, bytes] = {}  # from which futures start, by generation
        self._plan, self._pool, self._stop = plan, pool, stop
        self._groups, self._tested, self._status = list(plan.groups), plan, plan.status
        self._error: str | None = None
        self._gathered = threading.Event()
        threads = ThreadPoolExecutor(2)
        self._gathering = threads.submit(self._gather)
        self._keeping = threads.submit(self._keep)
        threads.shutdown(wait=False)

    def latest(self) -> Comparison:
        status = self._status  # read first, so that an ended comparison is always a whole one
        return replace(self._tested, status=status, error=self._error, groups=self._groups[:])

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
            if past := self._plan.past:
                for _, states in self._pool.gather(self._preparations(past), self._stop):
                    self._states |= states or {}
            for number, trials in self._pool.gather(self._batches(), self._stop):
                group = self._groups[number]
                self._groups[number] = replace(group, trials=sorted(group.trials + trials, key=lambda t: t.seed))
        finally:
            self._gathered.set()

    def _preparations(self, past: Past) -> Iterator[tuple[None, Call]]:
        """One worker runs the past, while the others load their kernels."""
        plan, problem = self._plan, (self._problem, self._parcel)
        yield None, ("run_past", *problem, msgspec.json.encode(past), plan.curve_generations)
        for _ in range(self._pool.workers() - 1):
            yield None, ("load_kernels", *problem, plan.groups[-1].treatment, plan.settings["selection"])

    def _call(self, group: Group, seeds: range) -> Call:
        plan, problem, parcel = self._plan, self._problem, self._parcel
        changes = dict(changes_by_generation(events_of(plan, group, seeds[0])))
        if plan.past and group.at is not None:
            settings = plan.past.settings | {"generations": plan.limit_of(group)}
            return "run_futures", problem, parcel, self._states[group.at], settings, seeds, plan.full, changes
        settings = plan.settings_of(group, seeds[0])
        return "run_trials", problem, settings, seeds, plan.curve_generations, plan.full, changes, parcel

    def _batches(self) -> Iterator[tuple[int, Call]]:
        """The group that is furthest behind goes next, so that a comparison cut short is still a fair one."""
        plan = self._plan
        left = {number: plan.seeds(group) for number, group in enumerate(plan.groups)}
        while left:
            number = min(left, key=lambda number: plan.groups[number].planned - len(left[number]))
            group, seeds = self._groups[number], left.pop(number)
            recent = group.trials[-50:]
            affordable = BATCH_SECONDS * len(recent) / (sum(trial.cpu_seconds for trial in recent) + 1e-6)
            size = max(1, min(int(affordable), 2 * len(group.trials), len(seeds) // self._pool.workers()))
            if seeds[size:]:
                left[number] = seeds[size:]
            yield number, self._call(group, seeds[:size])

    def _keep(self) -> None:
        """Tests and saving have their own thread, so that workers never wait for them."""
        ending: Status = "failed"
        saved, rest = 0, 0.5
        try:
            while not self._gathered.wait(rest):
                if len(self._plan.groups) > 1:
                    import_module("scipy.stats")  # now, while the workers are loading too, and not at the end
                if (done := self.latest().done) > saved:
                    began = time.thread_time()
                    self._save("running")
                    saved, rest = done, 0.5 + 20 * (time.thread_time() - began)
            done = self.latest().done
            ending = "finished" if done == self._plan.planned else "stopped"
            if error := self._gathering.exception():
                ending, self._error = "failed", str(error)
            if done and ending == "stopped" and self._file:  # the tests take a while, and the user may not wait
                self._file.save(replace(self._plan, groups=self._groups[:]))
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
        self._tested = with_tests(self.latest())
        if self._file:
            self._file.save(replace(self._tested, status=status))
