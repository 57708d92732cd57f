"""A caller's results, checked and turned into hits or graded errors."""

from typing import Any, NamedTuple

import numpy as np

from niche_tui.common.arrays import Bools, Floats
from niche_tui.common.errors import InputError
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.hits import Hits
from niche_tui.measures.results import CaseResults

Matrix = Any
"""Anything that numpy takes as (individuals, cases). A row may be None."""


class Logged(NamedTuple):
    results: CaseResults
    invalid: Bools  # (individuals,) those with no finite result at all


def read_results(hits: Matrix, errors: Matrix, tolerance: Any, cases: int = 0) -> Logged:
    """NaN and infinity are the worst, whichever way they come. `cases` is the width to take if every row is None."""
    if (hits is None) == (errors is None):
        raise InputError("Give either hits, or errors=...")
    if hits is None:
        matrix = _matrix(errors, "errors", cases)
        finite = np.isfinite(matrix)
        invalid = np.asarray(~finite.any(axis=1))
        if tolerance is None:
            return Logged(GradedErrors.of(matrix), invalid)
        return Logged(Hits.of(finite & (np.abs(matrix) <= read_tolerance(tolerance, matrix.shape[1]))), invalid)
    if tolerance is not None:
        raise InputError("A tolerance applies to errors, not to hits. Pass the matrix as errors=...")
    if isinstance(hits, np.ndarray) and hits.dtype == bool and hits.ndim == 2 and hits.size:
        return Logged(Hits.of(hits), np.zeros(len(hits), bool))  # without a copy eight times its size
    matrix = _matrix(hits, "hits", cases)
    finite = np.isfinite(matrix)
    if (neither := finite & (matrix != 0) & (matrix != 1)).any():
        individual, case = np.unravel_index(neither.argmax(), neither.shape)
        raise InputError(
            f"Hits must be 0 or 1, but individual {individual} has {matrix[individual, case]:g} on case {case}. "
            "If these are errors, pass them as errors=..."
        )
    return Logged(Hits.of(matrix == 1), np.asarray(~finite.any(axis=1)))


def read_tolerance(tolerance: Any, cases: int) -> Floats:
    """One number, or one for each case."""
    try:
        values = np.asarray(tolerance, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"The tolerance must be a number, or one for each case, not {tolerance!r}.") from None
    if values.shape not in ((), (cases,)):
        raise InputError(f"There are {values.size:,} tolerances for {cases:,} cases. Give one, or one for each.")
    if not (values >= 0).all():
        raise InputError(f"The tolerance must be 0 or more, not {values.min():g}.")
    return values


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
