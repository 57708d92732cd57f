"""Where sharing alone would take any set of niches.

Under `shared` with proportionate selection, expected shares follow the EM steps that maximise the concave function
`sum(weights * log(cover))`. This finds that maximiser by Newton steps on a small working set of niches.
"""

from dataclasses import dataclass

import numpy as np

from niche_tui.common.arrays import MAX_MEMORY, Floats, Ints
from niche_tui.common.errors import Failure
from niche_tui.measures.results import CaseResults

TOLERANCE = 1e-9
"""The certificate: no niche's gain is above 1, nor any living niche's below 1, by more than this."""
MOST_STEPS = 300
NEWCOMERS = 12
BYTES_PER_HIT = 32  # a float in each copy of the working set that a step holds


@dataclass(frozen=True)
class Equilibrium:
    shares: Floats  # (niches,)
    cover: Floats  # (cases,)
    unique: bool  # the cover always is, on cases with any weight; the shares need not be


def equilibrium(niches: CaseResults, cover: Floats | None = None) -> Equilibrium:
    """`cover` is that of any mixture of all the rows; a population's own is at hand and makes a good start."""
    start = niches.cover if cover is None else cover
    paying = (start > 0) & (niches.weights > 0)
    whole = niches.earn(paying.astype(float)) == paying.sum()
    if whole.any():
        shares, unique = whole / whole.sum(), bool(whole.sum() == 1)
    else:
        cases = np.flatnonzero(paying)
        shares, unique = _maximise(niches if paying.all() else niches.on_cases(cases), start[cases])
    living = np.flatnonzero(shares)
    return Equilibrium(shares, np.minimum(shares[living] @ niches.matrix(living), 1), unique)


def _maximise(niches: CaseResults, start: Floats) -> tuple[Floats, bool]:
    """Row 0 of the working set is the starting mixture: it keeps every case covered until real niches take over."""
    weights = niches.weights
    members, rows, shares, cover = np.array([-1]), start[None], np.ones(1), start
    for _ in range(MOST_STEPS):
        gains = niches.earn(weights / cover)
        if members[0] >= 0 and gains.max() < 1 + TOLERANCE and gains[members].min() > 1 - TOLERANCE:
            break
        waiting = gains > 1 - TOLERANCE
        waiting[members[members >= 0]] = False
        newcomers = np.flatnonzero(waiting)
        newcomers = newcomers[np.argsort(-gains[newcomers], kind="stable")[: max(NEWCOMERS, len(members))]]
        members = np.concatenate([members, newcomers])
        _check_memory(len(members), niches.cases)
        rows = np.concatenate([rows, niches.matrix(newcomers)])
        shares = _newton_step(rows, np.concatenate([shares, np.zeros(len(newcomers))]), cover, weights, members[0] < 0)
        living = shares > 0
        members, rows, shares = members[living], rows[living], shares[living]
        cover = shares @ rows
    else:
        raise ArithmeticError("The equilibrium did not converge.")
    everyone = np.zeros(len(niches))
    everyone[members] = shares
    tied = np.flatnonzero((gains > 1 - 1e-7) & (everyone == 0))
    return everyone, _is_unique(rows, niches, tied)


def _newton_step(rows: Floats, shares: Floats, cover: Floats, weights: Floats, has_mixture: bool) -> Floats:
    """Maximise the quadratic model of `sum(weights * log(cover)) - sum(shares)` over shares >= 0, then back off."""
    from scipy.linalg.lapack import dpotrf, dtrtrs  # here, since the screen and comparisons never need scipy
    from scipy.optimize import nnls

    scaled = rows * (np.sqrt(weights) / cover)
    curvature = scaled @ scaled.T
    slope = scaled @ np.sqrt(weights) - 1
    price = np.zeros(len(shares))
    price[0] = 0.01 * has_mixture  # so that real niches win even where the mixture does as well
    curvature.flat[:: len(shares) + 1] *= 1 + 1e-9  # rows need not be independent
    root = dpotrf(curvature)[0]
    target = dtrtrs(root, curvature @ shares + slope - price, trans=1)[0]
    step = nnls(root, target, maxiter=50 * len(shares))[0] - shares
    change, cost = (step @ rows) / cover, step.sum() + price @ step
    # No case loses more than nine tenths of its cover at once: Newton steps recover slowly from near zero.
    length = min(1.0, 0.9 / max(-change.min(), 1e-9))
    while length > 1e-9 and weights @ np.log1p(length * change) < length * cost - 1e-15:
        length /= 2
    moved = shares + length * step
    return np.asarray(moved / moved.sum())


def _is_unique(living: Floats, niches: CaseResults, tied: Ints) -> bool:
    """Whether no other mixture of the living rows, and of the absent ones that do as well, has the same cover."""
    spread, axes = np.linalg.eigh(living @ living.T)
    if spread[0] < 1e-11 * spread[-1]:
        return False
    if not len(tied):
        return True
    from scipy.optimize import nnls

    _check_memory(len(living) + len(tied), niches.cases)
    # Absent rows can enter only as a mixture that lies in the span of the living ones.
    others = niches.matrix(tied).astype(float)
    outside = others - others @ living.T @ (axes / spread) @ axes.T @ living
    # Their triangular factor gives every mixture the same length as they do, and is small however many cases there are.
    system = np.vstack([np.linalg.qr(outside.T, mode="r"), np.ones(len(tied))])
    return bool(nnls(system, np.append(np.zeros(len(system) - 1), 1.0), maxiter=50 * len(tied))[1] > 1e-6)


def _check_memory(niches: int, cases: int) -> None:
    """How many niches coexist cannot be known before the run."""
    if niches * cases * BYTES_PER_HIT > MAX_MEMORY:
        raise Failure(
            f"The equilibrium of {niches:,} niches on {cases:,} cases needs more than {MAX_MEMORY / 1e9:.0f} GB. "
            "Lower the population, or use compare, which computes no equilibrium."
        )
