"""A population sorted into niches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import kernel
from niche_tui.common.records import MAX_NICHES
from niche_tui.measures.equilibrium import Equilibrium, equilibrium
from niche_tui.measures.results import CaseResults

BESIDE_GUILDS = 7  # how many niches a frame lists when it has guilds, so that it stays under 2 KB


@dataclass
class Niches:
    rows: CaseResults  # one for each niche
    niche_of: Ints  # (individuals,)
    equilibrium: Equilibrium
    name: Callable[[int], str]
    most_listed: int = MAX_NICHES

    @classmethod
    def of(cls, hits: CaseResults, most_listed: int = MAX_NICHES) -> "Niches":
        """A niche is a distinct row, and its name depends on that row alone."""
        first, niche_of = hits.distinct
        rows = hits.representatives(first)
        resting = equilibrium(rows, hits.cover)
        return cls(rows, niche_of, resting, lambda niche: f"{hits.keys.item(first[niche]) >> 32:08x}", most_listed)

    @cached_property
    def shares(self) -> Floats:
        return np.bincount(self.niche_of, minlength=len(self.rows)) / len(self.niche_of)

    @cached_property
    def listed(self) -> list[int]:
        """The niches that a frame names, largest first: the largest observed, then the largest at equilibrium."""
        resting = self.equilibrium.shares
        observed = _largest(self.shares, resting, self.most_listed)
        favoured = _largest(resting, resting, min(self.most_listed, int(np.count_nonzero(resting))))
        chosen = list(dict.fromkeys(observed[: 2 * self.most_listed // 3] + favoured + observed))[: self.most_listed]
        return sorted(chosen, key=self.shares.item, reverse=True)


@dataclass
class Regions:
    """The niches of a population without cases, such as peaks' basins or clusters. Some may be empty."""

    niche_of: Ints  # (individuals,) places in `ids`, or -1 for one that is in none
    ids: Sequence[str]  # each lasts for as long as its niche does
    label: Callable[[int], str] | None = None  # asked only for those that a frame lists
    equilibrium: Floats | None = None  # (niches,)
    predicted: bool = False  # whether the equilibrium is a prediction, and not just a reference

    @cached_property
    def shares(self) -> Floats:
        return np.bincount(self.niche_of + 1, minlength=len(self.ids) + 1)[1:] / len(self.niche_of)

    @cached_property
    def listed(self) -> list[int]:
        """The niches that a frame names, largest first."""
        resting = np.zeros(len(self.ids)) if self.equilibrium is None else self.equilibrium
        return _largest(self.shares, resting, MAX_NICHES)

    def members(self, niche: int) -> Ints:
        return np.flatnonzero(self.niche_of == niche)


def _largest(shares: Floats, if_equal: Floats, count: int) -> list[int]:
    """The places of the largest few, largest first. Of two that are equal in both, the earlier comes first."""
    places = np.empty(min(count, len(shares)) + 1, np.int64)
    _insert_each(shares, if_equal, places)
    return [*places[:-1].tolist()]


@kernel
def _insert_each(shares: Floats, if_equal: Floats, places: Ints) -> None:
    """The last of `places` is for whichever has just dropped out."""
    for i in range(len(shares)):
        rank = i if i < len(places) else len(places) - 1
        while rank > 0:
            rival = places[rank - 1]
            if shares[i] < shares[rival] or (shares[i] == shares[rival] and if_equal[i] <= if_equal[rival]):
                break
            places[rank] = rival
            rank -= 1
        places[rank] = i


def shares_of(hits: CaseResults, ids: list[str]) -> list[float]:
    """The share of each niche that `Niches.of` would give one of these names."""
    names = np.array([int(name, 16) for name in ids], np.uint64)
    return [*(names[:, None] == hits.keys >> np.uint64(32)).mean(axis=1).tolist()]


def members_of(hits: CaseResults, name: str) -> Ints:
    """The individuals in the niche that `Niches.of` gives this name."""
    return np.flatnonzero(hits.keys >> np.uint64(32) == int(name, 16))
