"""Choosing parents under any treatment."""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from niche_tui.arrays import Floats, Ints
from niche_tui.compiled import Rng, at, below, kernel, uniform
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
        _roulette(np.cumsum(scores if scores.any() else scores + 1), np.empty(len(scores), np.int32), rng, parents)
    return parents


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
