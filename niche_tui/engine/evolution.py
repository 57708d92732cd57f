"""One population, a generation at a time. It measures and records nothing, so comparisons pay for neither."""

import copy
import zlib
from collections.abc import Iterable
from typing import Self, cast

import numpy as np
from msgspec import structs

from niche_tui.common.arrays import Ints
from niche_tui.common.compiled import seeded
from niche_tui.common.errors import InputError
from niche_tui.common.records import Event, Settings, Values
from niche_tui.measures.hits import Hits
from niche_tui.measures.results import Results
from niche_tui.problems.population import Brood, parent_pairs
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import settle
from niche_tui.treatments.treatment import Contest, treatment_of, treatment_settings


def check_tunable(problem: Problem, keys: Iterable[str]) -> None:
    for key in set(keys) - {"treatment", *treatment_settings(), *problem.tunable()}:
        raise InputError(f"The setting {key} cannot change in mid-run.")


class Evolution:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem.for_run(settings)
        self.generation = 0
        self.settings = self._as_chosen(settings)
        self._rng = seeded(settings.seed)
        self._brood: Brood | None = None
        self._survivors: Ints | None = None
        self.population = self.problem.populate(self.settings, self._rng)
        self.settings = self.population.settings = self._with_radius(self.settings)
        self._treatment = treatment_of(self.settings)

    def step(self) -> None:
        """Select, vary, evaluate and survive. By default the children survive, with no copy and no random draw."""
        population, treatment = self.population, self._treatment
        contest = Contest(population.seen, self.settings, self.generation)
        mating = treatment.select(contest, len(population.seen), self._rng)
        self._brood, self._survivors = population.vary(mating, treatment.KEEPS_PARENTS), None
        cohort = population.evaluate(self._brood.genomes)
        if treatment.KEEPS_PARENTS:
            self._survivors = treatment.survive(contest, population.visible(cohort.results), mating, self._rng)
            cohort = population.cohort.with_children(cohort, self._survivors)
        population.adopt(cohort)
        self.generation += 1

    def parents(self) -> Ints:
        """(individuals, 2) after a step, each one's real parents in the generation before, as in `Brood`.

        One that has survived from that generation is its own only parent.
        """
        assert self._brood, "no step has been taken"
        if self._survivors is None:
            return self._brood.parents()
        return np.concatenate([parent_pairs(np.arange(len(self._survivors))), self._brood.parents()])[self._survivors]

    def copy(self, generations: int | None = None) -> Self:
        """One that goes on exactly as this would, and independently of it; with `generations`, to that new total."""
        twin = copy.copy(self)
        twin._rng, twin._brood = self._rng.copy(), None
        twin.population = self.population.copy(twin._rng)
        if generations is not None:
            twin.settings = settle(self.problem, structs.asdict(self.settings) | {"generations": generations})
        return twin

    def settings_after(self, wanted: Values) -> Settings:
        """What `change` would make of the settings. Raises InputError if it cannot."""
        wanted = {key: value for key, value in wanted.items() if key != "stream"}
        check_tunable(self.problem, wanted)
        values = structs.asdict(self.settings)
        if wanted.get("treatment", self.settings.treatment) != self.settings.treatment:
            values |= dict.fromkeys(self._treatment.WHILE_CHOSEN)
        return self._with_radius(self._as_chosen(settle(self.problem, values | wanted)))

    def change(self, wanted: Values) -> Event | None:
        """Change the rules from this generation's selection on. Returns what to record, unless nothing changed."""
        current, settings = structs.asdict(self.settings), self.settings_after(wanted)
        stream = cast(int | None, wanted.get("stream"))
        if stream is not None:
            self._rng[:] = seeded(stream, self.generation)
        changed = {key: value for key, value in structs.asdict(settings).items() if value != current[key]}
        if not changed:
            return None if stream is None else Event(self.generation, stream=stream)
        self.settings, self._treatment = settings, treatment_of(settings)
        self.population.retune(settings)
        treatment = changed.pop("treatment", None)
        values = {key: value for key, value in changed.items() if value is not None}
        return Event(self.generation, treatment, values, stream)

    def digest(self) -> int:
        """A checksum of the population's results and of the random stream, which every choice so far has moved."""
        results: Results = self.population.results
        return results.checksum(zlib.crc32(self._rng.data))

    def _with_radius(self, settings: Settings) -> Settings:
        """A radius that was left open is taken from the population's distances, once. Hits need none."""
        if structs.asdict(settings)["radius"] is not None or isinstance(self.population.seen, Hits):
            return settings
        return structs.replace(settings, radius=self.population.seen.distances.natural_radius())

    def _as_chosen(self, settings: Settings) -> Settings:
        return structs.replace(settings, **treatment_of(settings).on_choice(settings, self.generation))
