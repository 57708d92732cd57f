"""Approaching the equilibrium of very many niches, at two passes over their results a step.

This is L-BFGS (Nocedal, 1980) on the square roots of the shares. They need no constraint, and a plain step along their
slope is nearly the one that selection itself takes.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.measures.results import CaseResults

REMEMBERED = 8  # steps


class Point(NamedTuple):
    roots: Floats
    shares: Floats
    height: float
    slope: Floats
    gap: float  # how far the largest gain is above 1, which is at least how far the height is below its maximum


def climb(niches: CaseResults, steps: int, enough: float) -> tuple[Floats, float]:
    """The shares with the least gap that it met, and that gap. Every case must have some weight and some reward."""
    best = here = _point(niches, np.full(len(niches), len(niches) ** -0.5))
    past: deque[tuple[Floats, Floats]] = deque(maxlen=REMEMBERED)
    step = _direction(here.slope, past)
    for _ in range(steps):
        if best.gap < enough:
            break
        there = _point(niches, here.roots + step)
        if not there.height >= here.height - 1e-15:
            step = step / 3
            continue
        if step @ (turn := here.slope - there.slope) > 0:
            past.append((step, turn))
        if there.gap < best.gap:
            best = there
        here, step = there, _direction(there.slope, past)
    return best.shares, max(best.gap, 0.0)


def _point(niches: CaseResults, roots: Floats) -> Point:
    total = roots @ roots
    shares = roots * roots / total
    cover = np.maximum(niches.cover_of(shares), 1e-300)
    excess = niches.earn(niches.weights / cover) - 1
    return Point(roots, shares, float(niches.weights @ np.log(cover)), 2 / total * roots * excess, float(excess.max()))


def _direction(slope: Floats, past: deque[tuple[Floats, Floats]]) -> Floats:
    """The slope, bent by the curvature that the past steps and their turns of slope reveal."""
    if not past:
        return slope / 4
    direction, amounts = slope.copy(), []
    for step, turn in reversed(past):
        amounts.append(step @ direction / (step @ turn))
        direction -= amounts[-1] * turn
    step, turn = past[-1]
    direction *= step @ turn / (turn @ turn)
    for (step, turn), amount in zip(past, reversed(amounts), strict=True):
        direction += (amount - turn @ direction / (step @ turn)) * step
    return direction
