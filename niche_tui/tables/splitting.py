"""Dividing a table into training rows and held-out rows."""

import random

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.tables.columns import Table


def shuffled(count: int, seed: int) -> Ints:
    """Python promises that `random()` gives the same numbers in every release; neither its shuffle nor numpy does."""
    draw = random.Random(seed).random
    return np.argsort([draw() for _ in range(count)], kind="stable")


def split_rows(table: Table, share: float, seed: int) -> tuple[Ints, Ints]:
    """A test file's rows are the held-out ones. Otherwise `share` of each class is, but each keeps a training row."""
    rows = np.arange(table.rows + table.test_rows)
    if table.test_rows or not share:
        return rows[: table.rows], rows[table.rows :]
    order = shuffled(table.rows, seed)
    classes = table.classes if table.target.categories else np.zeros(table.rows, np.int64)
    order = order[np.argsort(classes[order], kind="stable")]
    sizes = np.bincount(classes)
    # Rounding the running total keeps the whole at `share`, even when every class is small.
    quotas = np.minimum(np.diff(np.rint(share * sizes.cumsum()), prepend=0), sizes - 1)
    place_in_class = rows - np.repeat(sizes.cumsum() - sizes, sizes)
    held = np.zeros(table.rows, bool)
    held[order] = place_in_class < np.repeat(quotas, sizes)
    return rows[~held], rows[held]
