"""Explicit fitness sharing (Goldberg and Richardson, 1987), with distance measured between rows of hits."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from niche_tui.common.arrays import Floats, Words
from niche_tui.common.compiled import count_bits, kernel
from niche_tui.treatments.raw import Raw
from niche_tui.treatments.treatment import Contest, Treatment

BLOCK = 256  # rows a call: the work is quadratic, and a kernel cannot be interrupted


class Explicit(Treatment, frozen=True, kw_only=True):
    SUMMARY = "Raw fitness, divided among neighbours that get nearly the same cases right."
    KEEPS_NICHES = True

    radius: Annotated[float, Meta(gt=0, le=1)] = 0.25  # how far sharing reaches, as a share of the cases

    def score(self, contest: Contest) -> Floats:
        hits = contest.results
        first, row_of = hits.distinct
        rows, copies = hits.rows[first], np.bincount(row_of, hits.copies).astype(float)
        crowds, equal = copies.copy(), hits.unequal_weights is None
        for start in range(0, len(rows), BLOCK):
            _add_neighbours(rows, start, copies, hits.weights / self.radius, equal, crowds)
        # The floor only keeps the score finite for a row with no copies and no neighbours.
        return np.asarray(Raw().score(contest) / np.maximum(crowds, 1e-200)[row_of])


@kernel
def _add_neighbours(rows: Words, start: int, copies: Floats, steps: Floats, equal: bool, crowds: Floats) -> None:
    """Each pair of rows is met once. `steps[case]` is the distance, in radii, that differing on that case adds."""
    for i in range(start, min(start + BLOCK, len(rows))):
        crowd = 0.0
        for j in range(i):
            if equal:
                differing = 0
                for word in range(rows.shape[1]):
                    differing += count_bits(rows[i, word] ^ rows[j, word])
                distance = differing * steps[0]
            else:
                distance = 0.0
                for word in range(rows.shape[1]):
                    bits = rows[i, word] ^ rows[j, word]
                    while bits and distance < 1:
                        distance += steps[word * 64 + count_bits(~bits & (bits - np.uint64(1)))]
                        bits &= bits - np.uint64(1)
            nearness = max(0.0, 1 - distance)
            crowd += nearness * copies[j]
            crowds[j] += nearness * copies[i]
        crowds[i] += crowd
