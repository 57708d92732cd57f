"""Each tree node's output on every case. A row stays where it is for the node's life, and is then used again."""

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.measures.graded import Matrix
from niche_tui.problems.programs.trees import check_room

BLOCK = 32  # a row is a whole number of these, and starts on one, which suits the processor's vectors


def new_rows(first: Matrix, count: int) -> Matrix:
    """(count, cases or a few more), starting with these."""
    width = -(-first.shape[1] // BLOCK) * BLOCK
    memory = np.zeros(count * width + BLOCK, np.float32)
    start = -memory.ctypes.data // memory.itemsize % BLOCK
    rows = memory[start : start + count * width].reshape(count, width)
    rows[: len(first), : first.shape[1]] = first
    return rows


def free_rows(rows: Matrix, taken: Ints, wanted: int) -> tuple[Matrix, Ints]:
    """The rows, enlarged if need be, and the first `wanted` of them that are not taken."""
    if (needed := len(taken) + wanted) > len(rows):
        check_room(needed * rows.strides[0])
        rows = new_rows(rows, 2 * needed)
    free = np.ones(len(rows), bool)
    free[taken] = False
    return rows, np.flatnonzero(free)[:wanted]
