"""McKay's gradual change from shared to raw fitness."""

import numpy as np

from niche_tui.arrays import Floats
from niche_tui.hits import Hits
from niche_tui.records import Settings
from niche_tui.selection import raw, shared


def ends(settings: Settings, chosen_at: int) -> tuple[float, float]:
    """The ramp's start and end: as set, or else the middle half of the generations that remain."""
    quarter = (settings.generations - chosen_at) / 4
    return (
        chosen_at + quarter if settings.ramp_start is None else settings.ramp_start,
        settings.generations - quarter if settings.ramp_end is None else settings.ramp_end,
    )


def score(hits: Hits, settings: Settings, generation: int) -> Floats:
    start, end = ends(settings, 0)
    if generation <= start:
        return shared.score(hits, settings, generation)
    if generation >= end:
        return raw.score(hits, settings, generation)
    before, after = (_scaled(t.score(hits, settings, generation), hits, settings) for t in (shared, raw))
    return before + (after - before) * ((generation - start) / (end - start))


def _scaled(scores: Floats, hits: Hits, settings: Settings) -> Floats:
    """McKay equalises ranges. Proportionate selection would then never draw the weakest, so it equalises means."""
    if settings.selection == "proportionate":
        return scores / (float(np.average(scores, weights=hits.copies)) or 1.0)
    low, high = float(scores.min()), float(scores.max())
    # Scores that differ only by rounding are equal, and must not be stretched apart.
    return (scores - low) / (high - low) if high - low > 1e-12 * high else np.zeros(len(scores))
