"""Horn and Goldberg's classifier system: rules over {0, 1, #}, all with the same number of #."""

import numpy as np

from niche_tui.arrays import Ints
from niche_tui.compiled import Rng
from niche_tui.genomes.rules.kernels import CLASS, FIRST, SIZE, vary_ternary
from niche_tui.genomes.rules.population import RulePopulation
from niche_tui.genomes.rules.sets import Prices
from niche_tui.spec.rules import TernaryProblem, TernarySettings


class TernaryPopulation(RulePopulation):
    def __init__(self, problem: TernaryProblem, settings: TernarySettings, rng: Rng) -> None:
        super().__init__(problem)
        self._inputs, self._settings, self._rng = len(problem.inputs), settings, rng
        # There is no noise to allow for, so length only breaks ties.
        self.prices, self.defaults = Prices(np.arange(len(self.rows) + 1.0), 1e-6), [0]
        rules = self.blank(settings.population)
        rules[:, CLASS] = 1
        self._vary(rules)

    def breed(self, parents: Ints) -> None:
        self._vary(self.rules[parents])

    def _vary(self, parents: Ints) -> None:
        settings, children = self._settings, parents.copy()
        vary_ternary(
            parents, children, self._inputs, settings.specified, settings.crossover, settings.mutation, self._rng
        )
        self.adopt(children)

    def label(self, rule: Ints) -> str:
        bits = dict(divmod(condition, 2) for condition in rule[FIRST : FIRST + rule[SIZE]].tolist())
        return "".join(str(bits.get(place, "#")) for place in range(self._inputs))
