"""The least of a convex quadratic over amounts that cannot be negative, by Lawson and Hanson's active sets.

Unlike scipy's `nnls`, it starts from a guess, so a Newton step pays only for the niches that come or go.
"""

import math

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import kernel, signed

FLAT = 1e-12  # a slope that may be rounding noise


def minimise(curvature: Floats, pull: Floats, guess: Floats) -> Floats:
    """The `x >= 0` with the least `x @ curvature @ x / 2 - pull @ x`. The curvature must be positive definite."""
    count, x = len(guess), guess.copy()
    _minimise(curvature, pull, x, np.empty((count, count)), np.empty(count, np.int64), np.empty(count))
    return x


@kernel
def _minimise(curvature: Floats, pull: Floats, x: Floats, root: Floats, free: Ints, room: Floats) -> None:
    """The first `size` of `free` may be above 0, and `root` is the upper Cholesky factor of their curvature."""
    size = signed(0)
    for i in range(len(x)):
        if x[i] > 0:
            size = _add(curvature, root, free, size, i, room)
    for _ in range(5 * len(x)):
        for place in range(size):
            room[place] = pull[free[place]]
        _solve_forwards(root, size, room)
        length, blocking = 1.0, -1
        for place in range(size - 1, -1, -1):
            aim, now = room[place], x[free[place]]
            for later in range(place + 1, size):
                aim -= root[place, np.uint64(later)] * room[np.uint64(later)]
            aim /= root[place, place]
            room[place] = aim
            if aim < 0 and now <= length * (now - aim):
                length, blocking = now / (now - aim), place
        for place in range(size):
            moved = x[free[place]] + length * (room[place] - x[free[place]])
            x[free[place]] = moved if moved > 0 and place != blocking else 0.0
        if blocking >= 0:
            size = _remove(root, free, size, blocking)
            if length == 0 and blocking == size:  # the one that has just entered cannot rise: only noise is left
                return
        else:
            entering = _steepest(curvature, pull, x, free, size, room)
            if entering < 0:
                return
            size = _add(curvature, root, free, size, entering, room)


@kernel
def _steepest(curvature: Floats, pull: Floats, x: Floats, free: Ints, size: int, slopes: Floats) -> int:
    """Of those that are held at 0, the one that most wants to rise, or -1 if none does."""
    for i in range(len(x)):
        slopes[i] = pull[i]
    for place in range(size):
        row, amount = curvature[free[place]], x[free[place]]
        for i in range(len(x)):
            slopes[i] -= amount * row[i]
        slopes[free[place]] = -np.inf
    steepest, slope = -1, FLAT
    for i in range(len(x)):
        if slopes[i] > slope:
            steepest, slope = i, slopes[i]
    return steepest


@kernel
def _solve_forwards(root: Floats, size: int, values: Floats) -> None:
    for place in range(size):
        value = values[place] / root[place, place]
        values[place] = value
        for later in range(np.uint64(place + 1), np.uint64(size)):
            values[later] -= value * root[place, later]


@kernel
def _add(curvature: Floats, root: Floats, free: Ints, size: int, entering: int, column: Floats) -> int:
    for place in range(size):
        column[place] = curvature[entering, free[place]]
    _solve_forwards(root, size, column)
    rest, least = curvature[entering, entering], 1e-15 * curvature[entering, entering]
    for place in range(size):
        root[place, size] = column[place]
        rest -= column[place] * column[place]
    root[size, size], free[size] = math.sqrt(rest if rest > least else least), entering
    return size + 1


@kernel
def _remove(root: Floats, free: Ints, size: int, leaving: int) -> int:
    """Drops a column, and makes the factor triangular again by Givens rotations."""
    size -= 1
    for row in range(size + 1):
        for column in range(np.uint64(leaving), np.uint64(size)):
            root[row, column] = root[row, column + np.uint64(1)]
    for place in range(leaving, size):
        free[place] = free[place + 1]
        upper, lower = root[place], root[place + 1]
        length = math.sqrt(upper[place] * upper[place] + lower[place] * lower[place])
        cosine, sine = upper[place] / length, lower[place] / length
        for column in range(np.uint64(place), np.uint64(size)):
            a, b = upper[column], lower[column]
            upper[column], lower[column] = cosine * a + sine * b, cosine * b - sine * a
    return size
