"""Tracing a run's ancestry, by running it again and noting each child's parents."""

from collections.abc import Generator, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from niche_tui.common.arrays import Floats, Ints, Records, Words
from niche_tui.common.errors import InputError
from niche_tui.common.records import MAX_GROUPS
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.rebuilding import rebuild
from niche_tui.measures.fitness import Fitness
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.guilds import guild_codes, guild_name, mastery, skill_digits, skills_of
from niche_tui.measures.lineage import NONE, OTHERS, Census, Clades, Pedigree
from niche_tui.measures.results import Results
from niche_tui.problems.population import Population
from niche_tui.sessions.descent import Ancestor, Ancestry, Change, Clade, Mate, Origin, Source, objection
from niche_tui.sessions.timeline import Timeline

MOST_COUNTS = 1000  # generations in which the clades' shares are kept
ORIGINS: tuple[Origin, ...] = get_args(Origin)
TRAITS = np.dtype([("score", float), ("niche", np.int64), ("mastered", np.int64)])
"""An error or a fitness, the number of a niche, and a bit for each group of cases."""
RECORD = np.dtype(
    [
        *[("born", np.int64), ("origin", np.int8), ("own", TRAITS), ("mate", TRAITS)],
        *[("by_standard", np.int64), ("skills", np.uint8, MAX_GROUPS)],
    ]
)


class Generation(NamedTuple):
    results: Results
    traits: Records
    keys: Words  # equal for a child and its parent just when their results are
    skills: Floats  # (individuals, groups)

    def records(self, individuals: Ints) -> Records:
        records = np.zeros(len(individuals), RECORD)
        records["own"] = self.traits[individuals]
        records["skills"][:, : self.skills.shape[1]] = skill_digits(self.skills[individuals])
        return records


def checked_generation(timeline: Timeline, at: int | None) -> int:
    """The last by default. Raises InputError if there is no ancestry to trace from there."""
    if reason := objection(timeline.header.outline):
        raise InputError(f"There is no ancestry to show for {timeline.name}: {reason}.")
    if (last := len(timeline) - 1) < 0:
        raise InputError(f"{timeline.name} holds no results yet.")
    if at is not None and not 0 <= at <= last:
        raise InputError(f"{timeline.name} has no generation {at:,}. Choose one from 0 to {last:,}.")
    return last if at is None else at


def trace(timeline: Timeline, at: int | None) -> Generator[int, None, Ancestry]:
    """That of the best individual in generation `at`. Yields each generation that it has rebuilt."""
    at = checked_generation(timeline, at)
    history = rebuild(timeline, at, Checkpoints(0))
    evolution = next(history)
    tracer = Tracer(timeline, evolution, at)
    for evolution in history:
        tracer.add(evolution)
        yield evolution.generation
    return tracer.ancestry(evolution.population)


