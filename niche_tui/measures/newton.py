"""One Newton step towards the equilibrium of a working set of niches."""

import math

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.common.compiled import measuring_kernel
from niche_tui.measures.products import products
from niche_tui.measures.quadratic import minimise


def newton_step(scaled: Floats, roots: Floats, price: float, shares: Floats, cover: Floats) -> float:
    """Maximise the quadratic model of `sum(weights * log(cover)) - sum(shares)` over shares >= 0, then back off.

    `roots` are the square roots of the weights, and `scaled` is the members' rewards times `roots / cover`. The first
    member's share costs `price` more. `shares` and `cover` are changed in place. Returns the largest factor by which
    any niche's gain can have risen.
    """
    curvature, pull = products(scaled, 1e-9), np.empty(len(shares))
    _pull(scaled, roots, curvature, price, shares, pull)
    return _move(scaled, roots, price, minimise(curvature, pull, shares), shares, cover, np.empty(len(cover)))


@measuring_kernel
def _pull(scaled: Floats, roots: Floats, curvature: Floats, price: float, shares: Floats, pull: Floats) -> None:
    """The model's slope where every share is 0."""
    for i in range(len(shares)):
        slope = -1.0
        for case in range(len(roots)):
            slope += scaled[i, case] * roots[case]
        for other in range(len(shares)):
            slope += curvature[i, other] * shares[other]
        pull[i] = slope
    pull[0] -= price


@measuring_kernel
def _move(
    scaled: Floats, roots: Floats, price: float, aim: Floats, shares: Floats, cover: Floats, ratios: Floats
) -> float:
    """`ratios` (cases,) gets the cover at the aim, over the present one."""
    for case in range(len(ratios)):
        ratios[case] = 0
    cost = price * (aim[0] - shares[0])
    for i in range(len(aim)):
        amount = aim[i]
        cost += amount - shares[i]
        if amount > 0:
            for case in range(len(ratios)):
                ratios[case] += amount * scaled[i, case]
    for case in range(len(ratios)):
        ratios[case] /= roots[case]
    least = np.inf
    for ratio in ratios:
        least = ratio if ratio < least else least
    length, total = _length(ratios, 1 - least, roots, cost), 0.0
    for i in range(len(aim)):
        shares[i] = (1 - length) * shares[i] + length * aim[i]
        total += shares[i]
    for i in range(len(aim)):
        shares[i] /= total
    staying, moving = (1 - length) / total, length / total
    for case in range(len(ratios)):
        cover[case] *= staying + moving * ratios[case]
    return 1 / (staying + moving * least)


@measuring_kernel
def _length(ratios: Floats, loss: float, roots: Floats, cost: float) -> float:
    """How much of the step to take, if the whole of it loses the share `loss` of some case's cover."""
    # No case loses more than nine tenths of its cover at once: Newton steps recover slowly from near zero.
    length = 0.9 / loss if loss > 0.9 else 1.0
    # Where none loses half, the model is so near the truth that the step is sure to gain.
    while length * loss > 0.5:
        gain = 0.0
        for case in range(len(ratios)):
            gain += roots[case] * roots[case] * math.log1p(length * (ratios[case] - 1))
        if gain >= length * cost - 1e-15:
            break
        length /= 2
    return length
