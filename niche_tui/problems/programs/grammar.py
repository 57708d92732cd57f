"""Grammars as data: from the productions in a problem file to the tables that the tree kernels read."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.common.errors import InputError, unknown

MAX_DEPTH = 30
MAX_NODES = 10_000
MAX_SYMBOLS = 32
MAX_PRODUCTIONS = 500
PASS = -1
"""The operator of a production that has just one symbol."""


class Production(NamedTuple):
    symbol: int
    operator: int
    # A terminal is its number, from 1; a nonterminal is the complement (~) of its number.
    arguments: tuple[int, ...]


class Grammar:
    """Nonterminal 0 is the start symbol. Depth counts nonterminals, so a production of terminals has depth 1."""

    def __init__(
        self,
        start: str,
        productions: Mapping[str, Sequence[str]],
        arities: Mapping[str, int],
        terminals: Sequence[str],
        supplied: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """`supplied` are the productions that the kind adds to the user's. They count towards no limit."""
        if start not in productions:
            raise unknown("start symbol", start, productions)
        if len(productions) > MAX_SYMBOLS or sum(map(len, productions.values())) > MAX_PRODUCTIONS:
            raise InputError(f"A grammar may have {MAX_SYMBOLS} nonterminals and {MAX_PRODUCTIONS} productions.")
        for name in productions.keys() & {*arities, *terminals}:
            raise InputError(f"grammar.{name} has the name of an input or a primitive. Give it another.")
        productions = {**(supplied or {}), **productions}
        self.symbols = [start, *sorted(productions.keys() - {start})]
        self.operators = list(arities)
        self.terminals = list(terminals)
        self._arities = arities
        self._codes = {name: ~i for i, name in enumerate(self.symbols)} | {t: i + 1 for i, t in enumerate(terminals)}
        self.productions = [self._parse(symbol, text) for symbol in self.symbols for text in productions[symbol]]
        self._simplest = next(iter(supplied or terminals))
        self.least_depth = self._least_depths()
        self.mean_sizes = cache(self._mean_sizes)

    def _parse(self, symbol: str, text: str) -> Production:
        place = f"grammar.{symbol}"
        words = text.replace("(", " ").replace(")", " ").split()
        if not words:
            raise InputError(f"{place} has an empty production.")
        operator = PASS
        if len(words) > 1 or words[0] in self._arities:
            name, *words = words
            if name not in self._arities:
                raise unknown("primitive", name, self._arities, place)
            if len(words) != self._arities[name]:
                raise InputError(f"'{text}' in {place} needs exactly {self._arities[name]} symbols after '{name}'.")
            operator = self.operators.index(name)
        for word in words:
            if word not in self._codes:
                raise unknown("symbol", word, self._codes, place)
        return Production(self.symbols.index(symbol), operator, tuple(self._codes[word] for word in words))

    def _least_depths(self) -> list[int]:
        depths = [MAX_DEPTH + 1] * len(self.symbols)
        for _ in self.symbols:
            for production in self.productions:
                depths[production.symbol] = min(depths[production.symbol], _depth(production, depths))
        if endless := [name for name, depth in zip(self.symbols, depths, strict=True) if depth > MAX_DEPTH]:
            raise InputError(
                f"The grammar cannot terminate: no derivation from {', '.join(f'grammar.{name}' for name in endless)} "
                f"ever ends. Add a production of terminals alone, such as '{self._simplest}'."
            )
        return depths

    def options(self, deepest: int) -> list[list[list[list[int]]]]:
        """`[full][depth][symbol]`: the productions to draw from with that much depth left.

        Growing draws from all that fit. A full tree draws from those of them that can reach deepest.
        """
        table: list[list[list[list[int]]]] = [[[[] for _ in self.symbols]], [[[] for _ in self.symbols]]]
        reach = [0] * len(self.symbols)
        for depth in range(1, deepest + 1):
            fitting: list[dict[int, int]] = [{} for _ in self.symbols]
            for number, production in enumerate(self.productions):
                if _depth(production, self.least_depth) <= depth:
                    fitting[production.symbol][number] = _depth(production, reach)
            reach = [max(fits.values(), default=0) for fits in fitting]
            table[0].append([list(fits) for fits in fitting])
            table[1].append([[n for n in fits if fits[n] == most] for fits, most in zip(fitting, reach, strict=True)])
        return table

    def _mean_sizes(self, deepest: int) -> Floats:
        """`[full, depth]`: the expected number of nodes in a new tree."""
        sizes = np.zeros((2, deepest + 1, len(self.symbols)))
        for full, by_depth in enumerate(self.options(deepest)):
            for depth, by_symbol in enumerate(by_depth):
                for symbol, numbers in enumerate(by_symbol):
                    if numbers:
                        below = [~a for n in numbers for a in self.productions[n].arguments if a < 0]
                        sizes[full, depth, symbol] = 1 + sizes[full, depth - 1, below].sum() / len(numbers)
        return sizes[:, :, 0]


def _depth(production: Production, depths: list[int]) -> int:
    return 1 + max((depths[~argument] for argument in production.arguments if argument < 0), default=0)
