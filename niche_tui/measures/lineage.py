"""Who descends from whom. Both records forget what has died out, so they grow only with the lineages that survive."""

from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Bools, Ints, Records
from niche_tui.common.compiled import kernel

NONE = -1
OTHERS = 0  # the clade that takes in small ones with no large ancestor
LARGE_SHARE = 0.05
SLACK = 4  # populations' worth of new records, before the dead are cleared out


class Pedigree:
    """The living and their ancestors, through first parents. A child that differs in nothing shares its parent's
    record, so an individual that survives or is copied takes no more room."""

    def __init__(self, founders: Records) -> None:
        self._records, self._parents = [founders], [np.full(len(founders), NONE)]
        self._living: Ints = np.arange(len(founders))
        self._size = self._cleared_size = len(founders)

    def __len__(self) -> int:
        return self._size

    def add(self, parents: Ints, changed: Bools, records: Records) -> None:
        """The next generation. `parents` (individuals,) are places in the last, or NONE; those that have `changed`,
        which must include all without a parent, have `records`."""
        self._living = np.where(parents == NONE, NONE, self._living[parents])
        self._records.append(records)
        self._parents.append(self._living[changed])
        self._living[changed] = self._size + np.arange(len(records))
        self._size += len(records)
        if self._size > 2 * self._cleared_size + SLACK * len(parents):
            self._clear_out()

    def line(self, individual: int) -> Records:
        """The records of one of the living and of its ancestors, oldest first."""
        return np.concatenate(self._records)[_with_ancestors(np.concatenate(self._parents), self._living[[individual]])]

    def _clear_out(self) -> None:
        parents = np.concatenate(self._parents)
        kept = _with_ancestors(parents, self._living)
        places, parents = np.cumsum(kept) - 1, parents[kept]
        self._records = [np.concatenate(self._records)[kept]]
        self._parents, self._living = [np.where(parents == NONE, NONE, places[parents])], places[self._living]
        self._size = self._cleared_size = len(parents)


class Census(NamedTuple):
    """The large clades, each after its parent. The first is OTHERS."""

    parents: Ints
    births: Ints  # the generation in which each began
    niches: Ints
    counts: Ints  # (entries, 3) a generation, a clade and its members then, in order of clade and then of generation
    line: list[int]  # those that one individual descends through, oldest first


class Clades:
    """A clade begins with a child whose niche is not its first parent's. The founders in a niche are one clade.

    One that dies out without having held LARGE_SHARE of the population counts as part of its parent.
    """

    def __init__(self, niches: Ints) -> None:
        """`niches` (individuals,) are any numbers that last from one generation to the next."""
        founded, members = np.unique(niches, return_inverse=True)
        self._niches, self._living = np.append(NONE, founded), members + 1
        self._parents, self._births = np.full(len(self._niches), OTHERS), np.zeros(len(self._niches), np.int64)
        self._large = np.arange(len(self._niches)) == OTHERS
        self._counts: list[Ints] = []
        self._entries = self._cleared_size = 0
        self._count(0, recorded=True)

    def __len__(self) -> int:
        """How many clades and counts it holds."""
        return len(self._parents) + self._entries

    def add(self, generation: int, parents: Ints, niches: Ints, *, recorded: bool) -> None:
        """The next generation, as in `Pedigree.add`. Its counts are kept only if it is `recorded`."""
        self._living = np.where(parents == NONE, OTHERS, self._living[parents])
        new = np.flatnonzero((parents == NONE) | (niches != self._niches[self._living]))
        self._parents = np.append(self._parents, self._living[new])
        self._living[new] = len(self._niches) + np.arange(len(new))
        self._niches = np.append(self._niches, niches[new])
        self._births = np.append(self._births, np.full(len(new), generation))
        self._large = np.append(self._large, np.zeros(len(new), bool))
        self._count(generation, recorded=recorded)
        if len(self) > 2 * self._cleared_size + SLACK * len(parents):
            kept = self._large.copy()
            kept[self._living] = True
            self._merge_all_but(kept)

    def census(self, individual: int) -> Census:
        """With hindsight, once the last generation is in."""
        self._merge_all_but(self._large)
        line = np.flatnonzero(_with_ancestors(self._parents, self._living[[individual]]))
        return Census(self._parents, self._births, self._niches, self._counts[0], line.tolist())

    def _count(self, generation: int, *, recorded: bool) -> None:
        counts = np.bincount(self._living, minlength=len(self._large))
        self._large |= counts >= max(2, LARGE_SHARE * len(self._living) - 1e-9)
        if recorded:
            alive = np.flatnonzero(counts)
            self._counts.append(np.column_stack([np.full(len(alive), generation), alive, counts[alive]]))
            self._entries += len(alive)

    def _merge_all_but(self, kept: Bools) -> None:
        places = np.cumsum(kept) - 1
        _pass_up(self._parents, kept, places)
        self._parents, self._living = places[self._parents[kept]], places[self._living]
        self._niches, self._births, self._large = self._niches[kept], self._births[kept], self._large[kept]
        generations, clades, counts = np.concatenate(self._counts).T
        span = generations.max() + 1
        keys, entry = np.unique(places[clades] * span + generations, return_inverse=True)
        self._counts = [np.column_stack([keys % span, keys // span, np.bincount(entry, counts).astype(np.int64)])]
        self._entries = len(keys)
        self._cleared_size = len(self)


def _with_ancestors(parents: Ints, chosen: Ints) -> Bools:
    marked = np.zeros(len(parents), bool)
    marked[chosen] = True
    _mark_parents(parents, marked)
    return marked


@kernel
def _mark_parents(parents: Ints, marked: Bools) -> None:
    """A parent comes before its children, so one pass from the end reaches every ancestor."""
    for i in range(len(parents) - 1, -1, -1):
        if marked[i] and parents[i] >= 0:
            marked[parents[i]] = True


@kernel
def _pass_up(parents: Ints, kept: Bools, places: Ints) -> None:
    """Give each that is not kept the place of its nearest ancestor that is."""
    for i in range(len(parents)):
        if not kept[i]:
            places[i] = places[parents[i]]
