"""Guilds: individuals that have mastered the same groups of cases. Unlike exact niches, they last."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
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
    codes, guild_of = np.unique(codes, return_inverse=True)
    shares, resting = (np.bincount(guild_of, each) for each in (niches.shares, niches.equilibrium.shares))
    listed = np.argsort(-np.where(codes == SOLUTION_CODE, 2, shares), kind="stable")[:MAX_NICHES]
    listed = listed[np.argsort(-shares[listed], kind="stable")]
    means = ((guild_of == listed[:, None]) * niches.shares) @ skills / shares[listed, None]
    return [
        Guild(guild_name(code, *groups), _rounded(share, 6), _rounded(equilibrium, 4), digits.tobytes().decode())
        for code, share, equilibrium, digits in zip(
            codes[listed].tolist(), shares[listed].tolist(), resting[listed].tolist(), skill_digits(means), strict=True
        )
    ]


def skills_of(results: CaseResults, groups: dict[str, Ints], chance: Sequence[float | None]) -> Floats:
    """(rows, groups) how far each has come from chance, at 0, to perfect, at 1. An unmeasured group is at chance."""
    start = np.minimum(np.array(chance, float), 1 - 1e-9)
    means = results.group_means(list(groups.values()))
    return np.asarray(np.nan_to_num((means - start) / (1 - start)).clip(0, 1))


def mastery(skills: Floats) -> Ints:
    """(rows,) with a bit for each group that is mastered."""
    return np.asarray((skills >= MASTERY - 1e-9) @ (1 << np.arange(skills.shape[1])))


def guild_codes(skills: Floats, solving: Ints) -> Ints:
    """(rows,) each one's guild."""
    mastered = mastery(skills)
    # Those with no mastery go by their best group, or a takeover among them would look just like diversity.
    leaning = np.where(skills.max(axis=1) >= LEAST_LEANING, ~skills.argmax(axis=1), 0)
    codes = np.where(mastered, mastered, leaning)
    codes[solving] = SOLUTION_CODE
    return codes


def skill_digits(skills: Floats) -> NDArray[np.uint8]:
    """Each in tenths, as the character that a `Guild` has for it."""
    return np.clip(skills * 10 + 1e-6, 0, 9).astype(np.uint8) + np.uint8(ord("0"))


def _rounded(share: float, digits: int) -> float:
    return min(round(share, digits), 1.0)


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
