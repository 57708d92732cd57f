"""Rules of any length and class on a user's table, seeded from the examples that nobody covers."""

import numpy as np

from niche_tui.arrays import Bools, Ints, unpack
from niche_tui.compiled import Rng
from niche_tui.genomes.rules import kernels
from niche_tui.genomes.rules.kernels import CLASS, SIZE
from niche_tui.genomes.rules.population import RulePopulation
from niche_tui.genomes.rules.sets import Prices
from niche_tui.selection.parents import choose_parents
from niche_tui.spec.rules import TableProblem, TableSettings

PRECISIONS = (1.0, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6)
TRIAL = TableSettings(treatment="shared", population=200, generations=8, reseeding=0.2)
DEFAULTS_TRIED = 3  # the largest classes
AMPLE_COVER = 0.01  # of its class: a rule that covers more has not merely memorised some rows
LOOKS = 24  # how many conditions a growing rule compares for each one that it takes


class TablePopulation(RulePopulation):
    def __init__(self, problem: TableProblem, settings: TableSettings, rng: Rng) -> None:
        super().__init__(problem, settings.balanced)
        self._settings, self._rng = settings, rng
        rows = self.rows
        self._class_totals = totals = rows.class_sizes * rows.class_weights
        unit = rows.total_weight / rows.effective_count
        self.prices = Prices.in_bits(rows.effective_count, int(np.count_nonzero(totals)), len(self.conditions), unit)
        # What it tells, for each unit of weight, that a row which a rule matches is of its class.
        self._evidence = np.log2(rows.total_weight / np.maximum(totals, 1)) / unit
        largest = np.argsort(-rows.class_sizes, kind="stable")[:DEFAULTS_TRIED]
        self.defaults = [kind for kind in largest.tolist() if totals[kind]]
        self.precision = settings.precision or min(PRECISIONS, key=self._trial)
        self._start(settings.population, looks=1)  # by chance alone, so that the run shows what evolution finds

    def _trial(self, precision: float) -> tuple[bool, float, int]:
        """How good a rule set comes of a short, hurried run. Clean tables do best with exact rules, noisy with lax."""
        self.precision = precision
        self._start(TRIAL.population, LOOKS)
        for generation in range(TRIAL.generations):
            self._breed(choose_parents(self.seen, TRIAL.population, TRIAL, generation, self._rng), TRIAL)
        return self.rank(self.answer())

    def _start(self, count: int, looks: int) -> None:
        rules, everyone = self.blank(count), np.arange(count)
        self._seed(rules, everyone, np.arange(len(self.rows)), looks)
        self._generalise(rules, everyone)

    def breed(self, parents: Ints) -> None:
        self._breed(parents, self._settings)

    def _breed(self, parents: Ints, settings: TableSettings) -> None:
        stock = self.rules[parents]
        children = stock.copy()
        kernels.vary(stock, children, self.conditions.index, settings.crossover, settings.mutation, self._rng)
        uncovered = np.flatnonzero(~unpack(np.bitwise_or.reduce(self.seen.rows[parents]), self.seen.cases))
        if len(uncovered):
            drawn = np.empty(len(children), bool)
            kernels.draw(self._rng, settings.reseeding, drawn)
            self._seed(children, np.flatnonzero(drawn), uncovered, LOOKS)
        self._generalise(children, np.flatnonzero((children != stock).any(axis=1)))

    def _seed(self, rules: Ints, chosen: Ints, rows: Ints, looks: int) -> None:
        examples, scratch = (self.rows.slots[rows], self.rows.classes[rows]), np.empty_like(self.rows.everyone)
        kernels.seed(rules, chosen, *examples, self.precision, looks, self.conditions.index, self._rng, scratch)

    def _generalise(self, rules: Ints, new: Ints) -> None:
        kernels.generalise(rules, new, self.conditions.index, np.empty_like(self.rows.everyone))
        self.adopt(rules)

    def earners(self, right: Ints, wrong: Ints) -> Bools:
        """A rule of little cover earns only if its rows are evidence enough for each condition after the first."""
        classes = self.rules[:, CLASS]
        ample = right > AMPLE_COVER * self._class_totals[classes]
        telling = right * self._evidence[classes] > (self.rules[:, SIZE] - 1) * self.prices.condition
        return np.asarray((right > 0) & (ample | telling) & (right >= self.precision * (right + wrong)))
