"""Rules of any length and class on a user's table, seeded from the examples that nobody covers."""

import numpy as np

from niche_tui.arrays import Bools, Ints, unpack
from niche_tui.compiled import Rng
from niche_tui.genomes.rules import kernels
from niche_tui.genomes.rules.kernels import CLASS
from niche_tui.genomes.rules.population import RulePopulation
from niche_tui.genomes.rules.sets import Prices
from niche_tui.selection.parents import choose_parents
from niche_tui.spec.rules import TableProblem, TableSettings

PRECISIONS = (1.0, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6)
TRIAL = TableSettings(treatment="shared", population=200, generations=8, reseeding=0.2)
DEFAULTS_TRIED = 3  # the largest classes
LEAST_COVER = 0.01  # of its class: a rule that covers no more has only memorised some rows, and earns nothing
LOOKS = 24  # how many conditions a growing rule compares for each one that it takes


class TablePopulation(RulePopulation):
    def __init__(self, problem: TableProblem, settings: TableSettings, rng: Rng) -> None:
        super().__init__(problem)
        self._settings, self._rng = settings, rng
        known = self.conditions
        sizes = np.bincount(known.classes)
        self._least_cover = sizes * LEAST_COVER
        self.prices = Prices.in_bits(len(known.classes), int(np.count_nonzero(sizes)), len(known.all))
        self.defaults = [kind for kind in np.argsort(-sizes, kind="stable")[:DEFAULTS_TRIED].tolist() if sizes[kind]]
        self.precision = settings.precision or min(PRECISIONS, key=self._trial)
        self._start(settings.population, looks=1)  # by chance alone, so that the run shows what evolution finds

    def _trial(self, precision: float) -> tuple[bool, float]:
        """How good a rule set comes of a short, hurried run. Clean tables do best with exact rules, noisy with lax."""
        self.precision = precision
        self._start(TRIAL.population, LOOKS)
        for generation in range(TRIAL.generations):
            self._breed(choose_parents(self.seen, TRIAL.population, TRIAL, generation, self._rng), TRIAL)
        return self.rank(self.answer().errors, self.answer().size)

    def _start(self, count: int, looks: int) -> None:
        rules, everyone = self.blank(count), np.arange(count)
        self._seed(rules, everyone, np.arange(len(self.conditions.classes)), looks)
        self._trim(rules, everyone)

    def breed(self, parents: Ints) -> None:
        self._breed(parents, self._settings)

    def _breed(self, parents: Ints, settings: TableSettings) -> None:
        stock = self.rules[parents]
        children = stock.copy()
        kernels.vary(stock, children, self.conditions.starts, settings.crossover, settings.mutation, self._rng)
        uncovered = np.flatnonzero(~unpack(np.bitwise_or.reduce(self.seen.rows[parents]), self.seen.cases))
        if len(uncovered):
            drawn = np.empty(len(children), bool)
            kernels.draw(self._rng, settings.reseeding, drawn)
            self._seed(children, np.flatnonzero(drawn), uncovered, LOOKS)
        self._trim(children, np.flatnonzero((children != stock).any(axis=1)))

    def _seed(self, rules: Ints, chosen: Ints, rows: Ints, looks: int) -> None:
        known = self.conditions
        sets = known.truth, known.of_class, known.everyone
        scratch = np.empty_like(known.everyone)
        kernels.seed(rules, chosen, rows, known.classes, self.precision, looks, *sets, known.starts, self._rng, scratch)

    def _trim(self, rules: Ints, new: Ints) -> None:
        known = self.conditions
        kernels.trim(rules, new, known.truth, known.of_class, known.everyone, np.empty_like(known.everyone))
        self.adopt(rules)

    def earners(self, right: Ints, wrong: Ints) -> Bools:
        return (right > self._least_cover[self.rules[:, CLASS]]) & (right >= self.precision * (right + wrong))
