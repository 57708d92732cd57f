"""Keeping track of an outside run's cases, of which each generation may show only some."""

import zlib
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.errors import InputError
from niche_tui.common.records import MAX_GROUPS
from niche_tui.problems.problem import case_bins

UNNAMED_GROUPS = 8


class Sample(NamedTuple):
    cases: Ints  # each column's case, by its number
    whole: bool  # whether no case is known to be left out


def listed_ids(owner: str, ids: Iterable[Hashable]) -> list[Hashable]:
    try:
        listed = list(ids)
        distinct = set(listed)
    except TypeError as error:
        raise InputError(f"{owner} needs a list of ids, such as numbers, strings or tuples: {error}.") from None
    if len(distinct) < len(listed) and all(isinstance(case, bool | np.bool_) for case in distinct):
        raise InputError(f"{owner} needs the ids of cases, not True and False. numpy.flatnonzero gives a mask's.")
    return listed


class Cases:
    """Cases are numbered in order of appearance. The names of the groups are fixed before any is seen."""

    def __init__(self, cases: int | Iterable[Hashable] | None, groups: Mapping[str, Iterable[Hashable]] | None) -> None:
        if groups is not None and not isinstance(groups, Mapping):
            raise InputError(f"groups= needs a dict, such as {{'easy': [0, 1]}}, not {type(groups).__name__}.")
        members = {str(name): listed_ids(f"The group '{name}'", ids) for name, ids in (groups or {}).items()}
        if len(members) > MAX_GROUPS:
            raise InputError(f"There are {len(members)} groups of cases; the most is {MAX_GROUPS}.")
        if isinstance(cases, int | np.integer):
            cases = range(cases)
        ids = [] if cases is None else listed_ids("cases=", cases)
        self._declared = cases is not None
        self._numbers = {case: number for number, case in enumerate(dict.fromkeys(ids))}
        if self._declared and not members and self._numbers:
            listed = list(self._numbers)
            members = {name: [listed[n] for n in numbers] for name, numbers in case_bins(len(listed)).items()}
        self._members = [set(ids) for ids in members.values()]
        self.groups = list(members) or [f"part {n}" for n in range(1, UNNAMED_GROUPS + 1)]
        self._in_group = np.zeros((len(self.groups), 0), bool)
        if self._numbers:
            self._check_groups(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def sample(self, width: int, ids: list[Hashable] | None) -> Sample:
        """Nothing is remembered of a matrix that is refused."""
        listed = self._checked(width, ids)
        # With ids, a first generation may or may not show every case.
        sure = self._declared or ids is None or bool(self._numbers)
        numbers = np.array([self._numbers.setdefault(case, len(self._numbers)) for case in listed])
        if self._in_group.shape[1] < len(self):
            self._place_newcomers()
        return Sample(numbers, sure and len(set(listed)) == len(self))

    def ids(self, cases: Ints) -> list[Hashable]:
        listed = list(self._numbers) if len(cases) else []
        return [listed[number] for number in cases]

    def checksum(self) -> int | None:
        """Of their ids, in any order. None if they are only numbered, or are objects with no lasting text."""
        ids = list(self._numbers)
        if not all(isinstance(case, str | int | np.integer) for case in ids) or set(ids) == set(range(len(ids))):
            return None
        return zlib.crc32("\n".join(sorted(map(str, ids))).encode(errors="replace"))

    def lanes(self, cases: Ints) -> list[Ints]:
        """For each group, its places among these cases."""
        return [np.flatnonzero(members) for members in self._in_group[:, cases]]

    def _check_groups(self, cases: Iterable[Hashable]) -> None:
        """`cases` are all that the run has."""
        known = set(cases)
        for name, members in zip(self.groups, self._members, strict=False):
            if strangers := members - known:
                raise InputError(
                    f"The group '{name}' has the id {min(strangers, key=str)!r}, which is no case's. "
                    "Without ids of your own, cases are numbered from 0."
                )

    def _checked(self, width: int, ids: list[Hashable] | None) -> list[Hashable]:
        if ids is None:
            if not self._numbers:
                self._check_groups(range(width))
            elif width != len(self):
                raise InputError(
                    f"The matrix has {width:,} cases, but the run has {len(self):,}. "
                    "If the cases change between generations, say which they are with case_ids=..."
                )
            return list(self._numbers or range(width))
        if len(ids) != width:
            raise InputError(f"There are {len(ids):,} case ids for a matrix of {width:,} cases.")
        strangers = [case for case in ids if case not in self._numbers]
        if self._declared and strangers:
            raise InputError(f"The case id {strangers[0]!r} is not among the cases that the Recorder was given.")
        return ids

    def _place_newcomers(self) -> None:
        """Without groups, each batch of new cases is cut into runs, which go to the groups in turn."""
        known = self._in_group.shape[1]
        new = list(self._numbers)[known:]
        if self._members:
            added = np.array([[case in members for case in new] for members in self._members])
        else:
            added = np.zeros((UNNAMED_GROUPS, len(new)), bool)
            for turn, run in enumerate(case_bins(len(new)).values(), known):
                added[turn % UNNAMED_GROUPS, run] = True
        self._in_group = np.hstack([self._in_group, added])
