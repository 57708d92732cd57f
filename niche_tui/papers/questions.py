"""What can be asked of Horn and Goldberg's model."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec

from niche_tui.common.errors import InputError
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import settle
from niche_tui.problems.species.problem import SpeciesSettings

MOST_GENERATIONS = 10**18


class Question(NamedTuple):
    fitness_ratio: float
    overlap: float
    population: int
    generations: int  # for which both niches should last


USUAL = Question(2, 1 / 3, 50, 1000)


def checked_question(given: Mapping[str, object]) -> Question:
    """Values may be text, as typed."""
    settings = settle(load_problem("two-niche"), {key: value for key, value in given.items() if key != "generations"})
    assert isinstance(settings, SpeciesSettings) and settings.fitness_ratio and settings.overlap is not None
    typed = given["generations"]
    try:
        generations = msgspec.convert(typed, Annotated[int, msgspec.Meta(ge=1, le=MOST_GENERATIONS)], strict=False)
    except msgspec.ValidationError:
        raise InputError(
            f"The generations must be a whole number from 1 to {MOST_GENERATIONS:,}, not {typed}."
        ) from None
    return Question(settings.fitness_ratio, settings.overlap, settings.population, generations)
