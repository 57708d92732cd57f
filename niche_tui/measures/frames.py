"""Measuring one generation."""

import math
from abc import ABC, abstractmethod
from typing import Any, Generic, Protocol, cast

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.records import MAX_NICHES, Champion, Frame, Niche
from niche_tui.measures.fitness import Fitness
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.guilds import guilds_of
from niche_tui.measures.lanes import Lanes
from niche_tui.measures.niches import BESIDE_GUILDS, Niches, Regions
from niche_tui.measures.outcome import Verdict
from niche_tui.measures.results import CaseResults, R

LABEL_BYTES = 44  # so that a frame full of labels stays under 2 KB


class Measurable(ABC, Generic[R]):
    """A generation, ours or an outside loop's, as `measure` needs it."""

    results: R  # on the problem's fixed list of cases, if it has cases
    lasting_niches = False  # if they are not, the frame gets guilds too

    @abstractmethod
    def judge(self) -> Verdict: ...

    def niches(self) -> Niches:
        """Where there are cases."""
        return Niches.of(cast(CaseResults, self.results), MAX_NICHES if self.lasting_niches else BESIDE_GUILDS)

    def regions(self) -> Regions:
        """The niches, where there are no cases."""
        raise NotImplementedError

    def solutions(self) -> Ints:
        """The individuals that make the generation solved."""
        return np.nonzero(cast(CaseResults, self.results).misses == 0)[0]

    def champion(self, holder: Champion | None) -> Champion | None:
        """This generation's best answer, if it beats the holder."""
        return None

    def annotate(self, frame: Frame) -> None:
        """Add to a frame what the results cannot tell."""


class Past(Protocol):
    """What a frame depends on from those before it."""

    @property
    def champion(self) -> Champion | None: ...

    def chance(self, cover: list[float | None]) -> list[float | None]: ...


def measure(subject: Measurable[Any], generation: int, treatment: str, groups: dict[str, Ints], past: Past) -> Frame:
    """`groups` has the cases of each lane of cover; an empty one is recorded as not measured."""
    if isinstance(subject.results, Fitness):
        frame = _by_fitness(subject, generation, treatment)
    else:
        frame = _by_cases(subject, generation, treatment, groups, past)
    frame.champion, frame.mean_distance = subject.champion(past.champion), _tidy(subject.results.mean_distance, 6)
    subject.annotate(frame)
    return frame


def _by_fitness(subject: Measurable[Fitness], generation: int, treatment: str) -> Frame:
    fitness, verdict, regions = subject.results, subject.judge(), subject.regions()
    return Frame(
        generation=generation,
        treatment=treatment,
        population=len(fitness),
        niches=[_region(regions, niche, fitness) for niche in regions.listed],
        niche_count=int(np.count_nonzero(regions.shares)),
        effective_niches=_effective_number(regions.shares / (regions.shares.sum() or 1)),
        lost_cases=0,
        cover=[],
        equilibrium_cover=[],
        predicted=regions.predicted,
        fitted=verdict.fitted,
        solved=verdict.solved,
        invalid=int(np.count_nonzero(~fitness.valid)),
        best_fitness=fitness.best_value,
        median_fitness=fitness.median_value,
        peaks_held=verdict.peaks_held,
    )


def _region(regions: Regions, place: int, fitness: Fitness) -> Niche:
    niche = Niche(regions.ids[place], _tidy(regions.shares[place], 6))
    if regions.equilibrium is not None:
        niche.equilibrium = _tidy(regions.equilibrium[place], 4)
    if regions.label:
        niche.label = shortened(regions.label(place))
    if len(members := regions.members(place)) and fitness.valid[best := members[fitness.errors[members].argmin()]]:
        niche.best_fitness = float(f"{fitness.values[best]:.8g}")
    return niche


def _effective_number(shares: Floats) -> float:
    living = shares[shares > 0]
    return round(math.exp(-(living @ np.log(living))), 6)


def _by_cases(subject: Measurable, generation: int, treatment: str, groups: dict[str, Ints], past: Past) -> Frame:
    results, verdict, niches = subject.results, subject.judge(), subject.niches()
    rest, shares, listed = niches.equilibrium, niches.shares, niches.listed
    lanes = Lanes.of(groups.values())
    digits = 8 if rest.gap is None else 4
    frame = Frame(
        generation=generation,
        treatment=treatment,
        population=len(results),
        best_error=_tidy(verdict.best_error),
        mean_error=_tidy(float(results.weights.dot(1 - results.cover))),
        cover_variance=_tidy(results.variance(results.cover)),
        equilibrium_cover_variance=_tidy(results.variance(rest.cover)),
        niches=[Niche(niches.name(n), _tidy(shares.item(n)), _tidy(rest.shares.item(n), digits)) for n in listed],
        niche_count=int(np.count_nonzero(shares)),
        effective_niches=_effective_number(shares),
        lost_cases=int(np.count_nonzero((results.cover == 0) & (results.weights > 0))),
        cover=lanes.mean_cover(results.cover, results.weights),
        equilibrium_cover=lanes.mean_cover(rest.cover, results.weights),
        unique=rest.unique,
        equilibrium_gap=None if rest.gap is None else float(f"{rest.gap:.2g}"),
        fitted=verdict.fitted,
        solved=verdict.solved,
        extinct=list(verdict.extinct),
    )
    if not subject.lasting_niches:
        frame.guilds = guilds_of(niches, groups, past.chance(frame.cover), niches.niche_of[subject.solutions()])
    if isinstance(results, GradedErrors):
        errors = verdict.best_error, results.errors.mean(), np.median(results.errors)
        frame.best_error, frame.mean_error, frame.median_error = (float(f"{error:.11g}") for error in errors)
    return frame


def shortened(text: str, most_bytes: int = LABEL_BYTES) -> str:
    encoded = text.encode(errors="replace")
    return encoded.decode() if len(encoded) <= most_bytes else encoded[: most_bytes - 3].decode(errors="ignore") + "…"


def _tidy(share: float, digits: int = 11) -> float:
    """Without the last digits, which are rounding noise and would only swell the file."""
    scale = 10.0**digits
    return 1.0 if share > 1 else round(share * scale) / scale
