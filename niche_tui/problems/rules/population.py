"""A Michigan-style population of rules: together, not singly, they are the answer."""

import numpy as np

from niche_tui.common.arrays import Bools, Floats, Ints, Words, unpack
from niche_tui.common.compiled import Rng
from niche_tui.common.records import EARNS_NOTHING, Champion, Frame, Rule, Settings
from niche_tui.measures.frames import shortened
from niche_tui.measures.hits import Hits
from niche_tui.measures.niches import members_of
from niche_tui.measures.outcome import Verdict
from niche_tui.problems.population import NOBODY, Cohort, Population
from niche_tui.problems.rules import kernels
from niche_tui.problems.rules.conditions import Conditions
from niche_tui.problems.rules.kernels import CLASS, FIRST, MOST_CONDITIONS, SIZE
from niche_tui.problems.rules.problem import RuleProblem
from niche_tui.problems.rules.sets import Candidates, Prices, RuleSet, greedy_cover
from niche_tui.problems.rules.training import TrainingRows
from niche_tui.tables.rule_lists import accuracy_of, condition_text, rule_lines, rule_text
from niche_tui.treatments.treatment import Mating

MOST_LABELS = 10_000  # that are remembered


class RulePopulation(Population):
    """A rule's hits are the paying examples of its class that it matches."""

    lasting_niches = True
    prices: Prices
    defaults: list[int]  # the classes that a rule set may fall back on

    def __init__(self, problem: RuleProblem, settings: Settings, rng: Rng, balanced: bool = False) -> None:
        super().__init__(settings, rng)
        self._problem, self._table = problem, problem.examples()
        self._paying, self._cases = len(problem.paying), problem.case_count()
        _, unpaid, self._held_out = problem.rows()
        self._training = np.concatenate([problem.paying, unpaid])
        self.rows = TrainingRows(self._table, self._training, balanced)
        self.conditions = Conditions(self._table, self.rows)
        self._labels: dict[tuple[int, ...], str] = {}
        self._case_weights = {count: self._weights_of_first(count) for count in (self._paying, self._cases)}

    def _weights_of_first(self, count: int) -> Floats | None:
        weights = self.rows.class_weights[self.rows.classes[:count]]
        return weights / weights.sum() if self.rows.balanced else None

    def blank(self, count: int) -> Ints:
        return np.zeros((count, FIRST + MOST_CONDITIONS), np.int64)

    def earners(self, rules: Ints, right: Ints, wrong: Ints) -> Bools:
        """Which of the rules earn anything, given the weight of the training rows that each gets right and wrong."""
        return right > 0

    def label(self, rule: Ints) -> str:
        """The class comes first, since a long label loses its end."""
        if (key := (int(rule[CLASS]), *_conditions(rule))) not in self._labels:
            data = self.as_data(rule)
            conditions = " & ".join(condition_text(each, "") for each in data.conditions)
            self._labels[key] = f"{data.outcome}: {conditions or 'always'}"
        return self._labels[key]

    def as_data(self, rule: Ints, reaching: Bools | bool = True) -> Rule:
        return Rule(self.conditions.of_rule(_conditions(rule), reaching), self._table.target.categories[rule[CLASS]])

    @property
    def rules(self) -> Ints:
        return self.cohort.genomes

    def mates_of(self, mating: Mating) -> Ints:
        """For the kernels to fill in."""
        return np.full(len(mating.parents), NOBODY) if mating.mates is None else mating.mates.astype(np.int64)

    def evaluate(self, genomes: Ints) -> Cohort:
        matches = np.empty((len(genomes), len(self.rows.everyone)), np.uint64)
        weighed = np.empty((len(genomes), 2), np.int64)
        kernels.match_all(genomes, self.conditions.index, matches, weighed)
        earning = self.earners(genomes, weighed[:, 0], weighed[:, 1])
        rows = self.rows.by_row(matches & self.rows.of_class[genomes[:, CLASS]])
        rows[~earning] = 0
        # The paying rows come first, and the cases first among them.
        return Cohort(genomes, self._hits_on_first(rows, self._paying), {"matches": matches, "earning": earning})

    def adopt(self, cohort: Cohort) -> None:
        super().adopt(cohort)
        self._matches, self._earning = cohort.extras["matches"], cohort.extras["earning"]
        self._answer: RuleSet | None = None
        if self._cases < self._paying:
            self.results = self._hits_on_first(cohort.results.rows, self._cases)

    def _hits_on_first(self, rows: Words, count: int) -> Hits:
        return Hits(np.ascontiguousarray(rows[:, : -(-count // 64)]), count, self._case_weights[count])

    def answer(self) -> RuleSet:
        """The cheapest greedy cover by the rules that earn. Ties go to the shorter rule, then to the commoner."""
        if self._answer is None:
            rows, sizes, classes = self.rows, self.sizes(), self.rules[:, CLASS]
            order = np.flatnonzero(self._earning)
            order = order[np.argsort(sizes[order], kind="stable")]
            keys = Hits(self._matches, len(rows)).keys + classes.astype(np.uint64)
            _, first, copies = np.unique(keys[order], return_index=True, return_counts=True)
            rivals = order[first[np.lexsort((first, -copies, sizes[order[first]]))]]
            sets = rows.of_class, rows.everyone, rows.weights
            candidates = Candidates(self._matches[rivals], classes[rivals], sizes[rivals], *sets)
            covers = (greedy_cover(candidates, default, self.prices) for default in self.defaults)
            best = min(covers, key=self.rank)
            self._answer = best._replace(members=rivals[best.members])
        return self._answer

    def rank(self, rules: RuleSet) -> tuple[bool, float, int]:
        """The less the better. Of two equals, the one that leaves the commoner class to the default is the clearer."""
        return rules.errors > 0, self.prices.of(rules.errors, rules.size), self.defaults.index(rules.default)

    def judge(self) -> Verdict:
        errors = self.answer().errors
        return Verdict(errors / self.rows.total_weight, errors == 0, errors == 0)

    def sizes(self) -> Ints:
        return self.rules[:, SIZE]

    def champion(self, holder: Champion | None) -> Champion | None:
        """Chosen on the training rows alone. The held-out ones are looked at only after that."""
        answer, table, total = self.answer(), self._table, self.rows.total_weight
        if holder:
            default = table.target.categories.index(holder.rules[-1].outcome) if holder.rules else self.defaults[0]
            if self.rank(RuleSet(np.arange(0), default, round(holder.error * total), holder.size)) <= self.rank(answer):
                return None
        rules, left = [], np.ones(len(self.rows), bool)
        for member in answer.members:
            taken = left & unpack(self._matches[member], 64 * len(self.rows.everyone))[self.rows.slots]
            rules.append(self._counted(self.as_data(self.rules[member], left), taken))
            left &= ~taken
        rules.append(self._counted(Rule([], table.target.categories[answer.default]), left))
        accuracy = accuracy_of(rules, table, self._training, self._held_out, self._problem.repeated)
        return Champion(
            "\n".join(rule_lines(rules, table.target.name)),
            answer.errors / total,
            answer.size,
            None if accuracy.test is None else 1 - accuracy.test,
            rules,
            accuracy,
        )

    def _counted(self, rule: Rule, taken: Bools) -> Rule:
        rule.covers = int(taken.sum())
        rule.right = int(np.sum(self.rows.classes[taken] == self._table.target.categories.index(rule.outcome)))
        return rule

    def describe(self, individual: int) -> str:
        return rule_text(self.as_data(self.rules[individual]), self._table.target.name)

    def annotate(self, frame: Frame) -> None:
        if len(self._labels) > MOST_LABELS:
            self._labels.clear()
        frame.mean_size = round(float(self.sizes().mean()), 2)
        for niche in frame.niches:
            members = members_of(self.results, niche.id)
            shortest = members[self.sizes()[members].argmin()]
            idle = not self.results.rows[shortest].any()
            niche.label = EARNS_NOTHING if idle else shortened(self.label(self.rules[shortest]))


def _conditions(rule: Ints) -> list[int]:
    return sorted(rule[FIRST : FIRST + rule[SIZE]].tolist())
