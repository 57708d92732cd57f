"""Making a seed decide every random number that a user's code draws."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


class Chance:
    """The `random` and `numpy.random` modules, and any generators that the code keeps for itself."""

    def __init__(self, own: Iterable[Any] = ()) -> None:
        self._sources = [random, np.random, *own]

    def seed(self, seed: int) -> None:
        for number, source in enumerate(self._sources):
            if isinstance(source, np.random.Generator):
                source.bit_generator.state = type(source.bit_generator)([seed, number]).state
            else:  # the legacy seeding is much quicker from one word
                source.seed(seed + (number << 53) if hasattr(source, "getstate") else (seed + number) % 2**32)

    def states(self) -> list[Any]:
        return [_state(source) for source in self._sources]

    def has_moved(self, states: list[Any]) -> bool:
        return any(_comparable(now) != _comparable(then) for now, then in zip(self.states(), states, strict=True))

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        with self.kept():
            self.seed(seed)
            yield

    @contextmanager
    def kept(self) -> Iterator[list[Any]]:
        """Afterwards they are as they were, so neither the caller nor another run in the process is disturbed."""
        states = self.states()
        try:
            yield states
        finally:
            for source, state in zip(self._sources, states, strict=True):
                if isinstance(source, np.random.Generator):
                    source.bit_generator.state = state
                else:
                    (getattr(source, "setstate", None) or source.set_state)(state)


seeded_globals = Chance().seeded


def _state(source: Any) -> Any:
    if isinstance(source, np.random.Generator):
        return source.bit_generator.state
    return source.getstate() if hasattr(source, "getstate") else source.get_state(legacy=False)


def _comparable(state: Any) -> Any:
    if isinstance(state, dict):
        return [_comparable(value) for value in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state
