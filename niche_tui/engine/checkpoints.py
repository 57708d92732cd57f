"""Copies of a run's state, so that a branch or a look inside need not start from generation 0."""

import time
from pathlib import Path

from niche_tui.engine.evolution import Evolution
from niche_tui.sessions.paths import finished_path

MOST_BYTES = 100e6  # for one run
FIRST_SPACING = 0.1  # seconds of work between copies; it doubles each time that they no longer fit
MOST_SESSIONS = 12  # whose checkpoints are kept


class Checkpoints:
    """Each is a generation as it was bred, before any change that was made in it."""

    def __init__(self, most_bytes: float = MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._states: dict[int, Evolution] = {}
        self._spacing, self._work = FIRST_SPACING, 0.0

    def step(self, evolution: Evolution) -> None:
        """Take the evolution's next step, and keep the result if it would be slow to reach again."""
        began = time.perf_counter()
        evolution.step()
        evolution.population.follow(evolution.parents)
        self._work += time.perf_counter() - began
        if self._work >= self._spacing:
            self.keep(evolution)

    def keep(self, evolution: Evolution) -> None:
        self._work, settings = 0.0, evolution.settings
        room = self._most_bytes // (evolution.problem.bytes_per_individual(settings) * settings.population)
        if 0 < room <= len(self._states):
            self._states = {generation: self._states[generation] for generation in sorted(self._states)[1::2]}
            self._spacing *= 2
        if room:
            self._states[evolution.generation] = evolution.copy()

    def latest(self, generation: int) -> Evolution | None:
        """The last at or before this generation. Copy it before use."""
        earlier = [kept for kept in self._states if kept <= generation]
        return self._states[max(earlier)] if earlier else None

    def until(self, generation: int) -> "Checkpoints":
        """Those that a branch from this generation shares."""
        shared = Checkpoints(self._most_bytes)
        shared._states = {kept: state for kept, state in self._states.items() if kept <= generation}
        return shared


class CheckpointsBySession:
    """Those of the sessions that were used last."""

    def __init__(self) -> None:
        self._kept: dict[Path, Checkpoints] = {}  # the least recently used first

    def of(self, session: str) -> Checkpoints:
        checkpoints = self._kept.pop(finished_path(Path(session)), None) or Checkpoints()
        self.put(session, checkpoints)
        return checkpoints

    def put(self, session: str, checkpoints: Checkpoints) -> None:
        self._kept[finished_path(Path(session))] = checkpoints
        if len(self._kept) > MOST_SESSIONS:
            del self._kept[next(iter(self._kept))]
