"""Species: an offspring is a copy of its parent."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.records import Frame, TwoNiches
from niche_tui.measures.equilibrium import WORK, Equilibrium, equilibrium
from niche_tui.measures.hits import Hits
from niche_tui.measures.niches import Niches
from niche_tui.measures.outcome import Verdict
from niche_tui.measures.two_niches import EXACT_LIMIT, TwoNicheModel
from niche_tui.problems.population import Brood, Cohort, Population, parent_pairs
from niche_tui.problems.species.problem import SpeciesProblem, SpeciesSettings
from niche_tui.treatments.treatment import Contest, Mating, treatment_of

ECOLOGY_WORK = 20 * WORK  # its equilibrium is found once, and serves every frame


class SpeciesPopulation(Population):
    """A genome is the number of a species."""

    lasting_niches = True

    def __init__(self, problem: SpeciesProblem, settings: SpeciesSettings, rng: Rng) -> None:
        super().__init__(settings, rng)
        self._problem = problem
        self._names = problem.species()
        self._numbers = self._previous_numbers = problem.first_numbers(settings.population)
        self._members: Ints = np.repeat(np.arange(len(self._names)), self._numbers)
        self._generation = 0
        self._weigh_resources()
        super().adopt(self.evaluate(self._members))

    def retune(self, settings: SpeciesSettings) -> None:
        super().retune(settings)
        self._weigh_resources()
        self.show(self.evaluate(self._members))

    def _weigh_resources(self) -> None:
        self._ecology = Hits.of(self._problem.uses(), self._problem.weights(self.settings))
        self._equilibrium: Equilibrium | None = None
        self._path: tuple[int, Floats] = (self._generation, self._numbers / len(self._members))

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        return Brood(self._members[mating.parents], lambda: parent_pairs(mating.parents))

    def evaluate(self, genomes: Ints) -> Cohort:
        return Cohort(genomes, self._ecology.of_individuals(genomes))

    def adopt(self, cohort: Cohort) -> None:
        super().adopt(cohort)
        self._members = cohort.genomes
        self._previous_numbers, self._numbers = self._numbers, np.bincount(self._members, minlength=len(self._names))
        self._generation += 1

    def judge(self) -> Verdict:
        """The population is judged as a team, by the weight that nobody covers."""
        extinct, surviving = [], int(np.count_nonzero(self._numbers))
        if surviving < np.count_nonzero(self._previous_numbers):
            extinct = [
                self._names[lost] for lost in np.flatnonzero((self._numbers == 0) & (self._previous_numbers > 0))
            ]
        return Verdict(float(self.results.weights @ (self.results.cover == 0)), extinct=extinct, surviving=surviving)

    def describe(self, individual: int) -> str:
        return self._names[int(self._members[individual])]

    def niches(self) -> Niches:
        """Every species, living or not, so that a loss shows against the whole ecology's equilibrium."""
        self._equilibrium = self._equilibrium or equilibrium(self._ecology, work=ECOLOGY_WORK)
        return Niches(self._ecology, self._members, self._equilibrium, self._names.__getitem__)

    def shares_of(self, ids: list[str]) -> list[float]:
        return [self._numbers[self._names.index(name)].item() / len(self._members) for name in ids]

    def annotate(self, frame: Frame) -> None:
        if (expected := self._expected_shares()) is None:
            return
        for niche in frame.niches:
            niche.expected = round(float(expected[self._names.index(niche.id)]), 8)
        needed = all(niche.share or not niche.equilibrium for niche in frame.niches)
        frame.predicted = self.settings.treatment == "shared" and needed
        by_roulette = self.settings.selection == "proportionate"  # whose noise the model describes
        if frame.predicted and by_roulette and frame.niche_count == 2 and (model := self._two_niche_model()):
            size = frame.population
            frame.two_niches = TwoNiches(model.spread(size), model.log10_extinction_time(size), size <= EXACT_LIMIT)

    def _expected_shares(self) -> Floats | None:
        """Where an infinite population would be by now, from the shares at the last change."""
        treatment = treatment_of(self.settings)
        if self.settings.in_tournaments or treatment.KEEPS_PARENTS or self.seen is not self.results:
            return None
        since, shares = self._path
        while True:
            mixture = self._ecology.of_individuals(slice(None), shares * len(self._members))
            if (scores := treatment.score(Contest(mixture, self.settings, since))) is None:
                return None
            if since == self._generation:
                self._path = since, shares
                return shares
            since, shares = since + 1, shares * scores / (shares * scores).sum()

    def _two_niche_model(self) -> TwoNicheModel | None:
        if len(self._names) != 2:
            return None
        a, b = self._ecology.matrix()
        weights = self._ecology.weights
        return TwoNicheModel(float(weights @ a / (weights @ b)), float(weights @ (a & b) / (weights @ a)))
