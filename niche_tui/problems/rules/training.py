"""A table's training rows as packed sets, with what each row weighs."""

import numpy as np

from niche_tui.common.arrays import Bools, Floats, Ints, Words, pack
from niche_tui.tables.columns import Table

CLASS_WEIGHT = 2**40  # weights are whole numbers, so that their sums are exact and quick


class TrainingRows:
    """Each row has a *slot*, its bit in a packed set, and all the rows in one word weigh the same.

    Row `r` has slot `r`, unless the classes are `balanced`. Then a word that would hold several classes is repeated,
    once for each, and its other slots stay empty. Rows should come sorted by class, so that few words are.
    """

    def __init__(self, table: Table, rows: Ints, balanced: bool) -> None:
        self.values: Floats = np.ascontiguousarray(table.values[:, rows])
        self.classes = table.classes[rows]
        self.balanced = balanced
        class_count = len(table.target.categories)
        self.class_sizes = np.bincount(self.classes, minlength=class_count)
        self.class_weights: Ints = np.ones(class_count, np.int64)
        word, bit = np.divmod(np.arange(len(rows)), 64)
        labels = word * class_count
        if balanced:
            self.class_weights = CLASS_WEIGHT // np.maximum(self.class_sizes, 1)
            labels += self.classes
        _, first_rows, own_word = np.unique(labels, return_index=True, return_inverse=True)
        self.slots: Ints = own_word * 64 + bit
        self.weights: Ints = self.class_weights[self.classes[first_rows]]  # (words,) of one row in each
        self.total_weight = int(self.class_weights @ self.class_sizes)
        self._first_copies = np.unique(word[first_rows], return_index=True)[1]
        self.everyone = self.packed(np.ones(len(rows), bool))
        self.of_class = np.array([self.packed(self.classes == kind) for kind in range(class_count)])

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def effective_count(self) -> float:
        """How many rows of equal weight would be as much evidence (Kish's effective sample size)."""
        return float(self.total_weight**2 / (self.class_weights.astype(float) ** 2 @ self.class_sizes))

    def packed(self, chosen: Bools) -> Words:
        """(rows,) -> (words,)"""
        if not self.balanced:
            return pack(chosen)
        bits = np.zeros(len(self.weights) * 64, bool)
        bits[self.slots] = chosen
        return pack(bits)

    def by_row(self, sets: Words) -> Words:
        """(sets, words) packed again, so that row `r` is bit `r`."""
        return np.bitwise_or.reduceat(sets, self._first_copies, axis=1) if self.balanced else sets
