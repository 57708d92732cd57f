"""The selection schemes: how parents are drawn from scores."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng, at, below, kernel, uniform
from niche_tui.common.records import Settings


def draw_parents(scores: Floats, count: int, settings: Settings, rng: Rng) -> Ints:
    """(count,) individuals' places, drawn independently."""
    parents = np.empty(count, np.int64)
    if settings.selection == "tournament":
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
