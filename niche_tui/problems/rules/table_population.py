"""Rules of any length and class on a user's table, seeded from the examples that nobody covers."""

import numpy as np

from niche_tui.common.arrays import Bools, Ints, unpack
from niche_tui.common.compiled import Rng
from niche_tui.problems.population import NOBODY, Brood, parent_pairs
from niche_tui.problems.rules import kernels
from niche_tui.problems.rules.kernels import CLASS, SIZE
from niche_tui.problems.rules.population import RulePopulation
from niche_tui.problems.rules.problem import TableProblem, TableSettings
from niche_tui.problems.rules.sets import Prices
from niche_tui.treatments.shared import Shared
from niche_tui.treatments.treatment import Contest, Mating

PRECISIONS = (1.0, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6)
TRIAL = TableSettings(population=200, generations=8, reseeding=0.2)
DEFAULTS_TRIED = 3  # the largest classes
AMPLE_COVER = 0.01  # of its class: a rule that covers more has not merely memorised some rows
LOOKS = 24  # how many conditions a growing rule compares for each one that it takes


class TablePopulation(RulePopulation):
    def __init__(self, problem: TableProblem, settings: TableSettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng, settings.balanced)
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
            mating = Shared().select(Contest(self.seen, TRIAL, generation), TRIAL.population, self.rng)
            self.adopt(self.evaluate(self._vary(mating, TRIAL).genomes))
        return self.rank(self.answer())

    def _start(self, count: int, looks: int) -> None:
        rules, everyone = self.blank(count), np.arange(count)
        self._seed(rules, everyone, np.arange(len(self.rows)), looks)
        self._generalise(rules, everyone)
        self.adopt(self.evaluate(rules))

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        return self._vary(mating, self.settings)

    def _vary(self, mating: Mating, settings: TableSettings) -> Brood:
        parents, mates, children = mating.parents, self.mates_of(mating), self.rules[mating.parents]
        rates = settings.crossover, settings.mutation
        kernels.vary(self.rules, parents, mates, children, self.conditions.index, *rates, self.rng)
        results, reseeded = self.cohort.results, np.zeros(len(children), bool)
        uncovered = np.flatnonzero(~unpack(np.bitwise_or.reduce(results.rows[parents]), results.cases))
        if len(uncovered):
            kernels.draw(self.rng, settings.reseeding, reseeded)
            self._seed(children, np.flatnonzero(reseeded), uncovered, LOOKS)
        self._generalise(children, np.flatnonzero((children != self.rules[parents]).any(axis=1)))
        return Brood(children, lambda: np.where(reseeded[:, None], NOBODY, parent_pairs(parents, mates)))

    def _seed(self, rules: Ints, chosen: Ints, rows: Ints, looks: int) -> None:
        examples, scratch = (self.rows.slots[rows], self.rows.classes[rows]), np.empty_like(self.rows.everyone)
        kernels.seed(rules, chosen, *examples, self.precision, looks, self.conditions.index, self.rng, scratch)

    def _generalise(self, rules: Ints, new: Ints) -> None:
        kernels.generalise(rules, new, self.conditions.index, np.empty_like(self.rows.everyone))

    def earners(self, rules: Ints, right: Ints, wrong: Ints) -> Bools:
        """A rule of little cover earns only if its rows are evidence enough for each condition after the first."""
        classes = rules[:, CLASS]
        ample = right > AMPLE_COVER * self._class_totals[classes]
        telling = right * self._evidence[classes] > (rules[:, SIZE] - 1) * self.prices.condition
        return np.asarray((right > 0) & (ample | telling) & (right >= self.precision * (right + wrong)))
