"""What DEAP's algorithms take as `stats`. It needs nothing of DEAP's, which only asks for `fields` and `compile`."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Log = Callable[[Sequence[Any], list[Any], bool], None]
"""Takes a population, each individual's results, and whether an algorithm has just started."""


class DeapStats:
    def __init__(self, log: Log, results: Callable[[Any], Any], wrapped: Any) -> None:
        self._log, self._results, self._wrapped = log, results, wrapped
        self._asked = False  # for the fields, since the last population
        self._asked_before = False  # and before that one

    @property
    def fields(self) -> list[str]:
        """Each of DEAP's algorithms asks for these once, as it starts. A loop of the user's own may ask every time."""
        self._asked = True
        return [] if self._wrapped is None else list(self._wrapped.fields)

    def compile(self, population: Sequence[Any]) -> dict[str, Any]:
        # The caller's function may draw random numbers, and a seeded run must go as it would without us.
        states = random.getstate(), np.random.get_state()
        starting = self._asked and not self._asked_before
        try:
            self._log(population, [self._results(individual) for individual in population], starting)
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
        self._asked, self._asked_before = False, self._asked
        return {} if self._wrapped is None else dict(self._wrapped.compile(population))


class LastPopulation:
    """`eaSimple` and its like report the population that they are given. In a run's later stages that is no new
    generation, though it may have been through a checkpoint or a migration."""

    def __init__(self, population: Sequence[Any], rows: list[Any]) -> None:
        self._individuals, self._rows = list(population), rows

    def is_continued_by(self, population: Sequence[Any], rows: list[Any]) -> bool:
        if not set(map(id, self._individuals)).isdisjoint(map(id, population)):
            return True
        return len(rows) == len(self._rows) and all(map(_same_row, rows, self._rows))


def _same_row(one: Any, other: Any) -> bool:
    return np.array_equal(np.asarray(one, float), np.asarray(other, float), equal_nan=True)
