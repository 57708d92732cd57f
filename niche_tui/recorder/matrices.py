"""A caller's results, checked and turned into hits."""

import numpy as np
from numpy.typing import ArrayLike

from niche_tui.arrays import Bools, Floats
from niche_tui.errors import InputError


def hit_matrix(hits: ArrayLike | None, errors: ArrayLike | None, tolerance: float | None) -> Bools:
    """(individuals, cases). NaN and infinity are misses, whichever way they come."""
    if (hits is None) == (errors is None):
        raise InputError("Give either hits, or errors=... with a tolerance.")
    if hits is None:
        if not (tolerance := tolerance or 0) >= 0:
            raise InputError(f"The tolerance must be 0 or more, not {tolerance}.")
        matrix = _matrix(errors, "errors")
        return np.asarray(np.isfinite(matrix) & (np.abs(matrix) <= tolerance))
    if tolerance is not None:
        raise InputError("A tolerance applies to errors, not to hits. Pass the matrix as errors=...")
    if isinstance(hits, np.ndarray) and hits.dtype == bool and hits.ndim == 2 and hits.size:
        return np.asarray(hits)  # without a copy eight times its size
    matrix = _matrix(hits, "hits")
    if (neither := np.isfinite(matrix) & (matrix != 0) & (matrix != 1)).any():
        individual, case = np.unravel_index(neither.argmax(), neither.shape)
        raise InputError(
            f"Hits must be 0 or 1, but individual {individual} has {matrix[individual, case]:g} on case {case}. "
            "If these are errors, pass them as errors=..., with a tolerance."
        )
    return np.asarray(matrix == 1)


def _matrix(values: ArrayLike | None, what: str) -> Floats:
    try:
        matrix = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {what} must be numbers, in rows of one length: {error}") from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(
            f"The {what} need a row for each individual and a column for each case, but their shape is {matrix.shape}."
        )
    return matrix
