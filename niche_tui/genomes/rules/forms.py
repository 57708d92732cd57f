"""The one kind `rules` has two forms."""

from typing import Any

from niche_tui.compiled import Rng
from niche_tui.genomes.rules.population import RulePopulation
from niche_tui.genomes.rules.table import TablePopulation
from niche_tui.genomes.rules.ternary import TernaryPopulation
from niche_tui.spec.rules import TableProblem, TernaryProblem


def rule_population(problem: TableProblem | TernaryProblem, settings: Any, rng: Rng) -> RulePopulation:
    if isinstance(problem, TableProblem):
        return TablePopulation(problem, settings, rng)
    return TernaryPopulation(problem, settings, rng)
