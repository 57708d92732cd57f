"""What the kinds of problem that evolve programs have in common: a grammar, and McKay's settings."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from niche_tui.common.errors import InputError
from niche_tui.common.records import Selection, Settings, Share
from niche_tui.problems.problem import Problem
from niche_tui.problems.programs.grammar import MAX_DEPTH, MAX_NODES, Grammar

Depth = Annotated[int, Meta(ge=1, le=MAX_DEPTH)]


class ProgramSettings(Settings, frozen=True, kw_only=True):
    selection: Selection = "tournament"
    crossover: Share = 0.9  # the rest are mutated
    initial_depth: Depth = 8
    max_depth: Depth = 10


class ProgramProblem(Problem, kw_only=True):
    SETTINGS = ProgramSettings
    INDIVIDUALS = "programs"
    SIZE_UNIT = "node"

    grammar: dict[str, list[str]]
    start: str = ""  # the grammar's first key, unless given

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        grammar = contents.get("grammar")
        return {"start": next(iter(grammar), "") if isinstance(grammar, dict) else ""} | contents

    def primitives(self) -> dict[str, int]:
        """Each operator's number of arguments."""
        raise NotImplementedError

    def terminals(self) -> list[str]:
        raise NotImplementedError

    def bytes_per_node(self) -> int:
        """The size of what a tree node remembers of its output."""
        raise NotImplementedError

    @cached_property
    def parsed(self) -> Grammar:
        return Grammar(self.start, self.grammar, self.primitives(), self.terminals())

    def check_settings(self, settings: ProgramSettings) -> None:
        check_depths(self.parsed, settings)

    def bytes_per_individual(self, settings: ProgramSettings) -> float:
        return super().bytes_per_individual(settings) + bytes_per_tree(self.parsed, settings, self.bytes_per_node())


def check_depths(grammar: Grammar, settings: ProgramSettings) -> None:
    least = grammar.least_depth[0]
    if not least <= settings.initial_depth <= settings.max_depth:
        raise InputError(
            f"initial_depth must be from {least}, the depth of this grammar's smallest program, to max_depth "
            f"({settings.max_depth}), not {settings.initial_depth}."
        )
    sizes = grammar.mean_sizes(settings.initial_depth).max(axis=0)
    if sizes.max() > MAX_NODES / 4:
        raise InputError(
            f"At an initial_depth of {settings.initial_depth} this grammar's programs would start with about "
            f"{sizes.max():,.0f} nodes; the limit is {MAX_NODES // 4:,}. "
            f"Set initial_depth to {(sizes > MAX_NODES / 4).argmax() - 1} or less."
        )


def bytes_per_tree(grammar: Grammar, settings: ProgramSettings, bytes_per_output: int) -> float:
    first = grammar.mean_sizes(settings.initial_depth)[:, grammar.least_depth[0] :].mean()
    return 3 * max(float(first), 2 * settings.max_depth) * (bytes_per_output + 4 * (10 + len(grammar.symbols)))
