"""The engine's treatments, for a loop that is not ours."""

import warnings

import numpy as np

from niche_tui.arrays import Ints
from niche_tui.compiled import seeded
from niche_tui.errors import InputError
from niche_tui.hits import Hits
from niche_tui.recorder.matrices import Matrix, read_results
from niche_tui.records import Settings
from niche_tui.selection.parents import choose_parents
from niche_tui.spec.settings import checked_settings, idle_settings


def select_parents(
    hits: Matrix = None,
    count: int | None = None,
    treatment: str = "shared",
    *,
    errors: Matrix = None,
    tolerance: float | None = None,
    seed: int | None = None,
    generation: int | None = None,
    **settings: object,
) -> Ints:
    """The row numbers of `count` parents, by default as many as there are rows, drawn independently.

    The matrix is as for `Recorder.log`. `settings` are those of a run, such as `selection="tournament"`; `ramped`
    needs `generation` and `generations`. Equal seeds give equal draws, so pass a new one each generation.
    """
    matrix = Hits.of(read_results(hits, errors, tolerance).hits)
    given = {key: value.item() if isinstance(value, np.generic) else value for key, value in settings.items()}
    chosen = checked_settings(Settings, given | {"treatment": treatment})
    if chosen.treatment == "ramped" and (generation is None or not given.keys() & {"generations", "ramp_end"}):
        raise InputError("ramped changes as a run goes on, so it needs generation=... and generations=...")
    idle = idle_settings(chosen, given, [chosen.treatment])
    idle += [
        f"The setting {key} has no effect on a choice of parents." for key in given.keys() & {"population", "speed"}
    ]
    if "generations" in given and chosen.treatment != "ramped":
        idle.append("The setting generations has no effect here: only ramped uses it.")
    for sentence in idle:
        warnings.warn(sentence, stacklevel=2)
    if count is not None and count < 0:
        raise InputError(f"count must be 0 or more, not {count}.")
    return choose_parents(matrix, len(matrix) if count is None else count, chosen, generation or 0, seeded(seed))
