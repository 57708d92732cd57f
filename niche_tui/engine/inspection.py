"""Answering the inspector: what a generation's frame leaves out."""

from collections.abc import Generator
from pathlib import Path

import numpy as np

from niche_tui.engine.history import changes_by_generation, evolution_from, retrace
from niche_tui.messages import Insight, Inspect, NicheInsight
from niche_tui.selection import raw, shared
from niche_tui.session.reading import read_session


def inspect(question: Inspect) -> Generator[None, None, Insight]:
    """Pauses after each generation that it rebuilds."""
    timeline, generation = read_session(Path(question.source)), question.generation
    ids = [niche.id for niche in timeline[generation].niches]
    evolution = evolution_from(timeline.header)
    population, history = evolution.population, []
    for _ in retrace(evolution, timeline, generation):
        history.append(population.shares_of(ids))
        yield
    evolution.change(changes_by_generation(timeline)[generation])

    hits, niches, sizes = population.hits, population.niches(), population.sizes()
    raw_scores, shared_scores = (t.score(hits, evolution.settings, generation) for t in (raw, shared))
    found = []
    for niche in niches.listed:
        if (name := niches.name(niche)) not in ids:
            continue
        members = np.flatnonzero(niches.niche_of == niche)
        smallest = int(members[0 if sizes is None else sizes[members].argmin()]) if len(members) else None
        found.append(
            NicheInsight(
                id=name,
                history=[shares[ids.index(name)] for shares in history],
                cases=niches.rows.rows[niche].tobytes(),
                raw_fitness=float(1 - niches.rows.errors[niche]),
                shared_fitness=None if smallest is None else float(shared_scores[smallest]),
                member=None if smallest is None else population.describe(smallest),
                size=None if smallest is None or sizes is None else int(sizes[smallest]),
            )
        )
    means = float(raw_scores.mean()), float(shared_scores.mean())
    return Insight(generation, found, *means, hits.cover.tolist(), niches.equilibrium.cover.tolist())
