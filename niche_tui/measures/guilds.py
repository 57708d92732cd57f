"""Guilds: individuals that have mastered the same groups of cases. Unlike exact niches, they last."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import kernel
from niche_tui.common.records import MASTERY, MAX_NICHES, NO_MASTERY, SOLUTION, Guild
from niche_tui.measures.niches import Niches
from niche_tui.measures.results import CaseResults

NAME_BYTES = 32
LEAST_LEANING = 0.1  # of the way from chance to perfect
# A guild's code has a bit for each mastered group. The others are negative: ~group for one that only leans to it.
SOLUTION_CODE = 1 << 30


def guilds_of(niches: Niches, groups: dict[str, Ints], chance: Sequence[float | None], solving: Ints) -> list[Guild]:
    """The largest, largest first. `chance` is each group's cover when it was first measured, and `solving` are the
    niches that are right on every case."""
    skills = skills_of(niches.rows, groups, chance)
    codes = guild_codes(skills, solving)
    codes, totals = _totals(codes, niches, skills)
    listed = np.lexsort((-totals[:, 0], codes != SOLUTION_CODE))[:MAX_NICHES]
    listed = listed[(-totals[listed, 0]).argsort(kind="stable")]
    totals = totals[listed]
    shares, resting = totals[:, 0].round(6).tolist(), totals[:, 1].round(4).tolist()
    digits, width = skill_digits(totals[:, 2:] / totals[:, :1]).tobytes().decode(), len(groups)
    return [
        Guild(guild_name(code, *groups), shares[place], resting[place], digits[place * width : (place + 1) * width])
        for place, code in enumerate(codes[listed].tolist())
    ]


def _totals(codes: Ints, niches: Niches, skills: Floats) -> tuple[Ints, Floats]:
    """The distinct codes in order, and a row for each: its share, its equilibrium, and its skills times its share."""
    distinct = np.sort(codes)
    distinct = distinct[: _drop_repeats(distinct)]
    totals = np.zeros((len(distinct), 2 + skills.shape[1]))
    _add_up(distinct.searchsorted(codes), niches.shares, niches.equilibrium.shares, skills, totals)
    return distinct, totals


@kernel
def _drop_repeats(ordered: Ints) -> int:
    kept = 1
    for i in range(1, len(ordered)):
        if ordered[i] != ordered[kept - 1]:
            ordered[kept] = ordered[i]
            kept += 1
    return kept


@kernel
def _add_up(guild_of: Ints, shares: Floats, resting: Floats, skills: Floats, totals: Floats) -> None:
    for niche in range(len(shares)):
        row, share = totals[guild_of[niche]], shares[niche]
        row[0] += share
        row[1] += resting[niche]
        for group in range(skills.shape[1]):
            row[2 + group] += share * skills[niche, group]


def skills_of(results: CaseResults, groups: dict[str, Ints], chance: Sequence[float | None]) -> Floats:
    """(rows, groups) how far each has come from chance, at 0, to perfect, at 1. An unmeasured group is at chance."""
    skills = results.group_means(list(groups.values()))
    _from_chance(skills, np.minimum(np.array(chance, float), 1 - 1e-9))
    return skills


@kernel
def _from_chance(means: Floats, chance: Floats) -> None:
    for row in range(len(means)):
        for group in range(len(chance)):
            skill = (means[row, group] - chance[group]) / (1 - chance[group])
            skill = skill if skill > 0 else 0.0
            means[row, group] = skill if skill < 1 else 1.0


def mastery(skills: Floats) -> Ints:
    """(rows,) with a bit for each group that is mastered."""
    return np.maximum(guild_codes(skills, np.arange(0)), 0)


def guild_codes(skills: Floats, solving: Ints) -> Ints:
    """(rows,) each one's guild."""
    codes = np.empty(len(skills), np.int64)
    _encode(skills, codes)
    codes[solving] = SOLUTION_CODE
    return codes


@kernel
def _encode(skills: Floats, codes: Ints) -> None:
    for row in range(len(skills)):
        mastered, best, highest = 0, 0, 0.0
        for group in range(skills.shape[1]):
            skill = skills[row, group]
            if skill >= MASTERY - 1e-9:
                mastered |= 1 << group
            if skill > highest:
                best, highest = group, skill
        # Those with no mastery go by their best group, or a takeover among them would look just like diversity.
        codes[row] = ~best if mastered == 0 and highest >= LEAST_LEANING else mastered


def skill_digits(skills: Floats) -> NDArray[np.uint8]:
    """Each in tenths, as the character that a `Guild` has for it."""
    return np.minimum(skills * 10 + 1e-6, 9).astype(np.uint8) + np.uint8(ord("0"))


@lru_cache(maxsize=4096)
def guild_name(code: int, *groups: str) -> str:
    if code in (0, SOLUTION_CODE):
        return SOLUTION if code else NO_MASTERY
    places = [~code] if code < 0 else [place for place in range(len(groups)) if code >> place & 1]
    names = [groups[place] for place in places]
    word = groups[0].partition(" ")[0] + " "
    if all(name.startswith(word) and " " not in name.removeprefix(word) for name in groups):
        text = word + " ".join(name.removeprefix(word) for name in names)  # "address 1 2 5"
    else:
        text = " + ".join(names)
    if len(text.encode()) > NAME_BYTES or text in (SOLUTION, NO_MASTERY):
        text = "groups " + " ".join(str(place + 1) for place in places)
    return f"best at {text}" if code < 0 else text
