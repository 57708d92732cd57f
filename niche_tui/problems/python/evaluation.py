"""Evaluating individuals with a user's function, here or on several cores, with the same results either way."""

import reprlib
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import cache
from typing import Any

import numpy as np

from niche_tui.common.errors import Failure, InputError
from niche_tui.common.processes import Workers
from niche_tui.common.user_code import pulse, running
from niche_tui.problems.python.code import Code, several_objectives
from niche_tui.problems.python.source import unpack

MAX_CASES = 1_000_000
QUICK_SECONDS = 0.001  # an evaluation that takes less is not worth seeding on its own, unless it draws
TASK_SECONDS = 0.02  # of work in each task for another core
WANTED = {"hits": "True or False for each case", "errors": "a number for each case", "fitness": "one number"}

_parcel = b""
"""In a worker, the code that it is to use."""


class Evaluator:
    """Each evaluation has a seed of its own, so its result depends on neither the order nor the process."""

    def __init__(self, code: Code, jobs: int = 1, cases: int | None = None) -> None:
        self.code, self.jobs, self.cases = code, jobs, cases
        self._seconds = QUICK_SECONDS  # that the latest evaluations took, each
        self._draws = False  # whether one has been seen to draw random numbers
        self._workers: Workers | None = None

    def results(self, individuals: Sequence[Any], seeds: Sequence[int]) -> list[Any]:
        if not individuals:
            return []
        began = time.perf_counter()
        with running(self.code.name):
            results = self._elsewhere(individuals, seeds) if self.jobs > 1 else self._here(individuals, seeds)
        self._seconds = (time.perf_counter() - began) * self.jobs / len(individuals)
        return results

    def _here(self, individuals: Sequence[Any], seeds: Sequence[int]) -> list[Any]:
        """Seeding can cost more than a quick evaluation, and makes no difference to one that draws nothing."""
        chance = self.code.chance
        with chance.kept() as states:
            if self._seconds < QUICK_SECONDS and not self._draws:
                results = list(self._each(individuals, None))
                if not chance.has_moved(states):
                    return results
                self._draws = True
            return list(self._each(individuals, seeds))

    def _each(self, individuals: Sequence[Any], seeds: Sequence[int] | None) -> Iterator[Any]:
        """The function gets a copy, since one in another process could not change the original either."""
        code, due = self.code, 0.0
        judge, clone, checked = code.judge, code.clone, self._checked
        for done, individual in enumerate(individuals):
            if (now := time.perf_counter()) > due:
                pulse(done, len(individuals))
                due = now + TASK_SECONDS
            if seeds:
                code.chance.seed(seeds[done])
            yield checked(judge(clone(individual)))

    def _elsewhere(self, individuals: Sequence[Any], seeds: Sequence[int]) -> list[Any]:
        if not self._workers or self._workers.closed:
            self._workers = Workers(self.jobs, _keep_parcel, self.code.source.pack())
        workers = self._workers
        count = len(individuals)
        size = max(1, min(-(-count // self.jobs), int(TASK_SECONDS / self._seconds)))
        parts = [slice(start, start + size) for start in range(0, count, size)]
        try:
            futures = [workers.submit(_evaluate, individuals[part], seeds[part], self.cases) for part in parts]
            waiting = set(futures)
            while waiting:
                pulse(max(0, count - size * len(waiting)), count)
                done, waiting = wait(waiting, 0.05, FIRST_COMPLETED)
                for future in done:
                    future.result()
        except BaseException as error:
            workers.close()
            if isinstance(error, BrokenExecutor):
                raise Failure(f"A process that was running {self.code.name} crashed, or was killed.") from None
            raise
        return [result for future in futures for result in future.result()]

    def _checked(self, value: Any) -> Any:
        code = self.code
        if code.measure == "fitness":
            number = value[0] if type(value) in (tuple, list) and len(value) == 1 else value
            if type(number) in (int, float) and abs(number) < 1e300:
                return float(number)
            numbers = self._numbers(number)
            if numbers.size != 1:
                raise self._wrong(value)
            return float(numbers.item())
        row = self._numbers(list(value) if isinstance(value, Iterator) else value)
        if row.ndim != 1 or not len(row):
            raise self._wrong(value)
        if len(row) > MAX_CASES:
            raise InputError(
                f"In {code.name}, {code.judge_name} returned {len(row):,} cases; the most is {MAX_CASES:,}."
            )
        if self.cases not in (None, len(row)):
            raise InputError(
                f"In {code.name}, {code.judge_name} returned {len(row):,} values for one individual and "
                f"{self.cases:,} for another. Every individual needs one for each case."
            )
        if code.measure == "errors":
            if code.judge_name != "errors" and (row < 0).any():
                raise InputError(several_objectives(code.name, "one is negative"))
            return row.astype(np.float64)
        if row.dtype != bool and ((row != 0) & (row != 1)).any():
            raise self._wrong(value, " If these are errors, call the function errors.")
        return row.astype(bool)

    def _numbers(self, value: Any) -> Any:
        try:
            numbers = np.asarray(value)
            if numbers.dtype == object and not any(item is None for item in numbers.flat):  # such as fractions
                numbers = numbers.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            raise self._wrong(value) from None
        if numbers.dtype.kind not in "biuf":
            raise self._wrong(value)
        return numbers

    def _wrong(self, value: Any, advice: str = "") -> InputError:
        code, wanted = self.code, WANTED[self.code.measure]
        return InputError(f"In {code.name}, {code.judge_name} must return {wanted}, not {reprlib.repr(value)}.{advice}")


def _keep_parcel(parcel: bytes) -> None:
    """Loaded now, since the individuals' classes may be defined in it. A fault is met again by the first task."""
    global _parcel
    _parcel = parcel
    try:
        _own_evaluator()
    except Failure:
        return


@cache
def _own_evaluator() -> Evaluator:
    return Evaluator(Code(unpack(_parcel)))


def _evaluate(individuals: Sequence[Any], seeds: Sequence[int], cases: int | None) -> list[Any]:
    evaluator = _own_evaluator()
    evaluator.cases = cases
    return evaluator.results(individuals, seeds)
