"""Fixed species that compete for resources, with selection and no variation."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from msgspec import Meta, Struct, field

from niche_tui.common.arrays import Bools, Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError, unknown
from niche_tui.common.records import MAX_GROUPS, Offers, Settings, Share
from niche_tui.problems.problem import Case, Name, Problem, refuse_repeats

if TYPE_CHECKING:
    from niche_tui.problems.population import Population

MAX_SPECIES = 1000
MAX_RESOURCES = 10_000


class SpeciesSettings(Settings, frozen=True, kw_only=True):
    # These two stand in for [[resources]]: they describe Horn and Goldberg's species A and B.
    fitness_ratio: Annotated[float, Meta(ge=0.001, le=1000)] | None = None
    overlap: Share | None = None


class Resource(Struct, forbid_unknown_fields=True, omit_defaults=True):
    species: list[Name]
    weight: Annotated[float, Meta(ge=1e-6, le=1e6)] = 1.0
    name: Name | None = None


TWO_NICHES = [Resource(["A"], name="A only"), Resource(["A", "B"], name="A and B"), Resource(["B"], name="B only")]


class SpeciesProblem(Problem, kw_only=True):
    SETTINGS = SpeciesSettings
    OFFERS = Offers(variation=False, lasting_niches=True, team=True)
    INDIVIDUALS = "species"

    resources: Annotated[list[Resource], Meta(max_length=MAX_RESOURCES)] = field(default_factory=list)
    # Relative numbers at generation 0; equal by default.
    start: dict[str, Annotated[float, Meta(ge=0, le=1e9)]] = field(default_factory=dict)

    @cached_property
    def _resources(self) -> list[Resource]:
        return self.resources or TWO_NICHES

    def species(self) -> list[str]:
        return sorted({name for resource in self._resources for name in resource.species})

    def check(self) -> None:
        names = self.species()
        if not 1 <= len(names) <= MAX_SPECIES:
            raise InputError(f"The resources name {len(names):,} species; there must be 1 to {MAX_SPECIES:,}.")
        refuse_repeats("resource", [resource.name for resource in self.resources if resource.name])
        for name in self.start.keys() - set(names):
            raise unknown("species", name, names, "start")
        if self.start and (missing := sorted(set(names) - self.start.keys())):
            raise InputError(f"start gives no number for {', '.join(missing)}. Give every species one; 0 is allowed.")
        if self.start and not any(self.start.values()):
            raise InputError("start must give some species a number above 0.")

    def check_settings(self, settings: SpeciesSettings) -> None:
        ratio, overlap = settings.fitness_ratio, settings.overlap
        if self.resources:
            if ratio is not None or overlap is not None:
                raise InputError("fitness_ratio and overlap apply only to two-niche, not to listed [[resources]].")
        elif ratio is None or overlap is None:
            raise InputError("Give [[resources]], or both fitness_ratio and overlap under [settings].")
        else:
            check_overlap(ratio, overlap)

    def populate(self, settings: SpeciesSettings, rng: Rng) -> "Population":
        from niche_tui.problems.species.population import SpeciesPopulation

        return SpeciesPopulation(self, settings, rng)

    def tunable(self) -> list[str]:
        return super().tunable() + ([] if self.resources else ["fitness_ratio", "overlap"])

    def case_count(self) -> int:
        return len(self._resources)

    def case(self, index: int) -> Case:
        resource = self._resources[index]
        return Case(resource.name or f"resource {index + 1}", "used by " + (", ".join(resource.species) or "nobody"))

    def named_groups(self) -> Mapping[str, Ints]:
        cases = range(self.case_count()) if self.case_count() <= MAX_GROUPS else ()
        return {self.case(index).inputs: np.array([index]) for index in cases}

    def uses(self) -> Bools:
        """(species, resources)"""
        row = {name: index for index, name in enumerate(self.species())}
        uses = np.zeros((len(row), self.case_count()), bool)
        for column, resource in enumerate(self._resources):
            uses[[row[name] for name in resource.species], column] = True
        return uses

    def weights(self, settings: SpeciesSettings) -> Floats:
        if settings.fitness_ratio is None or settings.overlap is None:
            return np.array([resource.weight for resource in self.resources])
        weights = np.array([1 - settings.overlap, settings.overlap, 1 / settings.fitness_ratio - settings.overlap])
        return np.where(weights > 1e-9, weights, 0.0)

    def first_numbers(self, population: int) -> Ints:
        """(species,) rounded to the nearest, but nobody who is asked for is rounded away while there is room."""
        wanted = np.array([self.start.get(name, 1.0) for name in self.species()])
        wanted *= population / wanted.sum()
        numbers = wanted.astype(np.int64)
        numbers[np.argsort(numbers - wanted, kind="stable")[: population - numbers.sum()]] += 1
        for species in np.flatnonzero((wanted > 0) & (numbers == 0)):
            if numbers.max() > 1:
                numbers[numbers.argmax()] -= 1
                numbers[species] = 1
        return numbers


def check_overlap(ratio: float, overlap: float) -> None:
    if not 0 <= overlap <= min(1, 1 / ratio) + 1e-9:
        raise InputError(
            f"An overlap of {overlap:g} is impossible at a fitness ratio of {ratio:g}: the common resource cannot "
            f"exceed either species' own. Choose an overlap from 0 to {min(1, 1 / ratio):.6g}."
        )
