"""The engine's treatments, for a loop that is not ours."""

import numpy as np
from numpy.typing import ArrayLike

from niche_tui.arrays import Ints
from niche_tui.compiled import seeded
from niche_tui.errors import InputError
from niche_tui.hits import Hits
from niche_tui.recorder.matrices import hit_matrix
from niche_tui.records import Settings
from niche_tui.selection.parents import choose_parents
from niche_tui.spec.settings import checked_settings


def select_parents(
    hits: ArrayLike | None = None,
    count: int | None = None,
    treatment: str = "shared",
    *,
    errors: ArrayLike | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    generation: int | None = None,
    **settings: object,
) -> Ints:
    """The row numbers of `count` parents, by default as many as there are rows, drawn independently.

    The matrix is as for `Recorder.log`. `settings` are those of a run, such as `selection="tournament"`; `ramped`
    needs `generation` and `generations`. Equal seeds give equal draws, so pass a new one each generation.
    """
    matrix = Hits.of(hit_matrix(hits, errors, tolerance))
    given = {key: value.item() if isinstance(value, np.generic) else value for key, value in settings.items()}
    chosen = checked_settings(Settings, given | {"treatment": treatment})
    if chosen.treatment == "ramped" and (generation is None or not given.keys() & {"generations", "ramp_end"}):
        raise InputError("ramped changes as a run goes on, so it needs generation=... and generations=...")
    if count is not None and count < 0:
        raise InputError(f"count must be 0 or more, not {count}.")
    return choose_parents(matrix, len(matrix) if count is None else count, chosen, generation or 0, seeded(seed))
