"""The kinds of problem. Each has a folder, with its definition, its operators and what it offers."""

from typing import TYPE_CHECKING

from niche_tui.common.registry import Registry

if TYPE_CHECKING:
    from niche_tui.problems.problem import Problem

KINDS: "Registry[type[Problem]]" = Registry(
    "kinds",
    {
        "species": "niche_tui.problems.species.problem:SpeciesProblem",
        "boolean": "niche_tui.problems.programs.boolean_problem:BooleanProblem",
        "lists": "niche_tui.problems.programs.list_problem:ListsProblem",
        "rules": "niche_tui.problems.rules.problem:RuleProblem",
        "landscape": "niche_tui.problems.landscapes.problem:LandscapeProblem",
        "python": "niche_tui.problems.python.problem:PythonProblem",
        "formulas": "niche_tui.problems.formulas.problem:FormulaProblem",
    },
)
"""By the `kind` in a problem file."""
