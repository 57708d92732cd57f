"""Horn and Goldberg's classifier system: rules over {0, 1, #}, all with the same number of #."""

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.compiled import Rng
from niche_tui.problems.population import Brood, parent_pairs
from niche_tui.problems.rules.kernels import CLASS, FIRST, SIZE, vary_ternary
from niche_tui.problems.rules.population import RulePopulation
from niche_tui.problems.rules.problem import TernaryProblem, TernarySettings
from niche_tui.problems.rules.sets import Prices
from niche_tui.treatments.treatment import Mating


class TernaryPopulation(RulePopulation):
    def __init__(self, problem: TernaryProblem, settings: TernarySettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self._inputs = len(problem.inputs)
        # There is no noise to allow for, so length only breaks ties.
        self.prices, self.defaults = Prices(np.arange(len(self.rows) + 1.0), 1e-6), [0]
        empty = self.blank(settings.population)
        empty[:, CLASS] = 1
        self.adopt(self.evaluate(self._vary(empty, Mating(np.arange(len(empty)))).genomes))

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        return self._vary(self.rules, mating)

    def _vary(self, stock: Ints, mating: Mating) -> Brood:
        settings, mates, children = self.settings, self.mates_of(mating), stock[mating.parents]
        rates = settings.specified, settings.crossover, settings.mutation
        vary_ternary(stock, mating.parents, mates, children, self._inputs, *rates, self.rng)
        return Brood(children, lambda: parent_pairs(mating.parents, mates))

    def label(self, rule: Ints) -> str:
        bits = dict(divmod(condition, 2) for condition in rule[FIRST : FIRST + rule[SIZE]].tolist())
        return "".join(str(bits.get(place, "#")) for place in range(self._inputs))
