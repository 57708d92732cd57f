"""What the engine asks of a population: to vary parents, to evaluate children, and to adopt the survivors."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng, shuffle_front
from niche_tui.common.records import Champion
from niche_tui.measures.fitness import Fitness
from niche_tui.measures.frames import Measurable
from niche_tui.measures.niches import Regions, shares_of
from niche_tui.measures.outcome import Verdict
from niche_tui.measures.results import CaseResults, R
from niche_tui.treatments.treatment import Mating

Genomes = NDArray[Any]
"""(individuals, ...) in whatever form suits the kind."""
NOBODY = -1


class Brood(NamedTuple):
    """Children that have not been evaluated."""

    genomes: Genomes
    # Gives (children, 2) their real parents' places: whom each was copied from, and whom it was crossed with. Either
    # may be NOBODY. It is worked out only if asked for, which must be before the next brood is made.
    parents: Callable[[], Ints]


class Cohort(NamedTuple, Generic[R]):
    """Individuals with their results."""

    genomes: Genomes
    results: R
    extras: Mapping[str, NDArray[Any]] = {}  # whatever else the kind keeps, with a row for each individual

    def with_children(self, children: "Cohort[R]", survivors: Ints) -> "Cohort[R]":
        """`survivors` are places among these individuals followed by the children."""
        return Cohort(
            np.concatenate([self.genomes, children.genomes])[survivors],
            self.results.followed_by(children.results).of_individuals(survivors),
            {name: np.concatenate([rows, children.extras[name]])[survivors] for name, rows in self.extras.items()},
        )


class Population(Measurable[R]):
    """A subclass's constructor makes generation 0, evaluates it and adopts it.

    Only that, `vary` and `adopt` may draw from `rng`, so that looking at a run never changes it.
    """

    keeps_champion = False  # whether `champion` knows the whole run's best, and so need be asked only at the end
    cohort: Cohort[R]
    seen: R  # the results as selection sees them

    def __init__(self, settings: Any, rng: Rng) -> None:
        self.settings, self.rng = settings, rng
        self._case_order = np.arange(0)  # if selection sees a sample of the cases, those come first

    @abstractmethod
    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        """Unless `keep_parents`, the present cohort is of no more use, and may be spoilt."""

    @abstractmethod
    def evaluate(self, genomes: Genomes) -> Cohort[R]: ...

    @abstractmethod
    def describe(self, individual: int) -> str: ...

    def adopt(self, cohort: Cohort[R]) -> None:
        """Become the next generation."""
        if isinstance(cohort.results, CaseResults) and 0 < self.settings.sample < cohort.results.cases:
            if not len(self._case_order):
                self._case_order = np.arange(cohort.results.cases)
            shuffle_front(self._case_order, self.settings.sample, self.rng)
        self.show(cohort)

    def show(self, cohort: Cohort[R]) -> None:
        self.cohort, self.results, self.seen = cohort, cohort.results, self.visible(cohort.results)

    def visible(self, results: R) -> R:
        """What selection sees of any results, in this generation."""
        if isinstance(results, CaseResults) and len(self._case_order):
            return results.on_cases(self._case_order[: self.settings.sample])
        return results

    def follow(self, parents: Callable[[], Ints]) -> None:
        """After each step of a run that may be measured: carry over whatever frames need from one to the next."""

    def retune(self, settings: Any) -> None:
        """Hear of a change of treatment or settings, before this generation's parents are chosen."""
        self.settings = settings

    def copy(self, rng: Rng) -> Self:
        """One that can go its own way. A subclass also copies whatever it changes in place."""
        twin = copy.copy(self)
        twin.rng, twin._case_order = rng, self._case_order.copy()
        return twin

    def shares_of(self, ids: list[str]) -> list[float]:
        """The present share of each of these niches, without the cost of `niches`."""
        return shares_of(cast(CaseResults, self.results), ids)

    def sizes(self) -> Ints | None:
        return None

    def predictions(self, individual: int) -> Floats | None:
        """(cases,) the individual's answers, if it predicts a number."""
        return None


class FitnessPopulation(Population[Fitness]):
    """One with a single fitness and no cases."""

    lasting_niches = True

    @abstractmethod
    def regions(self) -> Regions: ...

    def judge(self) -> Verdict:
        return Verdict(best_fitness=self.results.best_value)

    def champion(self, holder: Champion | None) -> Champion | None:
        value, best, sizes = self.results.best_value, self.results.best, self.sizes()
        if value is None:
            return None
        held = holder.fitness if holder else None
        if held is not None and (held <= value if self.results.yardstick.minimised else held >= value):
            return None
        return Champion(self.describe(best), size=0 if sizes is None else int(sizes[best]), fitness=value)

    def shares_of(self, ids: list[str]) -> list[float]:
        regions = self.regions()
        shares = dict(zip(regions.ids, regions.shares.tolist(), strict=True))
        return [shares.get(name, 0.0) for name in ids]


def parent_pairs(parents: Ints, mates: Ints | int = NOBODY) -> Ints:
    return np.column_stack(np.broadcast_arrays(parents, mates))
