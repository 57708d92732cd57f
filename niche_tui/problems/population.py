"""What the engine asks of a population: to vary parents, to evaluate children, and to adopt the survivors."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Ints
from niche_tui.common.compiled import Rng, shuffle_front
from niche_tui.measures.frames import Measurable
from niche_tui.measures.niches import shares_of
from niche_tui.measures.results import CaseResults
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


class Cohort(NamedTuple):
    """Individuals with their results."""

    genomes: Genomes
    results: CaseResults
    extras: Mapping[str, NDArray[Any]] = {}  # whatever else the kind keeps, with a row for each individual

    def with_children(self, children: "Cohort", survivors: Ints) -> "Cohort":
        """`survivors` are places among these individuals followed by the children."""
        return Cohort(
            np.concatenate([self.genomes, children.genomes])[survivors],
            self.results.followed_by(children.results).of_individuals(survivors),
            {name: np.concatenate([rows, children.extras[name]])[survivors] for name, rows in self.extras.items()},
        )


class Population(Measurable):
    """A subclass's constructor makes generation 0, evaluates it and adopts it.

    Only that, `vary` and `adopt` may draw from `rng`, so that looking at a run never changes it.
    """

    cohort: Cohort
    seen: CaseResults  # the results as selection sees them

    def __init__(self, settings: Any, rng: Rng) -> None:
        self.settings, self.rng = settings, rng
        self._case_order = np.arange(0)  # if selection sees a sample of the cases, those come first

    @abstractmethod
    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        """Unless `keep_parents`, the present cohort is of no more use, and may be spoilt."""

    @abstractmethod
    def evaluate(self, genomes: Genomes) -> Cohort: ...

    @abstractmethod
    def describe(self, individual: int) -> str: ...

    def adopt(self, cohort: Cohort) -> None:
        """Become the next generation."""
        if 0 < self.settings.sample < cohort.results.cases:
            if not len(self._case_order):
                self._case_order = np.arange(cohort.results.cases)
            shuffle_front(self._case_order, self.settings.sample, self.rng)
        self.show(cohort)

    def show(self, cohort: Cohort) -> None:
        self.cohort, self.hits, self.seen = cohort, cohort.results, self.visible(cohort.results)

    def visible(self, results: CaseResults) -> CaseResults:
        """What selection sees of any results, in this generation."""
        return results.on_cases(self._case_order[: self.settings.sample]) if len(self._case_order) else results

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
        return shares_of(self.hits, ids)

    def sizes(self) -> Ints | None:
        return None


def parent_pairs(parents: Ints, mates: Ints | int = NOBODY) -> Ints:
    return np.column_stack(np.broadcast_arrays(parents, mates))
