"""Formulas that predict a number in a user's table."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import msgspec
import numpy as np
from msgspec import Meta, field

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError, unknown
from niche_tui.common.records import Champion, Formula, Offers
from niche_tui.common.text import counted
from niche_tui.problems.formulas.inputs import Inputs, Terminal, input_values
from niche_tui.problems.formulas.steps import PRIMITIVES, evaluate
from niche_tui.problems.problem import Case, Predictions, Scatter
from niche_tui.problems.programs.grammar import MAX_NODES, Grammar
from niche_tui.problems.programs.problem import Depth, ProgramSettings, bytes_per_tree, check_depths
from niche_tui.problems.tabular import HeldOut, TabularProblem
from niche_tui.tables.cells import numbers_in
from niche_tui.tables.new_rows import read_new_rows
from niche_tui.tables.options import Source
from niche_tui.tables.splitting import shuffled

if TYPE_CHECKING:
    from niche_tui.problems.population import Population

INPUT, CONSTANT = "INPUT", "CONSTANT"  # the nonterminals that every grammar is given
GRAMMAR = {"EXPR": ["+ EXPR EXPR", "- EXPR EXPR", "* EXPR EXPR", "aq EXPR EXPR", INPUT, INPUT, INPUT, CONSTANT]}
CONSTANTS = (-2.0, -1.0, -0.5, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0)
BANDS = 6  # of the target's values, as groups of cases
Cases = Annotated[int, Meta(ge=10, le=100_000)]


class FormulaSettings(ProgramSettings, frozen=True, kw_only=True):
    initial_depth: Depth = 6
    max_depth: Depth = 12
    max_size: Annotated[int, Meta(ge=2, le=MAX_NODES)] = 100  # nodes of the derivation tree
    held_out: HeldOut = 0.3  # unless there is a test file
    cases: Cases = 1000  # the most training rows that are cases


class FormulaProblem(TabularProblem, kw_only=True):
    SETTINGS = FormulaSettings
    OFFERS = Offers(graded=True, held_out=True)
    INDIVIDUALS = "formulas"
    SIZE_UNIT = "node"
    KIND = "formulas"
    TARGET = "number"

    grammar: dict[str, list[str]] = field(default_factory=dict)
    start: str = ""  # the grammar's first key, unless given
    most_cases: Cases = 1000  # the program fills this in, from the setting

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        contents = super().complete(contents, folder)
        return {"start": next(iter(contents.get("grammar", {})), "")} | contents

    def check(self) -> None:
        _ = self.examples().values, self.examples().numbers, self._words

    def check_settings(self, settings: FormulaSettings) -> None:
        check_depths(self.parsed, settings)

    def for_run(self, settings: Any) -> Self:
        problem = super().for_run(settings)
        if problem.most_cases == settings.cases:
            return problem
        return msgspec.structs.replace(problem, most_cases=settings.cases)

    def populate(self, settings: FormulaSettings, rng: Rng) -> "Population":
        from niche_tui.problems.formulas.population import FormulaPopulation

        return FormulaPopulation(self, settings, rng)

    @cached_property
    def cases(self) -> Ints:
        """The training rows that selection works on, in order of their targets."""
        rows, table = self.divided[0], self.examples()
        if len(rows) > self.most_cases:
            rows = rows[shuffled(len(rows), 0)[: self.most_cases]]
        if table.numbers[rows].min() == table.numbers[rows].max():
            raise InputError(
                f"The target, {table.target.name}, is {table.target.text(table.numbers[rows[0]])} throughout the "
                f"{counted(len(rows), 'row')} to train on, so there is nothing for a formula to explain."
            )
        return rows[np.argsort(table.numbers[rows], kind="stable")]

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.examples(), self.divided[0])

    @cached_property
    def _words(self) -> dict[str, Terminal]:
        """The columns and numbers that the file's grammar names. They stand for themselves, unscaled."""
        words: dict[str, Terminal] = {}
        for symbol, productions in self.grammar.items():
            named = self.inputs.named.items()
            columns = [name for name, meaning in named if meaning.category is None and not meaning.gap]
            known = dict.fromkeys([*self.grammar, INPUT, CONSTANT, *PRIMITIVES])
            for text in productions:
                for place, word in enumerate(parts := text.replace("(", " ").replace(")", " ").split()):
                    if word in known or (place == 0 and len(parts) > 1):
                        continue
                    if word in columns:
                        words[word] = Terminal(word)
                    elif number := numbers_in([word], "."):
                        words[word] = Terminal(centre=number[word])
                    else:
                        symbols = [*self.grammar, INPUT, CONSTANT, *columns]
                        raise unknown("symbol", word, symbols, f"grammar.{symbol}")
        return dict(sorted(words.items()))

    @cached_property
    def terminals(self) -> list[Terminal]:
        """As `parsed` numbers them."""
        inputs = self.inputs.terminals or [Terminal(centre=1.0)]
        return [*(Terminal(centre=number) for number in CONSTANTS), *inputs, *self._words.values()]

    @cached_property
    def parsed(self) -> Grammar:
        # Names that no user's word can have, so a column may be called anything.
        own = [f"\0{number}" for number in range(len(self.terminals) - len(self._words))]
        supplied = {INPUT: own[len(CONSTANTS) :], CONSTANT: own[: len(CONSTANTS)]}
        grammar, arities = self.grammar or GRAMMAR, {name: arity for name, (arity, _) in PRIMITIVES.items()}
        return Grammar(self.start or next(iter(grammar)), grammar, arities, [*own, *self._words], supplied)

    def case_count(self) -> int:
        return len(self.cases)

    def case(self, index: int) -> Case:
        table, row = self.examples(), self.cases[index]
        return Case(table.row_text(row), table.target.text(table.numbers[row]))

    def named_groups(self) -> Mapping[str, Ints]:
        """Bands of about equal size, from the least targets to the greatest. Equal targets are in the same band."""
        targets = self.examples().numbers[self.cases]
        starts = np.unique(np.searchsorted(targets, targets[np.arange(BANDS) * len(targets) // BANDS]))
        bands = np.split(np.arange(len(targets)), starts[1:])
        for digits in range(2, 18):
            ends = [dict.fromkeys(_short(end, digits) for end in targets[band[[0, -1]]]) for band in bands]
            if len({next(iter(pair)) for pair in ends}) == len(bands):
                break
        return {" to ".join(pair): band for pair, band in zip(ends, bands, strict=True)}

    def remarks(self) -> tuple[str, str]:
        if len(self.divided[0]) > len(self.cases):
            return f" (selection sees {len(self.cases):,} of them; the setting cases decides)", ""
        return "", ""

    def bytes_per_individual(self, settings: FormulaSettings) -> float:
        cases = min(settings.cases, self.examples().rows)
        return 200 + 40 * cases + bytes_per_tree(self.parsed, settings, 4 * cases)

    def scatters(self, champion: Champion) -> tuple[Scatter, Scatter]:
        table = self.examples()
        cases, held_out = self.cases, self.divided[1][:: 1 + len(self.divided[1]) // self.most_cases]
        return (
            Scatter(table.numbers[cases], self._applied(champion.formula, table.values[:, cases], [])),
            Scatter(table.numbers[held_out], self._applied(champion.formula, table.values[:, held_out], [])),
        )

    def _applied(self, formula: Formula | None, cells: Floats, notes: list[str]) -> Floats:
        """`cells` is (the table's columns, rows)."""
        columns = {column.name: (column, own) for column, own in zip(self.examples().columns, cells, strict=True)}
        edited = InputError("The session's formula is incomplete, or names what its table lacks. The file was edited.")
        if not formula:
            raise edited
        try:
            values = {}
            for name, meaning in formula.inputs.items():
                column, own = columns[meaning.column]
                values[name] = input_values(meaning, column, own)
                if meaning.category is None and not meaning.gap and (gaps := int(np.isnan(own).sum())):
                    filled = f"{column.text(meaning.fill)}, the median in training"
                    notes.append(f"In {column.name}, {counted(gaps, 'missing value')} taken as {filled}")
            return evaluate(formula.steps, values, cells.shape[1])
        except (LookupError, ValueError, OverflowError):
            raise edited from None

    def predict(self, champion: Champion, source: Source) -> Predictions:
        new = read_new_rows(source, self.examples())
        results = self._applied(champion.formula, new.values, new.notes).tolist()
        if failed := sum(not math.isfinite(result) for result in results):
            new.notes.append(f"The formula overflows on {counted(failed, 'row')}")
        return Predictions(new.names, new.rows, results, new.notes)


def _short(number: float, digits: int) -> str:
    return repr(float(f"{number:.{digits}g}")).removesuffix(".0")
