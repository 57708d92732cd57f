"""The product of each pair of rows, which is most of the work in a Newton step."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import at, kernel, measuring_kernel

FEW_ROWS = 48  # up to here, BLAS spends most of its time on arranging the rows
SPARSE = 1 / 64  # the share of entries that are not 0, below which it pays to visit only those


def products(rows: Floats, ridge: float = 0) -> Floats:
    """`rows @ rows.T`. Where the rows need not be independent, `ridge` raises each one's own by that share."""
    found = np.empty((len(rows), len(rows)))
    if len(rows) <= FEW_ROWS:
        _in_blocks(rows, found)
    elif np.mean(rows[1::8] != 0) < SPARSE:  # the first row may be a mixture of many
        _without_zeros(rows, np.empty(rows.shape[1], np.int64), found)
    else:
        np.matmul(rows, rows.T, out=found)
    found.ravel()[:: len(rows) + 1] *= 1 + ridge
    return found


@measuring_kernel
def _in_blocks(rows: Floats, found: Floats) -> None:
    """Three rows against three, so that each number that is read serves three products. The last row fills gaps."""
    last = len(rows) - 1
    for i in range(0, len(rows), 3):
        upper = i, min(i + 1, last), min(i + 2, last)
        for j in range(0, i + 1, 3):
            lower = j, min(j + 1, last), min(j + 2, last)
            ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
            for column in range(rows.shape[1]):
                a, b, c = rows[at(upper[0]), column], rows[at(upper[1]), column], rows[at(upper[2]), column]
                x, y, z = rows[at(lower[0]), column], rows[at(lower[1]), column], rows[at(lower[2]), column]
                ax, ay, az = ax + a * x, ay + a * y, az + a * z
                bx, by, bz = bx + b * x, by + b * y, bz + b * z
                cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
            for place, total in enumerate((ax, ay, az, bx, by, bz, cx, cy, cz)):
                one, other = upper[place // 3], lower[place % 3]
                found[one, other] = found[other, one] = total


@kernel
def _without_zeros(rows: Floats, columns: Ints, found: Floats) -> None:
    for i in range(len(rows)):
        count = 0
        for column in range(rows.shape[1]):
            if rows[i, column] != 0:
                columns[count] = column
                count += 1
        for j in range(i, len(rows)):
            total = 0.0
            for place in range(count):
                total += rows[i, at(columns[place])] * rows[j, at(columns[place])]
            found[i, j] = found[j, i] = total
