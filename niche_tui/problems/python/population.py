"""A population of a user's own individuals."""

from typing import Any

import numpy as np

from niche_tui.common.arrays import Bools, Ints
from niche_tui.common.compiled import Rng, below
from niche_tui.common.errors import InputError
from niche_tui.common.records import Champion, Frame
from niche_tui.common.user_code import pulse, running
from niche_tui.measures.clusters import LONER, Clusters
from niche_tui.measures.fitness import Fitness, Yardstick
from niche_tui.measures.frames import shortened
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.hits import Hits
from niche_tui.measures.niches import Regions
from niche_tui.measures.outcome import Verdict
from niche_tui.measures.results import CaseResults, R
from niche_tui.problems.population import NOBODY, Brood, Cohort, FitnessPopulation, Genomes, Population, parent_pairs
from niche_tui.problems.python.code import TOOLBOX_JUDGE
from niche_tui.problems.python.distance import distances_for
from niche_tui.problems.python.evaluation import Evaluator
from niche_tui.problems.python.individuals import Member, same
from niche_tui.treatments.treatment import Mating

LONGEST_TEXT = 10_000


class PythonPopulation(Population[R]):
    """A genome is a `Member`. Operators only ever get copies, so they may change their arguments."""

    def __init__(self, evaluator: Evaluator, goal: float | None, settings: Any, rng: Rng) -> None:
        super().__init__(settings, rng)
        self._evaluator, self._code, self._goal = evaluator, evaluator.code, goal
        code, generator = self._code, self._new_generator()
        with running(code.name), code.chance.seeded(self._seed):
            first = [code.checked_child("create", code.create(generator)) for _ in range(settings.population)]
            members = _as_array([Member(code.clone(individual)) for individual in first])
        self.prepare(first)
        self.adopt(self.evaluate(members))

    def prepare(self, first: list[Any]) -> None:
        """Learn from generation 0, before it is evaluated."""

    def results_of(self, members: Genomes) -> R:
        raise NotImplementedError

    def _new_generator(self) -> np.random.Generator:
        """One draw from the run's stream seeds all that the user's code draws in a generation."""
        self._seed = below(self.rng, 2**52)
        return np.random.default_rng(self._seed)

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        """As DEAP's `varAnd`: neighbours pair up and may be crossed, and then each child may be mutated."""
        code, settings, generator, count = self._code, self.settings, self._new_generator(), len(mating.parents)
        mates = mating.parents[(np.arange(count) ^ 1) % count] if mating.mates is None else mating.mates
        paired = _paired(mating.parents, mates)
        crossing = generator.random(count) < (settings.crossover if code.crossover else 0)
        crossing[paired] = crossing[np.flatnonzero(paired) - 1]
        mutating = generator.random(count) < (settings.mutation if code.mutate else 0)
        members = self.cohort.genomes
        children, sibling, varied = members[mating.parents], None, np.flatnonzero(crossing | mutating)
        plans = (each[varied].tolist() for each in (children, members[mates], crossing, paired, mutating))
        made = []
        with running(code.name), code.chance.seeded(self._seed + 1):
            pulse(0, count)
            for parent, mate, crossed, second, mutated in zip(*plans, strict=True):
                if not crossed:
                    child = code.clone(parent.individual)
                elif second and sibling is not None:
                    child, sibling = sibling, None
                else:
                    child, sibling = self._crossed(parent.individual, mate.individual, generator)
                if mutated and code.mutate:
                    child = code.checked_child("mutate", code.mutate(child, generator))
                made.append(Member(child, parent if same(child, parent.individual) else None))
        children[varied] = _as_array(made)
        return Brood(children, lambda: parent_pairs(mating.parents, np.where(crossing, mates, NOBODY)))

    def _crossed(self, one: Any, other: Any, generator: np.random.Generator) -> tuple[Any, Any]:
        """A child, and its sibling if the operator makes two."""
        code = self._code
        assert code.crossover
        child, *siblings = code.crossover(code.clone(one), code.clone(other), generator)
        if type(child) in (tuple, list) and len(child) == 2 and type(child[0]) is type(one) is not type(child):
            raise InputError(f"In {code.name}, crossover must return one child, but it returned two.")
        return code.checked_child("crossover", child), siblings[0] if siblings else None

    def evaluate(self, genomes: Genomes) -> Cohort[R]:
        new = [(place, member) for place, member in enumerate(genomes) if member.result is None]
        individuals, seeds = [member.individual for _, member in new], [self._seed + 2 + place for place, _ in new]
        for (_, member), result in zip(new, self._evaluator.results(individuals, seeds), strict=True):
            member.result = result
            if self._code.judge_name == TOOLBOX_JUDGE:  # where DEAP's operators look for it
                member.individual.fitness.values = (result,) if self._code.measure == "fitness" else result.tolist()
        return Cohort(genomes, self.results_of(genomes))

    def describe(self, individual: int) -> str:
        code = self._code
        with running(code.name), code.chance.seeded(0):
            text = str(code.describe(code.clone(self.cohort.genomes[individual].individual)))
        return shortened(text, LONGEST_TEXT)


