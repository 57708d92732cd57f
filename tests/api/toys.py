"""A kind of problem and a treatment that the source knows nothing of."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from niche_tui.common.compiled import below
from niche_tui.common.records import Champion
from niche_tui.measures.hits import Hits
from niche_tui.measures.outcome import Verdict
from niche_tui.problems.population import Brood, Cohort, Population, parent_pairs
from niche_tui.problems.problem import Case, Problem
from niche_tui.treatments.treatment import Mating, Treatment


class Lamps(Problem, kw_only=True):
    """Switch on every lamp."""

    INDIVIDUALS = "panels"

    lamps: int

    def case_count(self):
        return self.lamps

    def case(self, index):
        return Case(f"lamp {index}", "on")

    def populate(self, settings, rng):
        return Panels(self, settings, rng)


class Panels(Population):
    def __init__(self, problem, settings, rng):
        super().__init__(settings, rng)
        self.adopt(self.evaluate(np.zeros((settings.population, problem.lamps), bool)))

    def vary(self, mating, keep_parents):
        children = self.cohort.genomes[mating.parents]
        for child in children:
            child[below(self.rng, len(child))] ^= True
        return Brood(children, lambda: parent_pairs(mating.parents))

    def evaluate(self, genomes):
        return Cohort(genomes, Hits.of(genomes))

    def judge(self):
        error = float(self.results.errors.min())
        return Verdict(error, error == 0, error == 0)

    def describe(self, individual):
        return "".join("*" if on else "." for on in self.cohort.genomes[individual])

    def champion(self, holder):
        error = self.judge().best_error
        return (
            None if holder and holder.error <= error else Champion(self.describe(self.results.errors.argmin()), error)
        )


class Climbing(Treatment, frozen=True, kw_only=True):
    SUMMARY = "Each has one child, which replaces it unless it is worse by more than the slack."
    KEEPS_PARENTS = True

    slack: Annotated[float, Meta(ge=0, le=1)] = 0.0

    def select(self, contest, count, rng):
        return Mating(np.arange(count))

    def survive(self, contest, children, mating, rng):
        return mating.parents + len(children) * (children.errors <= contest.results.errors + self.slack)
