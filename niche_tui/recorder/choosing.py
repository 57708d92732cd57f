"""The engine's treatments, for a loop that is not ours."""

from typing import Any

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.checking import whole_number
from niche_tui.common.compiled import seeded, shuffle_front
from niche_tui.common.errors import InputError
from niche_tui.common.records import Offers, Settings
from niche_tui.measures.graded import GradedErrors
from niche_tui.problems.settings import checked_settings, warn_of_idle
from niche_tui.recorder.matrices import Matrix, read_results
from niche_tui.treatments.treatment import Contest, treatment_defaults, treatment_of


def select_parents(
    hits: Matrix = None,
    count: int | None = None,
    treatment: str = "shared",
    *,
    errors: Matrix = None,
    tolerance: Any = None,
    seed: int | None = None,
    generation: int | None = None,
    **settings: object,
) -> Ints:
    """The row numbers of `count` parents, by default as many as there are rows, in random order.

    The matrix is as for `Recorder.log`. `settings` are those of a run, such as `selection="tournament"`; `ramped`
    needs `generation` and `generations`. Equal seeds give equal draws, so pass a new one each generation.
    """
    results = read_results(hits, errors, tolerance).results
    offers = Offers(graded=isinstance(results, GradedErrors))
    defaults = treatment_defaults(offers)
    if offers.graded:  # rewards differ so little that proportionate selection would be nearly at random
        defaults["selection"] = "tournament"
    chosen = checked_settings(Settings, settings | {"treatment": treatment}, defaults)
    chooser = treatment_of(chosen)
    if chooser.KEEPS_PARENTS:
        raise InputError(f"{chosen.treatment} decides who survives, and not just who breeds. Use it with run().")
    if chooser.FOLLOWS_TIME and (generation is None or not settings.keys() & {"generations", *chooser.WHILE_CHOSEN}):
        raise InputError(f"{chosen.treatment} changes as a run goes on, so it needs generation=... and generations=...")
    count = len(results) if count is None else whole_number("count", count)
    if count < 0:
        raise InputError(f"count must be 0 or more, not {count}.")
    others = set(Settings.__struct_fields__) - {"sample"}
    warn_of_idle(chosen, offers, settings, [chosen.treatment], also=others)
    rng = seeded(seed)
    if 0 < chosen.sample < results.cases:
        shuffle_front(order := np.arange(results.cases), chosen.sample, rng)
        results = results.on_cases(order[: chosen.sample])
    contest = Contest(results, chosen, generation or 0)
    return chooser.select(contest, count, rng).parents
