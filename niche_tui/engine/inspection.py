"""Answering the inspector: what a generation's frame leaves out."""

from collections.abc import Iterator

import numpy as np

from niche_tui.common.records import Frame
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.messages import Inspection, NicheDetails
from niche_tui.engine.rebuilding import rebuild
from niche_tui.engine.run import changes_by_generation
from niche_tui.measures.fitness import Fitness
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.guilds import guild_codes, guild_name, skills_of
from niche_tui.measures.niches import Niches
from niche_tui.problems.population import Population
from niche_tui.sessions.timeline import Timeline
from niche_tui.treatments.raw import Raw
from niche_tui.treatments.shared import Shared
from niche_tui.treatments.treatment import Contest


def inspect(timeline: Timeline, generation: int, checkpoints: Checkpoints) -> Iterator[Inspection | None]:
    """None for each generation that it rebuilds, and the answer as soon as it has one.

    From a checkpoint that comes first without the niches' histories, and again once they have been worked out.
    Where evaluating is costly, the histories are read from the frames instead.
    """
    ids = [niche.id for niche in timeline[generation].niches]
    for start in (checkpoints, Checkpoints(0)):
        history = []
        for evolution in rebuild(timeline, generation, start):
            history.append(evolution.population.shares_of(ids))
            yield None
        evolution.change(changes_by_generation(timeline.events)[generation])
        if evolution.problem.COSTLY and len(history) <= generation:
            history = [_listed_shares(timeline[past], ids) for past in range(generation + 1)]
        whole = len(history) == generation + 1
        yield _inspection(evolution, ids, history if whole else [], timeline)
        if whole:
            return


def _listed_shares(frame: Frame, ids: list[str]) -> list[float]:
    """0 for a niche that was too small for the frame to list."""
    listed = {niche.id: niche.share for niche in frame.niches}
    return [listed.get(name, 0.0) for name in ids]


def _regions(population: Population[Fitness], ids: list[str], history: list[list[float]]) -> list[NicheDetails]:
    fitness, regions = population.results, population.regions()
    members = {name: regions.members(regions.ids.index(name)) for name in ids}
    best = {name: int(own[fitness.errors[own].argmin()]) for name, own in members.items() if len(own)}
    found = []
    for place, name in enumerate(ids):
        found.append(details := NicheDetails(name, [shares[place] for shares in history], b"", 0, None, None, None))
        if name in best:
            own, others = fitness.of_individuals(members[name]), [other for other in best if other != name]
            apart = fitness.distances.from_one(best[name], np.array([best[other] for other in others], np.int64))
            details.member, details.distances = (
                population.describe(best[name]),
                dict(zip(others, apart.tolist(), strict=True)),
            )
            details.median_fitness, details.spread = own.median_value, own.mean_distance
    return found


def _guilds(evolution: Evolution, niches: Niches, timeline: Timeline) -> dict[int, str]:
    """That of each niche that has mastered a group of cases, where the frame has guilds by right and wrong."""
    frame, groups = timeline[evolution.generation], dict(evolution.problem.lanes())
    if not frame.guilds or frame.graded:
        return {}
    skills = skills_of(niches.rows, groups, timeline.tally.chance(frame.cover))
    codes = guild_codes(skills, niches.niche_of[evolution.population.solutions()])
    return {niche: guild_name(code, *groups) for niche, code in enumerate(codes.tolist()) if code > 0}


def _inspection(evolution: Evolution, ids: list[str], history: list[list[float]], timeline: Timeline) -> Inspection:
    population = evolution.population
    if not evolution.problem.offers().cases:
        return Inspection(evolution.generation, _regions(population, ids, history), 0, 0, [], [])
    results, niches, sizes = population.results, population.niches(), population.sizes()
    contest = Contest(results, evolution.settings, evolution.generation)
    raw_scores, shared_scores = Raw().score(contest), Shared().score(contest)
    found, graded = [], isinstance(results, GradedErrors)
    guilds = _guilds(evolution, niches, timeline)
    for niche, name in enumerate(map(niches.name, range(len(niches.rows)))):
        if name not in ids:
            continue
        members = np.flatnonzero(niches.niche_of == niche)
        smallest = int(members[0 if sizes is None else sizes[members].argmin()]) if len(members) else None
        found.append(
            NicheDetails(
                id=name,
                history=[shares[ids.index(name)] for shares in history],
                cases=b"" if graded else niches.rows.rows[niche].tobytes(),
                raw_fitness=float(raw_scores[members[0]] if graded else 1 - niches.rows.errors[niche]),
                shared_fitness=None if smallest is None else float(shared_scores[smallest]),
                member=None if smallest is None else population.describe(smallest),
                size=None if smallest is None or sizes is None else int(sizes[smallest]),
                guild=guilds.get(niche, ""),
            )
        )
        if graded and smallest is not None:
            predicted = population.predictions(smallest)
            found[-1].error, found[-1].errors = float(results.errors[smallest]), results.rows[smallest].tolist()
            found[-1].predicted = [] if predicted is None else predicted.tolist()
    means = float(raw_scores.mean()), float(shared_scores.mean())
    return Inspection(evolution.generation, found, *means, results.cover.tolist(), niches.equilibrium.cover.tolist())
