"""Choosing parents under any treatment."""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from niche_tui.arrays import Floats, Ints
from niche_tui.compiled import Rng, below, kernel, uniform
from niche_tui.hits import Hits
from niche_tui.records import Settings


@cache
def _treatment(name: str) -> ModuleType:
    return import_module(f"niche_tui.selection.{name}")


def fitness(hits: Hits, settings: Settings, generation: int) -> Floats | None:
    """(individuals,) the scores of the treatment in force, or None if it chooses without scores."""
    score = getattr(_treatment(settings.treatment), "score", None)
    return score(hits, settings, generation) if score else None


def choose_parents(hits: Hits, count: int, settings: Settings, generation: int, rng: Rng) -> Ints:
    """(count,) individuals' numbers, drawn independently."""
    parents = np.empty(count, np.int64)
    scores = fitness(hits, settings, generation)
    if scores is None:
        _treatment(settings.treatment).choose(hits, rng, parents)
    elif settings.selection == "tournament":
        _tournaments(scores, settings.tournament_size, rng, parents)
    else:
        _roulette(np.cumsum(scores if scores.any() else scores + 1), rng, parents)
    return parents


@kernel
def _tournaments(scores: Floats, size: int, rng: Rng, parents: Ints) -> None:
    for parent in range(len(parents)):
        winner, best = 0, -np.inf
        for _ in range(size):
            rival = below(rng, len(scores))
            score = scores[np.uint64(rival)]
            winner = rival if score > best else winner
            best = max(best, score)
        parents[parent] = winner


@kernel
def _roulette(running_total: Floats, rng: Rng, parents: Ints) -> None:
    for parent in range(len(parents)):
        point = uniform(rng) * running_total[-1]
        low, span = 0, len(running_total)
        while span > 1:
            half = span >> 1
            low += half * (running_total[np.uint64(low + half - 1)] <= point)
            span -= half
        parents[parent] = low