class CasePopulation(PythonPopulation[CaseResults]):
    def results_of(self, members: Genomes) -> CaseResults:
        rows = np.array([member.result for member in members])
        return Hits.of(rows) if self._code.measure == "hits" else GradedErrors.of(rows)

    def judge(self) -> Verdict:
        solved = len(self.solutions()) > 0
        fitted = solved or not self.seen.misses.all()
        return Verdict(float(self.results.errors[self.results.best]), fitted, solved)

    def solutions(self) -> Ints:
        if self._goal is None:
            return super().solutions()
        return np.flatnonzero((self.results.errors <= self._goal) & self._whole())

    def champion(self, holder: Champion | None) -> Champion | None:
        best = self.results.best
        error = float(self.results.errors[best])
        if (holder and holder.error <= error) or not self._whole()[best]:
            return None
        return Champion(self.describe(best), error)

    def annotate(self, frame: Frame) -> None:
        if isinstance(self.results, GradedErrors):
            frame.invalid = int(np.isinf(self.results.rows).all(axis=1).sum())

    def _whole(self) -> Bools:
        """Which individuals have a finite result on every case."""
        return np.asarray(np.isfinite(self.results.rows).all(axis=1))


class ClusteredPopulation(PythonPopulation[Fitness], FitnessPopulation):
    _clusters: Clusters | None = None

    def prepare(self, first: list[Any]) -> None:
        self._yardstick = Yardstick(distances_for(self._code, first), self._code.minimised)

    def results_of(self, members: Genomes) -> Fitness:
        return Fitness(np.array([member.result for member in members]), members, self._yardstick)

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        self._before = self.results
        return super().vary(mating, keep_parents)

    def follow(self, parents: Any) -> None:
        self._clusters = (self._clusters or Clusters.first(self._before)).followed(self.results, parents()[:, 0])

    def regions(self) -> Regions:
        self._clusters = self._clusters or Clusters.first(self.results)
        return self._clusters.regions()

    def judge(self) -> Verdict:
        best, goal = self.results.best_value, self._goal
        solved = best is not None and goal is not None and (best <= goal if self._code.minimised else best >= goal)
        return Verdict(fitted=solved, solved=solved, best_fitness=best)

    def annotate(self, frame: Frame) -> None:
        frame.niches = [niche for niche in frame.niches if niche.id != LONER]


def _as_array(members: list[Member]) -> Genomes:
    return np.fromiter(members, object, len(members))


def _paired(parents: Ints, mates: Ints) -> Bools:
    """Which children are the second of two that have the same two parents."""
    paired = np.zeros(len(parents), bool)
    paired[1::2] = (parents[1::2] == mates[:-1:2]) & (mates[1::2] == parents[:-1:2])
    return paired
