"""What a worker does: runs that measure only what a comparison reports.

Arguments are of Python's own types, since a Dask scheduler unpickles them without niche-tui. `encoded` is a problem as
JSON, and `parcel` is what that problem gave for its workers.
"""

import copy
import io
import pickle
import time
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle
import msgspec
import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.common.records import Champion, Settings, Values
from niche_tui.comparisons.records import Past, Trial
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.rebuilding import not_repeated
from niche_tui.engine.run import changes_by_generation, frame_digest
from niche_tui.measures.outcome import Outcome, Verdict
from niche_tui.problems.files import problem_from
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import settle

Changes = Mapping[int, Values]  # by generation


def run_trials(
    encoded: bytes,
    values: Values,
    seeds: range,
    grid: list[int],
    full: bool,
    changes: Changes | None = None,
    parcel: bytes = b"",
) -> list[Trial]:
    """Runs from generation 0. The curves are measured at the generations in `grid`."""
    problem, trials = _problem(encoded, parcel), []
    load_kernels(encoded, parcel, str(values["treatment"]), str(values["selection"]))
    for settings in _seeded(problem, values, seeds):
        began = time.thread_time()  # a cluster's worker may have several threads
        trials.append(_Log(grid).finish(Evolution(problem, settings), changes or {}, full, settings.seed or 0, began))
    return trials


def run_past(encoded: bytes, parcel: bytes, encoded_past: bytes, grid: list[int]) -> dict[int, bytes]:
    """Runs a session again, once. Gives its state at each generation from which futures start, before its changes."""
    problem, past = _problem(encoded, parcel), msgspec.json.decode(encoded_past, type=Past)
    evolution, log = Evolution(problem, settle(problem, past.settings)), _Log(grid)
    changes, frames, states = changes_by_generation(past.events), {f.generation: f for f in past.frames}, {}
    while True:
        if frame := frames.get(evolution.generation):
            states[frame.generation] = _frozen(evolution.copy(), log)
        if wanted := changes.get(evolution.generation):
            evolution.change(wanted)
        if frame and frame.digest != frame_digest(frame, evolution):
            raise not_repeated(past.session or "the run", evolution)
        if len(states) == len(frames):
            return states
        log.add(evolution)
        evolution.step()


def run_futures(
    encoded: bytes, parcel: bytes, state: bytes, values: Values, seeds: range, full: bool, changes: Changes
) -> list[Trial]:
    """Runs from one of `run_past`'s states, each with the stream of one seed. `values` are the session's settings."""
    problem, trials = _problem(encoded, parcel), []
    settings = settle(problem, values)
    start, log = _thawed(state, problem.for_run(settings))
    first = changes[start.generation]
    load_kernels(encoded, parcel, str(first["treatment"]), str(first.get("selection", start.settings.selection)))
    for seed in seeds:
        began, own = time.thread_time(), {**changes, start.generation: first | {"stream": seed}}
        trials.append(copy.deepcopy(log).finish(start.copy(settings.generations), own, full, seed, began))
    return trials


def trace_species(encoded: bytes, values: Values, seeds: range, species: str) -> Floats:
    """(runs, generations) one species' share."""
    problem, runs = _problem(encoded, b""), []
    for settings in _seeded(problem, values, seeds):
        evolution = Evolution(problem, settings)
        runs.append(evolution.population.shares_of([species]))
        for _ in range(settings.generations):
            evolution.step()
            runs[-1] += evolution.population.shares_of([species])
    return np.array(runs)


@lru_cache(maxsize=16)
def load_kernels(encoded: bytes, parcel: bytes, treatment: str, selection: str) -> None:
    """A tiny run, so that no real one is charged for compiling. Users' own code may be slow, and gets a tinier one."""
    problem, (size, steps) = _problem(encoded, parcel), (2, 1) if parcel else (8, 4)
    tiny = {"treatment": treatment, "selection": selection, "population": size, "generations": steps, "seed": 0}
    _Log([0, steps]).finish(Evolution(problem, settle(problem, tiny)), {}, full=True, seed=0, began=0)


