"""What DEAP's algorithms take as `stats`. It needs nothing of DEAP's, which only asks for `fields` and `compile`."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class DeapStats:
    def __init__(self, log: Callable[[Sequence[Any]], None], wrapped: Any) -> None:
        self._log, self._wrapped = log, wrapped

    @property
    def fields(self) -> list[str]:
        return [] if self._wrapped is None else list(self._wrapped.fields)

    def compile(self, population: Sequence[Any]) -> dict[str, Any]:
        # The caller's function may draw random numbers, and a seeded run must go as it would without us.
        states = random.getstate(), np.random.get_state()
        try:
            self._log(population)
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
        return {} if self._wrapped is None else dict(self._wrapped.compile(population))
