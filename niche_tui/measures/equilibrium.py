"""Where sharing alone would take any set of niches.

Under `shared` with proportionate selection, expected shares follow the EM steps that maximise the concave function
`sum(weights * log(cover))`. This finds that maximiser by Newton steps on a small working set of niches. Where too many
coexist for that, it climbs towards it instead.

Both have a budget of work, which is counted from the sizes of arrays and never from the clock, so that the same
niches always get the same answer. A unit of work is about what it takes to read one byte of results.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import kernel
from niche_tui.measures.climbing import climb
from niche_tui.measures.newton import newton_step
from niche_tui.measures.products import products
from niche_tui.measures.quadratic import minimise
from niche_tui.measures.results import CaseResults

TOLERANCE = 1e-9
"""The certificate: no niche's gain is above 1, nor any living niche's below 1, by more than this."""
NEARLY_ONE = 1 - 1e-7
NOISE = 1e-8  # a share that the certificate cannot tell from 0
WORK = 1e9  # for the Newton steps of one frame. No one step may take over a fifth, which also bounds the memory.
MOST_STEPS = 300
PASSES = 40  # over all the results, that each method may make however many they are
NEWCOMERS = 12


@dataclass(frozen=True)
class Equilibrium:
    shares: Floats  # (niches,)
    cover: Floats  # (cases,)
    unique: bool | None  # the cover always is, on cases with any weight; the shares need not be. None if not known.
    gap: float | None = None  # if the work ran out first, how far the largest gain is above 1


def equilibrium(niches: CaseResults, cover: Floats | None = None, work: float = WORK) -> Equilibrium:
    """`cover` is that of any mixture of all the rows; a population's own is at hand and makes a good start."""
    start = niches.cover if cover is None else cover
    cases = ((start > 0) & (niches.weights > 0)).nonzero()[0]
    paying = niches if len(cases) in (0, niches.cases) else niches.on_cases(cases)
    whole = paying.misses == 0 if len(cases) else np.ones(len(niches), bool)
    if count := np.count_nonzero(whole):
        shares = whole / count
        resting = np.ones(niches.cases) if len(cases) == niches.cases else _cover(niches, shares)
        return Equilibrium(shares, resting, bool(count == 1))
    if exact := _maximise(paying, start[cases], work):
        shares, unique = exact
        return Equilibrium(shares, _cover(niches, shares), unique)
    passes = PASSES + work / 8 / _work_of_pass(paying)
    shares, gap = climb(paying, int(passes / 2), TOLERANCE)
    return Equilibrium(shares, np.minimum(niches.cover_of(shares), 1), None, gap if gap >= TOLERANCE else None)


def _cover(niches: CaseResults, shares: Floats) -> Floats:
    living = shares.nonzero()[0]
    return np.asarray(np.minimum(shares[living] @ niches.matrix(living), 1))


def _work_of_pass(niches: CaseResults) -> float:
    return niches.rows.nbytes + 50 * (len(niches) + niches.cases) + 100_000


def _work_of_step(members: int, cases: int) -> float:
    """To scale the working set's rows, to multiply them in pairs, and to solve for their shares."""
    return 5 * members * cases + members**2 * cases / 15 + members**3


def _maximise(niches: CaseResults, start: Floats, work: float) -> tuple[Floats, bool | None] | None:
    """The shares and whether they are unique, or None if the work runs out.

    Member -1 of the working set is the starting mixture: it keeps every case covered until real niches take over.
    """
    weights, one_pass = niches.weights, _work_of_pass(niches)
    members, shares, cover = np.array([-1]), np.ones(1), start.copy()
    roots, gains, left = np.sqrt(weights), np.full(len(niches), np.inf), work + PASSES * one_pass
    for _ in range(MOST_STEPS):
        # Only a niche that may have a gain of 1 matters. For the others, `gains` holds an upper bound.
        near = (gains > NEARLY_ONE).nonzero()[0]
        if 4 * len(near) < len(niches):
            gains[near] = niches.representatives(near).earn(weights / cover)
        else:
            gains = niches.earn(weights / cover)
        has_mixture = int(members[0] < 0)
        if not has_mixture and gains.max() < 1 + TOLERANCE and gains[members].min() > 1 - TOLERANCE:
            everyone = np.zeros(len(niches))
            everyone[members] = shares
            tied = ((gains > NEARLY_ONE) & (everyone <= NOISE)).nonzero()[0]
            return everyone, _is_unique(niches, members[shares > NOISE], tied, work)
        waiting = gains > 1 - TOLERANCE
        waiting[members[has_mixture:]] = False
        newcomers = waiting.nonzero()[0]
        newcomers = newcomers[(-gains[newcomers]).argsort(kind="stable")[: max(NEWCOMERS, len(members))]]
        members, shares = np.concatenate([members, newcomers]), np.concatenate([shares, np.zeros(len(newcomers))])
        needed = _work_of_step(len(members), niches.cases)
        left -= one_pass + needed
        if left < 0 or needed > work / 5:
            break
        scaled, factors = np.empty((len(members), niches.cases)), roots / cover
        if has_mixture:
            scaled[0] = start * factors
        _scale(niches.matrix(members[has_mixture:]), factors, scaled[has_mixture:])
        price = 0.01 * has_mixture  # so that real niches win even where the mixture does as well
        gains *= newton_step(scaled, roots, price, shares, cover)
        living = shares.nonzero()[0]
        members, shares = members[living], shares[living]
    return None


@kernel
def _scale(rows: NDArray[Any], factors: Floats, scaled: Floats) -> None:
    for i in range(len(rows)):
        for case in range(len(factors)):
            scaled[i, case] = rows[i, case] * factors[case]


def _is_unique(niches: CaseResults, members: Ints, tied: Ints, work: float) -> bool | None:
    """Whether no other mixture of the living rows, and of the absent ones that do as well, has the same cover."""
    living = niches.matrix(members).astype(float)
    overlaps = products(living)
    spread = np.linalg.eigvalsh(overlaps)
    if spread[0] < 1e-11 * spread[-1]:
        return False
    if not len(tied):
        return True
    # Absent rows can enter only as a mixture that lies in the span of the living ones.
    tried = tied
    while len(tried) > 1 and _work_of_step(len(tried), niches.cases) > work / 5:
        tried = tried[: len(tried) // 2]
    others = niches.matrix(tried).astype(float)
    outside = others - np.linalg.solve(overlaps, living @ others.T).T @ living
    # The mixture that is nearest to that span: the column of ones holds its sum near 1.
    ones = np.ones(len(tried))
    mixture = minimise(products(np.column_stack([outside, ones]), 1e-13), ones, np.zeros(len(tried)))
    if np.linalg.norm(mixture @ outside) <= 1e-6 * mixture.sum():
        return False
    return True if len(tried) == len(tied) else None
