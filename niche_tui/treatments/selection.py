"""The selection schemes: how parents are drawn from scores."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng, at, below, kernel, shuffle_front, uniform
from niche_tui.common.records import Settings


def draw_parents(scores: Floats, count: int, settings: Settings, rng: Rng) -> Ints:
    """(count,) individuals' places, in random order."""
    parents = np.empty(count, np.int64)
    if settings.in_tournaments:
        _tournaments(scores, settings.tournament_size, rng, parents)
        return parents
    running_total = np.cumsum(scores if scores.any() else scores + 1)
    if settings.selection == "universal":
        _universal(running_total, rng, parents)
        return shuffled(parents, rng)
    _roulette(running_total, np.empty(len(scores), np.int32), rng, parents)
    return parents


def shuffled(places: Ints, rng: Rng) -> Ints:
    """In place."""
    shuffle_front(places, len(places), rng)
    return places


def draw_places(count: int, limit: int, rng: Rng) -> Ints:
    """(count,) independent draws from 0 to `limit - 1`."""
    places = np.empty(count, np.int64)
    _draw_places(limit, rng, places)
    return places


@kernel
def _draw_places(limit: int, rng: Rng, places: Ints) -> None:
    for place in range(len(places)):
        places[place] = below(rng, limit)


@kernel
def _universal(running_total: Floats, rng: Rng, parents: Ints) -> None:
    """Stochastic universal sampling (Baker, 1987): one spin of a wheel with evenly spaced pointers."""
    spin, winner, last = uniform(rng), 0, len(running_total) - 1
    for parent in range(len(parents)):
        while winner < last and running_total[at(winner)] <= (parent + spin) / len(parents) * running_total[-1]:
            winner += 1
        parents[parent] = winner


@kernel
def _tournaments(scores: Floats, size: int, rng: Rng, parents: Ints) -> None:
    for parent in range(len(parents)):
        winner, best = 0, -np.inf
        for _ in range(size):
            rival = below(rng, len(scores))
            score = scores[at(rival)]
            winner = rival if score > best else winner
            best = max(best, score)
        parents[parent] = winner


@kernel
def _roulette(running_total: Floats, guide: Ints, rng: Rng, parents: Ints) -> None:
    """`guide[k]` is where the `k`th equal part of the wheel starts, so a spin is a step or two from its winner."""
    parts, last, total = len(guide), len(running_total) - 1, running_total[-1]
    winner = 0
    for part in range(parts):
        while winner < last and running_total[at(winner)] <= part / parts * total:
            winner += 1
        guide[part] = winner
    for parent in range(len(parents)):
        spin = uniform(rng)
        winner = guide[at(spin * parts)]
        while winner < last and running_total[at(winner)] <= spin * total:
            winner += 1
        parents[parent] = winner
