"""A caller's results, checked and turned into hits."""

from typing import Any, NamedTuple

import numpy as np

from niche_tui.common.arrays import Bools, Floats
from niche_tui.common.errors import InputError

Matrix = Any
"""Anything that numpy takes as (individuals, cases). A row may be None."""


class Results(NamedTuple):
    hits: Bools  # (individuals, cases)
    invalid: Bools  # (individuals,) those with no finite result at all


def read_results(hits: Matrix, errors: Matrix, tolerance: float | None, cases: int = 0) -> Results:
    """NaN and infinity are misses, whichever way they come. `cases` is the width to take if every row is None."""
    if (hits is None) == (errors is None):
        raise InputError("Give either hits, or errors=... with a tolerance.")
    if hits is None:
        if not (tolerance := tolerance or 0) >= 0:
            raise InputError(f"The tolerance must be 0 or more, not {tolerance}.")
        matrix = _matrix(errors, "errors", cases)
        finite = np.isfinite(matrix)
        return Results(finite & (np.abs(matrix) <= tolerance), np.asarray(~finite.any(axis=1)))
    if tolerance is not None:
        raise InputError("A tolerance applies to errors, not to hits. Pass the matrix as errors=...")
    if isinstance(hits, np.ndarray) and hits.dtype == bool and hits.ndim == 2 and hits.size:
        return Results(np.asarray(hits), np.zeros(len(hits), bool))  # without a copy eight times its size
    matrix = _matrix(hits, "hits", cases)
    finite = np.isfinite(matrix)
    if (neither := finite & (matrix != 0) & (matrix != 1)).any():
        individual, case = np.unravel_index(neither.argmax(), neither.shape)
        raise InputError(
            f"Hits must be 0 or 1, but individual {individual} has {matrix[individual, case]:g} on case {case}. "
            "If these are errors, pass them as errors=..., with a tolerance."
        )
    return Results(matrix == 1, np.asarray(~finite.any(axis=1)))


def _matrix(values: Matrix, what: str, cases: int) -> Floats:
    try:
        matrix = np.asarray(_without_none(values, cases), np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {what} must be numbers, in rows of one length: {error}") from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(
            f"The {what} need a row for each individual and a column for each case, but their shape is {matrix.shape}."
        )
    return matrix


def _without_none(rows: Matrix, cases: int) -> Matrix:
    """Each row of None becomes a row of NaN."""
    if getattr(rows, "ndim", 1) != 1 or not any(row is None for row in rows):
        return rows
    width = next((len(row) for row in rows if row is not None), cases)
    if not width:
        raise ValueError("every row is None, and the number of cases is not known yet. Give it as cases=...")
    return [np.full(width, np.nan) if row is None else row for row in rows]