class _Log:
    """What has been measured of a run so far."""

    def __init__(self, grid: list[int]) -> None:
        self._grid = grid
        self._outcome = Outcome()
        self._champion: Champion | None = None
        self._verdicts: list[Verdict] = []
        self._spreads: list[float] = []  # the cover variance, or without cases the mean distance

    def __deepcopy__(self, memo: object) -> "_Log":
        twin = copy.copy(self)
        twin._outcome, twin._verdicts, twin._spreads = copy.deepcopy(self._outcome), self._verdicts[:], self._spreads[:]
        return twin

    def add(self, evolution: Evolution, *, may_end: bool = False, full: bool = True) -> bool:
        """Measure the present generation. Returns whether the run ends with it."""
        population, offers = evolution.population, evolution.problem.offers()
        verdict = population.judge()
        self._outcome.add(evolution.generation, verdict)
        if (offers.held_out or not offers.cases) and not population.keeps_champion:
            self._champion = population.champion(self._champion) or self._champion
        decided = verdict.final or self._outcome.solved_at is not None
        over = may_end and (evolution.generation == evolution.settings.generations or (decided and not full))
        if over or evolution.generation == self._grid[len(self._verdicts)]:
            results = population.results
            self._verdicts.append(verdict)
            self._spreads.append(results.variance(results.cover) if offers.cases else results.mean_distance)
        return over

    def finish(self, evolution: Evolution, changes: Changes, full: bool, seed: int, began: float) -> Trial:
        """Go on from the present generation, which has not been measured yet, to the end."""
        while True:
            if wanted := changes.get(evolution.generation):
                evolution.change(wanted)
            if self.add(evolution, may_end=True, full=full):
                break
            evolution.step()
        population, outcome, verdicts = evolution.population, self._outcome, self._verdicts
        champion = population.champion(None) if population.keeps_champion else self._champion
        accuracy = champion.accuracy if champion and champion.check_error is not None else None
        spreads, cases = np.round(self._spreads, 8).tolist(), evolution.problem.offers().cases
        return Trial(
            seed=seed,
            generations=evolution.generation,
            fitted_at=outcome.fitted_at,
            solved_at=outcome.solved_at,
            first_extinction=outcome.first_extinction,
            surviving=verdicts[-1].surviving,
            test_accuracy=accuracy.test if accuracy else None,
            baseline_accuracy=accuracy.baseline if accuracy else None,
            recall=accuracy.recall if accuracy else {},
            test_r2=champion.fit.test_r2 if champion and champion.fit else None,
            best_error=[float(f"{each.best_error:.8g}") for each in verdicts] if cases else [],
            cover_variance=spreads if cases else [],
            best_fitness=champion.fitness if champion else None,
            fitness_curve=[] if cases else [each.best_fitness for each in verdicts],
            distance_curve=[] if cases else spreads,
            peaks_held=verdicts[-1].peaks_held,
            peaks_curve=[each.peaks_held for each in verdicts if each.peaks_held is not None],
            cpu_seconds=round(time.thread_time() - began, 6),
        )


def _frozen(evolution: Evolution, log: _Log) -> bytes:
    """Only ever passed between this comparison's processes.

    Each has the problem and all that it caches, and makes its own class of settings, so those go by reference.
    """
    problem = evolution.problem
    cached = [name for name in vars(problem) if isinstance(getattr(type(problem), name, None), cached_property)]
    names = {id(problem): "", **{id(getattr(problem, name)): name for name in cached}}

    class Freezer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> object:
            return msgspec.structs.asdict(value) if isinstance(value, Settings) else names.get(id(value))

        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, type(_problem)):  # a function under lru_cache, which goes without what it has cached
                return lru_cache(**value.cache_parameters()), (value.__wrapped__,)
            return super().reducer_override(value)

    Freezer(file := io.BytesIO()).dump((evolution, log))
    return file.getvalue()


def _thawed(state: bytes, problem: Problem) -> tuple[Evolution, _Log]:
    class Thawer(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            if isinstance(name, dict):
                return settle(problem, name)
            return getattr(problem, name) if name else problem

    evolution, log = Thawer(io.BytesIO(state)).load()
    return evolution, log


def _seeded(problem: Problem, values: Values, seeds: range) -> list[Settings]:
    settings = settle(problem, values)
    return [msgspec.structs.replace(settings, seed=seed) for seed in seeds]


@lru_cache(maxsize=2)
def _problem(encoded: bytes, parcel: bytes) -> Problem:
    problem = problem_from(msgspec.json.decode(encoded))
    problem.receive(parcel)
    return problem
