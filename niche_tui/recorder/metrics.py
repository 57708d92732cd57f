"""A user's own figures for a generation."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from niche_tui.common.errors import InputError
from niche_tui.common.records import FIGURES, MAX_METRICS

LONGEST_NAME = 40
TAKEN = {*FIGURES, "problem", "seed", "treatment"}  # the other columns of the table of frames


def read_metrics(metrics: Any, earlier: Collection[str]) -> dict[str, float | None]:
    """A value that is None or not finite leaves a gap. `earlier` are the names that the session has already."""
    if not isinstance(metrics, Mapping):
        raise InputError(f"metrics= needs a dict, such as {{'test_error': 0.3}}, not {type(metrics).__name__}.")
    values: dict[str, float | None] = {}
    for key, value in metrics.items():
        if (name := str(key)) in TAKEN or not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"A metric needs a name of 1 to {LONGEST_NAME} characters that frames lack, not '{name}'.")
        try:
            number = math.nan if value is None else float(value)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"The metric '{name}' must be one number, not {value!r}.") from None
        values[name] = number if abs(number) < 1e300 else None
    if len({*earlier, *values}) > MAX_METRICS:
        raise InputError(f"A session can have {MAX_METRICS} metrics.")
    return values