class Tracer:
    """Is shown each generation from 0 to `at`."""

    def __init__(self, timeline: Timeline, evolution: Evolution, at: int) -> None:
        self._timeline, self._outline = timeline, timeline.header.outline
        self._groups, self._chance = dict(evolution.problem.lanes()), timeline[0].cover
        self._regions: dict[str, int] = {}  # their numbers, in the order that they were met
        self._medians: list[float | None] = []
        self._at, self._stride = at, at // MOST_COUNTS + 1
        self._last = self._measured(evolution.population)
        founders = self._last.records(np.arange(len(self._last.traits)))
        founders["origin"] = ORIGINS.index("founder")
        self.pedigree, self.clades = Pedigree(founders), Clades(self._last.traits["niche"])

    def add(self, evolution: Evolution) -> None:
        generation, (parents, mates) = evolution.generation, evolution.parents().T
        before, now = self._last, self._measured(evolution.population)
        reseeded, same = parents == NONE, now.keys == before.keys[parents]
        changed = reseeded | ~same | (now.traits != before.traits[parents])
        origins = np.where(mates == NONE, ORIGINS.index("mutation"), ORIGINS.index("crossover"))
        origins[same], origins[reseeded] = ORIGINS.index("unchanged"), ORIGINS.index("reseeded")
        children = np.flatnonzero(changed)
        records = now.records(children)
        records["born"], records["origin"] = generation, origins[children]
        records["mate"] = before.traits[mates[children]]
        records["by_standard"] = self._by_standard(before, now, parents[children], children)
        self.pedigree.add(parents, changed, records)
        recorded = generation % self._stride == 0 or generation == self._at
        self.clades.add(generation, parents, now.traits["niche"], recorded=recorded)
        self._last = now

    def _measured(self, population: Population[Any]) -> Generation:
        results = population.results
        traits = np.zeros(len(results), TRAITS)
        if isinstance(results, Fitness):
            regions = population.regions()
            numbers = [self._regions.setdefault(name, len(self._regions)) for name in regions.ids]
            traits["score"], traits["niche"] = results.values, np.array([*numbers, NONE])[regions.niche_of]
            self._medians.append(results.median_value)
            return Generation(results, traits, results.values.view(np.uint64), np.zeros((len(results), 0)))
        skills = skills_of(results, self._groups, self._chance)
        traits["score"], traits["mastered"] = results.errors, mastery(skills)
        if population.lasting_niches:
            traits["niche"] = results.keys >> np.uint64(32)  # the part that names a niche in frames
        else:
            traits["niche"] = guild_codes(skills, population.solutions())
        self._medians.append(float(np.median(results.errors)))
        return Generation(results, traits, results.keys, skills)

    def _by_standard(self, before: Generation, now: Generation, parents: Ints, children: Ints) -> Ints:
        """(children,) a bit for each group that was gained though its error did not fall, or lost though it did not
        rise. That can be, since graded errors earn rewards relative to their generation."""
        bits = np.zeros(len(children), np.int64)
        if isinstance(before.results, GradedErrors) and isinstance(now.results, GradedErrors):
            has, had = now.traits["mastered"][children], before.traits["mastered"][parents]
            for group, cases in enumerate(self._groups.values()):
                moved = np.flatnonzero((has ^ had) >> group & 1)
                own = now.results.rows[children[moved, None], cases].sum(axis=1, dtype=float)
                inherited = before.results.rows[parents[moved, None], cases].sum(axis=1, dtype=float)
                bits[moved[np.where(has[moved] >> group & 1, own >= inherited, own <= inherited)]] |= 1 << group
        return bits

    def ancestry(self, population: Population[Any]) -> Ancestry:
        best = _best(population)
        records, census = self.pedigree.line(best), self.clades.census(best)
        starts = [*records["born"].tolist(), self._at + 1]
        ancestors = [self._nobody(generation) for generation in range(starts[0])]
        for place, (start, end) in enumerate(pairwise(starts)):
            ancestors += self._bearers(records[place], start, end)
            if place:
                self._explain(ancestors[start], records[place], int(records[place - 1]["own"]["mastered"]))
        entered = np.searchsorted(census.births[census.line], np.arange(self._at + 1), side="right") - 1
        for ancestor in ancestors[starts[0] :]:
            ancestor.clade = census.line[entered[ancestor.generation]]
        counted = np.unique(census.counts[:, 0])
        return Ancestry(
            at=self._at,
            best=population.describe(best),
            reseeded_at=starts[0] if starts[0] else None,
            ancestors=ancestors,
            counted=counted.tolist(),
            clades=self._clades(census, counted),
        )

    def _nobody(self, generation: int) -> Ancestor:
        median_error, median_fitness = self._as_error_or_fitness(self._medians[generation])
        return Ancestor(generation=generation, median_error=median_error, median_fitness=median_fitness)

    def _bearers(self, record: Records, start: int, end: int) -> list[Ancestor]:
        """The ancestors that share a record, from generation `start` until before `end`."""
        score, niche, mastered = record["own"].item()
        name, groups = self._name(niche, range(start, end)), self._named(mastered)
        bearers = [self._nobody(generation) for generation in range(start, end)]
        for ancestor in bearers:
            ancestor.error, ancestor.fitness = self._as_error_or_fitness(score)
            ancestor.worse_than_median = self._is_worse(score, self._medians[ancestor.generation])
            ancestor.origin, ancestor.niche, ancestor.mastered = "unchanged", name, groups
            ancestor.skills = record["skills"][: len(self._groups)].tobytes().decode()
        bearers[0].origin = ORIGINS[record["origin"]]
        return bearers

    def _explain(self, ancestor: Ancestor, record: Records, had: int) -> None:
        """Say how it differs from its first parent, which had mastered the groups in `had`."""
        has, from_mate, by_standard = int(record["own"]["mastered"]), 0, self._named(record["by_standard"])
        if ancestor.origin == "crossover":
            score, niche, from_mate = record["mate"].item()
            ancestor.mate = Mate(*self._as_error_or_fitness(score), self._name(niche, [ancestor.generation - 1]))

        def change(group: str) -> Change:
            if group in by_standard or ancestor.origin == "unchanged":
                return Change(group, "standard")
            return Change(group, "mate" if group in self._named(from_mate & has) else cast(Source, ancestor.origin))

        ancestor.gained = [change(group) for group in self._named(has & ~had)]
        ancestor.lost = [change(group) for group in self._named(had & ~has)]

    def _clades(self, census: Census, counted: Ints) -> list[Clade]:
        clades, size = [], len(self._last.traits)
        bounds = np.searchsorted(census.counts[:, 1], np.arange(len(census.parents) + 1))
        for clade, (start, end) in enumerate(pairwise(bounds)):
            generations, _, counts = census.counts[start:end].T
            places = np.searchsorted(counted, generations)
            first = int(places[0]) if len(places) else 0
            shares: Floats = np.bincount(places - first, counts) / size
            name, parent = "rest", None
            if clade != OTHERS:
                name = self._name(int(census.niches[clade]), generations[np.argsort(-counts)].tolist())
                parent = int(census.parents[clade])
            clades.append(Clade(name, parent, int(census.births[clade]), first, shares.round(6).tolist()))
        return clades

    def _name(self, niche: int, generations: Iterable[int]) -> str:
        """Where a niche is a row of results, its label is sought in the frames of these generations."""
        if not self._outline.offers.cases:
            return "no niche" if niche == NONE else self._region_names[niche]
        if not self._outline.offers.lasting_niches:
            return guild_name(niche, *self._groups)
        listed = (each for generation in generations for each in self._timeline[generation].niches)
        labels = (each.label or each.id for each in listed if each.id == f"{niche:08x}")
        return next(labels, f"one of the rarer {self._outline.individuals}")

    @cached_property
    def _region_names(self) -> list[str]:
        return list(self._regions)

    def _named(self, bits: int) -> list[str]:
        return [name for group, name in enumerate(self._groups) if bits >> group & 1]

    def _as_error_or_fitness(self, score: float | None) -> tuple[float | None, float | None]:
        if score is None or np.isnan(score):
            return None, None
        return (score, None) if self._outline.offers.cases else (None, score)

    def _is_worse(self, score: float, median: float | None) -> bool:
        if median is None:
            return False
        if np.isnan(score):
            return True
        return score > median if self._outline.offers.cases or self._outline.minimised else score < median


def _best(population: Population[Any]) -> int:
    """Among equals, a solution comes before the others, and then the smallest."""
    results = population.results
    rivals = np.flatnonzero(results.errors == results.errors[results.best])
    if not isinstance(results, Fitness) and len(solving := np.intersect1d(rivals, population.solutions())):
        rivals = solving
    sizes = population.sizes()
    return int(rivals[0 if sizes is None else sizes[rivals].argmin()])
