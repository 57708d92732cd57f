"""A Michigan-style population of rules: together, not singly, they are the answer."""

import numpy as np

from niche_tui.analysis.frames import shortened
from niche_tui.analysis.niches import members_of
from niche_tui.arrays import Bools, Ints
from niche_tui.genomes.population import Population, Verdict
from niche_tui.genomes.rules import kernels
from niche_tui.genomes.rules.conditions import Conditions
from niche_tui.genomes.rules.kernels import CLASS, FIRST, MOST_CONDITIONS, SIZE
from niche_tui.genomes.rules.sets import Prices, RuleSet, greedy_cover
from niche_tui.hits import Hits
from niche_tui.records import Champion, Frame
from niche_tui.spec.rules import RuleProblem
from niche_tui.text import counted, percent


class RulePopulation(Population):
    """A rule's hits are the paying examples of its class that it matches. A subclass makes rules and `adopt`s them."""

    prices: Prices
    defaults: list[int]  # the classes that a rule set may fall back on

    def __init__(self, problem: RuleProblem) -> None:
        self._table, self._paying, self._cases = problem.examples(), len(problem.paying), problem.case_count()
        _, unpaid, self._held_out = problem.rows()
        self.conditions = Conditions(self._table, np.concatenate([problem.paying, unpaid]))

    def blank(self, count: int) -> Ints:
        return np.zeros((count, FIRST + MOST_CONDITIONS), np.int64)

    def earners(self, right: Ints, wrong: Ints) -> Bools:
        """Which of the rules earn anything, given how many training rows each gets right and wrong."""
        return right > 0

    def label(self, rule: Ints) -> str:
        """The class comes first, since a long label loses its end."""
        conditions = " & ".join(self.conditions.text(number, "") for number in _conditions(rule))
        return f"{self._table.target.categories[rule[CLASS]]}: {conditions or 'always'}"

    def adopt(self, rules: Ints) -> None:
        known = self.conditions
        self.rules = rules
        self._answer: RuleSet | None = None
        self._matches = np.empty((len(rules), len(known.everyone)), np.uint64)
        counts = np.empty((len(rules), 2), np.int64)
        kernels.match_all(rules, known.truth, known.of_class, known.everyone, self._matches, counts)
        self._earning = self.earners(counts[:, 0], counts[:, 1])
        rows = self._matches & known.of_class[rules[:, CLASS]]
        rows[~self._earning] = 0
        # The paying rows come first, and the cases first among them.
        self.seen = Hits(np.ascontiguousarray(rows[:, : -(-self._paying // 64)]), self._paying)
        whole = self._cases == self._paying
        self.hits = self.seen if whole else Hits(np.ascontiguousarray(rows[:, : self._cases // 64]), self._cases)

    def answer(self) -> RuleSet:
        """The cheapest greedy cover by the rules that earn. Ties go to the shorter rule, then to the commoner."""
        if self._answer is None:
            known, sizes, classes = self.conditions, self.sizes(), self.rules[:, CLASS]
            order = np.flatnonzero(self._earning)
            order = order[np.argsort(sizes[order], kind="stable")]
            keys = Hits(self._matches, len(known.classes)).keys + classes.astype(np.uint64)
            _, first, copies = np.unique(keys[order], return_index=True, return_counts=True)
            rivals = order[first[np.lexsort((first, -copies, sizes[order[first]]))]]
            offer = self._matches[rivals], classes[rivals], sizes[rivals], known.of_class, known.everyone
            covers = (greedy_cover(*offer, default, self.prices) for default in self.defaults)
            best = min(covers, key=lambda cover: self.rank(cover.errors, cover.size))
            self._answer = best._replace(members=rivals[best.members])
        return self._answer

    def rank(self, errors: int, size: int) -> tuple[bool, float]:
        """The less the better."""
        return errors > 0, self.prices.of(errors, size)

    def judge(self) -> Verdict:
        errors = self.answer().errors
        return Verdict(errors / len(self.conditions.classes), errors == 0, errors == 0)

    def sizes(self) -> Ints:
        return self.rules[:, SIZE]

    def champion(self, holder: Champion | None) -> Champion | None:
        """Chosen on the training rows alone. The held-out ones are looked at only after that."""
        answer, known = self.answer(), self.conditions
        rows = len(known.classes)
        if holder and self.rank(round(holder.error * rows), holder.size) <= self.rank(answer.errors, answer.size):
            return None
        lines, left = [], known.everyone
        for member in answer.members:
            counts = kernels.tally(self._matches[member], left, known.of_class[self.rules[member, CLASS]])
            lines.append(self.describe(member) + _record(*counts))
            left = left & ~self._matches[member]
        counts = kernels.tally(left, left, known.of_class[answer.default])
        lines.append(f"{'ELSE' if lines else 'ALWAYS'} {self._verdict(answer.default)}{_record(*counts)}")
        return Champion("\n".join(lines), answer.errors / rows, answer.size, self._held_out_error(answer))

    def _held_out_error(self, answer: RuleSet) -> float | None:
        if not len(self._held_out):
            return None
        values, predicted = self._table.values[:, self._held_out], np.full(len(self._held_out), answer.default)
        for rule in self.rules[answer.members[::-1]]:
            holding = [self.conditions.all[number].holds(values) for number in _conditions(rule)]
            predicted[np.all(holding, axis=0)] = rule[CLASS]
        return float(np.mean(predicted != self._table.classes[self._held_out]))

    def describe(self, individual: int) -> str:
        rule = self.rules[individual]
        conditions = " AND ".join(map(self.conditions.text, _conditions(rule)))
        return f"IF {conditions or 'anything'} THEN {self._verdict(rule[CLASS])}"

    def _verdict(self, kind: int) -> str:
        return f"{self._table.target.name} = {self._table.target.categories[kind]}"

    def annotate(self, frame: Frame) -> None:
        frame.mean_size = round(float(self.sizes().mean()), 2)
        for niche in frame.niches:
            members = members_of(self.hits, niche.id)
            shortest = members[self.sizes()[members].argmin()]
            idle = not self.hits.rows[shortest].any()
            niche.label = "earns nothing" if idle else shortened(self.label(self.rules[shortest]))


def _conditions(rule: Ints) -> list[int]:
    return sorted(rule[FIRST : FIRST + rule[SIZE]].tolist())


def _record(right: int, wrong: int) -> str:
    precision = f", precision {percent(right / (right + wrong))}" if right + wrong else ""
    return f"  (covers {counted(right + wrong, 'row')}{precision})"
