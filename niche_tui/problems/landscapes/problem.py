"""A landscape's problem file."""

import keyword
import math
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, structs

from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError
from niche_tui.common.records import (
    MAX_POPULATION,
    Landscape,
    Offers,
    Outline,
    Peak,
    Selection,
    Settings,
    Share,
    Values,
)
from niche_tui.problems.landscapes.formula import AS_TYPESET, CONSTANTS, FUNCTIONS
from niche_tui.problems.landscapes.terrain import Terrain, terrain_of
from niche_tui.problems.problem import Problem

if TYPE_CHECKING:
    from niche_tui.problems.landscapes.population import LandscapePopulation

LONGEST_NAME = 16


class LandscapeSettings(Settings, frozen=True, kw_only=True):
    treatment: str = "explicit"
    population: Annotated[int, Meta(ge=2, le=MAX_POPULATION)] = 200
    selection: Selection = "universal"
    crossover: Share = 0.5  # the chance that a child is crossed
    mutation: Share = 0.1  # the chance that each of its variables is moved
    step: Annotated[float, Meta(gt=0, le=1)] = 0.05  # the standard deviation of a move, as a share of the range


class LandscapeProblem(Problem, kw_only=True):
    SETTINGS = LandscapeSettings
    OFFERS = Offers(cases=False, lasting_niches=True)
    INDIVIDUALS = "points"

    fitness: str
    variables: dict[str, Any]
    axes: tuple[str, ...] = ()  # the variables' names in the file's order: across, and then up

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        variables = contents.get("variables")
        return {"axes": list(variables) if isinstance(variables, dict) else []} | contents

    @cached_property
    def terrain(self) -> Terrain:
        return terrain_of(self.fitness, *self._ranges().items())

    def _ranges(self) -> dict[str, tuple[float, float]]:
        return {name: _range_of(name, self.variables[name]) for name in self.axes}

    def check(self) -> None:
        for name, ends in self.variables.items():
            _range_of(name, ends)
        if len(self.variables) not in (1, 2):
            raise InputError(f"A landscape has one or two variables, not {len(self.variables)}.")
        if sorted(self.axes) != sorted(self.variables):
            raise InputError("axes must name each variable once.")
        self.terrain.check()

    def defaults(self) -> Values:
        """More scaling would starve the low peaks."""
        return {"scaling": 1.0}

    def tunable(self) -> list[str]:
        return [*super().tunable(), "crossover", "mutation", "step"]

    def populate(self, settings: LandscapeSettings, rng: Rng) -> "LandscapePopulation":
        from niche_tui.problems.landscapes.population import LandscapePopulation

        return LandscapePopulation(self.terrain, settings, rng)

    def outline(self) -> Outline:
        terrain, survey = self.terrain, self.terrain.survey
        peaks = [
            Peak(terrain.coordinates(place).tolist(), float(height))
            for place, height in zip(survey.places, survey.heights, strict=True)
        ]
        landscape = Landscape(self.fitness, list(self._ranges().items()), peaks, survey.floor)
        return structs.replace(super().outline(), landscape=landscape)


def _range_of(name: str, ends: object) -> tuple[float, float]:
    if name in ("fitness", "kind", "description") and isinstance(ends, str):
        raise InputError(f"{name} must come before [variables].")
    if not (name.isidentifier() and len(name) <= LONGEST_NAME) or keyword.iskeyword(name):
        raise InputError(f"A variable's name must be one word of up to {LONGEST_NAME} characters, and not '{name}'.")
    if name in FUNCTIONS or name.translate(AS_TYPESET) in CONSTANTS:
        raise InputError(f"{name} already has a meaning in formulas. Give the variable another name.")
    if not (isinstance(ends, list) and len(ends) == 2 and all(type(end) in (int, float) for end in ends)):
        raise InputError(f"The variable {name} needs a range of two numbers, as in {name} = [0, 1].")
    low, high = ends
    if not -1e100 <= low < high <= 1e100:
        raise InputError(f"The range of {name} must rise from one finite number to another, not from {low} to {high}.")
    if math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-100):
        raise InputError(f"The range of {name} is too narrow for its numbers to be told apart.")
    return float(low), float(high)
