"""From a table's columns to the numbers that a formula is made of, and their names."""

import keyword
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.records import Input
from niche_tui.tables.cells import number_text
from niche_tui.tables.columns import Column, Table

MOST_CATEGORIES = 20  # of one column, the commonest


class Terminal(NamedTuple):
    """A leaf of a tree: `(input - centre) / scale`. Without an input it is the number `centre`."""

    name: str = ""
    centre: float = 0.0
    scale: float = 1.0


class Inputs:
    """Only the `training` rows decide what they are."""

    def __init__(self, table: Table, training: Ints) -> None:
        self._table = table
        self._places = {column.name: place for place, column in enumerate(table.columns)}
        self.named: dict[str, Input] = {}
        self.terminals: list[Terminal] = []  # of about unit size, whatever the columns' units
        # A column whose name needs no change keeps it, whichever other names come to look the same.
        taken = {name for name in table.names if name == _identifier(name)} | _reserved()
        for column, values in zip(table.columns, table.values, strict=True):
            for wanted, meaning in _inputs_of(column, values[training]):
                name = _identifier(wanted)
                if name != column.name or name in _reserved():
                    while name in taken:
                        name += "_"
                taken.add(name)
                self.named[name] = meaning
                self.terminals += _terminals(name, meaning, column, input_values(meaning, column, values[training]))

    def values(self, name: str, rows: Ints) -> Floats:
        place = self._places[self.named[name].column]
        return input_values(self.named[name], self._table.columns[place], self._table.values[place, rows])

    def of_terminal(self, terminal: Terminal, rows: Ints) -> Floats:
        if not terminal.name:
            return np.full(len(rows), terminal.centre)
        return (self.values(terminal.name, rows) - terminal.centre) / terminal.scale

    def meaning(self, name: str) -> str:
        """In words, or the name itself if it is simply that column."""
        meaning = self.named[name]
        place = self._places[meaning.column]
        if meaning.gap or meaning.category is not None:
            return f"1 if {meaning.column} is {'missing' if meaning.gap else meaning.category}, else 0"
        words = meaning.column
        if self._table.columns[place].dates:
            words += " in days since 1970-01-01"
        if np.isnan(self._table.values[place]).any():
            words += f", or {number_text(meaning.fill)} if it is missing"
        return words


def input_values(meaning: Input, column: Column, values: Floats) -> Floats:
    """From the values of its column."""
    if meaning.gap:
        return np.isnan(values).astype(float)
    if meaning.category is not None:
        return np.asarray(values == column.categories.index(meaning.category), float)
    return np.where(np.isnan(values), meaning.fill, values)


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Safe from overflow, and with a deviation of just 0 if the values are all equal."""
    peak = float(np.abs(values).max())
    if not peak:
        return 0.0, 0.0
    return float((values / peak).mean()) * peak, float((values / peak).std()) * peak


def _inputs_of(column: Column, values: Floats) -> Iterator[tuple[str, Input]]:
    known = values[~np.isnan(values)]
    if column.categories:
        sizes = np.bincount(known.astype(np.int64))
        for kind in np.argsort(-sizes, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(sizes))]:
            category = column.categories[kind]
            yield f"{column.name}_{category}", Input(column.name, category=category)
    else:
        yield column.name, Input(column.name, float(np.sort(known)[len(known) // 2]) if len(known) else 0.0)
    if len(known) < len(values):
        yield f"{column.name}_missing", Input(column.name, gap=True)


def _terminals(name: str, meaning: Input, column: Column, values: Floats) -> list[Terminal]:
    """A number comes in two forms: from 0, for laws that are products, and from its mean, for all else.

    Centres and scales are round numbers, and are left out where they would do little, so that formulas stay plain.
    """
    mean, deviation = mean_and_deviation(values)
    if not deviation:
        return []
    if meaning.gap or meaning.category is not None:
        return [Terminal(name)]
    if abs(mean) < deviation / 2:
        return [Terminal(name, 0.0, _round_scale(deviation))] * 2
    centre = round(mean, -int(f"{deviation:e}".partition("e")[2]))
    centred = Terminal(name, centre, _round_scale(deviation))
    if column.dates or abs(mean) > 10 * deviation:
        return [centred] * 2
    return [centred, Terminal(name, 0.0, _round_scale(max(abs(mean), deviation)))]


def _round_scale(size: float) -> float:
    return 1.0 if 0.5 <= size <= 2 else float(f"{size:.1g}")


def _identifier(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)  # as Python reads a name
    if text.isidentifier() and all(letter.isalnum() or letter == "_" for letter in text):
        return text
    kept = "".join(letter if letter.isalnum() and f"_{letter}".isidentifier() else " " for letter in text)
    name = "_".join(kept.split())
    return name if name.isidentifier() else f"x_{name}"


@cache
def _reserved() -> set[str]:
    """Python's keywords, and the names that sympy reads as its own constants and functions."""
    return {*keyword.kwlist, *Path(__file__).with_name("reserved.txt").read_text().split()}
