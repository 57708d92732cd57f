"""McKay's gradual change from shared to raw fitness."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError
from niche_tui.common.records import Amount, Settings, Values
from niche_tui.treatments.raw import Raw
from niche_tui.treatments.selection import draw_parents
from niche_tui.treatments.shared import Shared, share_continuously
from niche_tui.treatments.treatment import Contest, Treatment


class Ramped(Treatment, frozen=True, kw_only=True):
    SUMMARY = "Shared for a quarter of the run, raw for the last quarter, a blend between."
    KEEPS_NICHES = True
    NEEDS_CASES = True
    SHARES = True
    FOLLOWS_TIME = True
    WHILE_CHOSEN = ("ramp_start", "ramp_end")

    # The generations at which it leaves shared fitness, and reaches raw.
    ramp_start: Amount | None = None
    ramp_end: Amount | None = None

    def check(self) -> None:
        start, end = self.ramp_start, self.ramp_end
        if (start is None) != (end is None) or (start or 0) > (end or 0):
            raise InputError("Set both ramp_start and ramp_end, in that order of size, or neither.")

    def on_choice(self, settings: Settings, generation: int) -> Values:
        """The ends are fixed now, so that extending the run later does not move them."""
        start, end = self._ends(settings, generation)
        return {"ramp_start": start, "ramp_end": end}

    def note(self) -> str:
        if self.ramp_start is None or self.ramp_end is None:
            return ""
        return f"Shared until {self.ramp_start:g}, raw from {self.ramp_end:g}."

    def score(self, contest: Contest) -> Floats:
        start, end = self._ends(contest.settings, 0)
        if contest.generation <= start:
            return Shared().score(contest)
        if contest.generation >= end:
            return Raw().score(contest)
        before, after = _scaled(Shared().score(contest), contest), _scaled(Raw().score(contest), contest)
        return before + (after - before) * ((contest.generation - start) / (end - start))

    def select_continuously(self, contest: Contest, count: int, rng: Rng) -> Ints:
        start, end = self._ends(contest.settings, 0)
        if contest.generation <= start:
            return Shared().select_continuously(contest, count, rng)
        if contest.generation >= end:
            return draw_parents(Raw().score(contest), count, contest.settings, rng)
        # The raw part, stretched to the range that the shared part has in this generation.
        odds = (contest.generation - start) / (end - contest.generation)
        bonuses = _scaled(Raw().score(contest), contest) * np.ptp(Shared().score(contest)) * odds
        return share_continuously(contest, bonuses, count, rng)

    def _ends(self, settings: Settings, chosen_at: int) -> tuple[float, float]:
        """As set, or else around the middle half of the generations that remain."""
        if self.ramp_start is not None and self.ramp_end is not None:
            return self.ramp_start, self.ramp_end
        quarter = (settings.generations - chosen_at) / 4
        return chosen_at + quarter, settings.generations - quarter


def _scaled(scores: Floats, contest: Contest) -> Floats:
    """McKay equalises ranges. Proportionate selection would then never draw the weakest, so it equalises means."""
    if not contest.settings.in_tournaments:
        return scores / (float(np.average(scores, weights=contest.results.copies)) or 1.0)
    low, high = float(scores.min()), float(scores.max())
    # Scores that differ only by rounding are equal, and must not be stretched apart.
    return (scores - low) / (high - low) if high - low > 1e-12 * high else np.zeros(len(scores))
