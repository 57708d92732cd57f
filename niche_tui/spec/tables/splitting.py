"""Dividing a table into training rows and held-out rows."""

import random

import numpy as np

from niche_tui.arrays import Ints
from niche_tui.spec.tables.columns import Table


def shuffled(count: int, seed: int) -> Ints:
    """Python promises that `random()` gives the same numbers in every release; neither its shuffle nor numpy does."""
    draw = random.Random(seed).random
    return np.argsort([draw() for _ in range(count)], kind="stable")


def split_rows(table: Table, share: float, seed: int) -> tuple[Ints, Ints]:
    """A test file's rows are the held-out ones. Otherwise `share` of each class is, as nearly as can be done while
    identical rows stay together and each class keeps a training row."""
    rows = np.arange(table.rows + table.test_rows)
    if table.test_rows or not share:
        return rows[: table.rows], rows[table.rows :]
    leaders, sizes = np.unique(table.twins, return_counts=True)
    classes = table.classes[leaders]
    totals = np.bincount(classes, sizes)
    room, left = (share * totals).tolist(), totals.tolist()
    held = np.zeros(table.rows, bool)
    order = shuffled(len(leaders), seed)
    for leader, kind, size in zip(*(array[order].tolist() for array in (leaders, classes, sizes)), strict=True):
        if size / 2 <= room[kind] and size < left[kind]:
            held[leader] = True
            room[kind] -= size
            left[kind] -= size
    return rows[~held[table.twins]], rows[held[table.twins]]
