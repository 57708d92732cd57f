"""Signs in a run's frames that the narrator's rules weigh, each followed from one look to the next."""

import math
from typing import cast

from niche_tui.common.records import Frame

GAIN = 0.02  # the least relative fall of the best error that is progress
MEAN_GAIN = 0.1  # the same for an outside loop's mean error, or its median if errors are graded
PATIENCE = 30  # the fewest generations without progress that are a stall
RECENT = 10  # generations
AT_CHANCE, PAST_CHANCE, WELL_AHEAD = 0.15, 0.3, 0.5  # of the way from a group's first cover to all of it

Cover = list[float | None]


class Steady:
    """A condition that changes only when several looks in a row say so, so that the line does not flicker."""

    def __init__(self, to_start: int, to_end: int) -> None:
        self.holds = False
        self._to_start, self._to_end, self._against = to_start, to_end, 0

    def see(self, now: bool, beyond_doubt: bool = False) -> bool:
        self._against = 0 if now == self.holds else self._against + 1
        if beyond_doubt or self._against >= (self._to_end if self.holds else self._to_start):
            self.holds, self._against = now, 0
        return self.holds


class Swings:
    """Whether cover moves much further than sampling would take it, and keeps coming back."""

    def __init__(self, *, of_species: bool) -> None:
        self._of_species = of_species
        self._step = self._round_trip = 0.0  # running means of how far it moves in one generation, and in two
        self._steady = Steady(5, RECENT)

    def see(self, frame: Frame, previous: Frame, earlier: Frame) -> bool:
        if frame.generation - earlier.generation != 2:
            return self._steady.see(False)
        self._step += (_moved(frame, previous) - self._step) / 5
        self._round_trip += (_moved(frame, earlier) - self._round_trip) / 5
        step, noise = self._step, _sampling_noise(frame)
        alternating = step > max(0.04, 2 * noise) and step > (1.1 if self._steady.holds else 1.4) * self._round_trip
        lurching = step > max(0.2, 4 * noise) and step > 0.8 * self._round_trip  # three niches may take turns
        # Nothing but selection and sampling moves a species, so smaller swings count. A trend gives a ratio of 0.5.
        zigzagging = self._of_species and step > max(0.04, 2 * noise) and step > 0.7 * self._round_trip
        return self._steady.see(alternating or lurching or zigzagging)


def _moved(frame: Frame, other: Frame) -> float:
    """The root mean square of the change in the groups' cover, or 0 unless both frames measured them all."""
    if not frame.cover or None in frame.cover or None in other.cover:
        return 0.0
    return math.dist(cast(list[float], frame.cover), cast(list[float], other.cover)) / math.sqrt(len(frame.cover))


def _sampling_noise(frame: Frame) -> float:
    """The standard deviation that drawing a population adds to a share of a half."""
    return 0.5 / math.sqrt(max(frame.population, 1))


def at_equilibrium(frame: Frame) -> bool:
    margin = max(3 * _sampling_noise(frame), 0.02)
    return all(abs(niche.share - niche.equilibrium) <= margin for niche in frame.niches)


def patience(last_gain: int) -> int:
    """How many generations without another gain are a stall. Gains come more slowly late in a run."""
    return max(PATIENCE, last_gain // 4)


class Progress:
    """When the best error last fell, counting afresh from each switch of treatment."""

    def __init__(self, frame: Frame, outside: bool) -> None:
        self.start = frame
        self.generation, self.error = frame.generation, frame.best_error
        self._usual, self._outside, self._looks = _usual_error(frame), outside, 0

    def see(self, frame: Frame) -> None:
        self._looks += 1
        # An outside loop may sample its cases, and then one lucky best error can hide the progress that follows.
        catching_up = self._outside and _usual_error(frame) < self._usual * (1 - MEAN_GAIN)
        if catching_up or self.gains(frame):
            self.generation, self.error = frame.generation, min(self.error, frame.best_error)
            self._usual, self._looks = min(self._usual, _usual_error(frame)), 0

    def gains(self, frame: Frame) -> bool:
        return frame.best_error < self.error * (1 - GAIN)

    @property
    def made(self) -> bool:
        return self.error < self.start.best_error * (1 - GAIN)

    def stalled(self, generation: int, leeway: int) -> bool:
        """It takes a few looks as well, since a loop that skips generations shows few gains."""
        return generation - self.generation >= leeway + patience(self.generation) and self._looks >= 3


def _usual_error(frame: Frame) -> float:
    return frame.mean_error if frame.median_error is None else frame.median_error


class Groups:
    """Which groups of cases are left at chance, and which nobody gets right at all."""

    def __init__(self, count: int) -> None:
        self._first: Cover = [None] * count
        self._behind = [False] * count
        self._empty_for = [0] * count  # looks in a row
        self._any_ahead = Steady(3, 10)

    def uncovered(self, frame: Frame) -> tuple[int, ...]:
        for place, cover in enumerate(frame.cover):
            if cover is not None:
                self._empty_for[place] = self._empty_for[place] + 1 if cover == 0 else 0
        return tuple(place for place, looks in enumerate(self._empty_for) if looks >= RECENT)

    def at_chance(self, frame: Frame, previous: Frame) -> tuple[int, ...]:
        """None until some other group is well ahead. The mean of two generations evens out an oscillation."""
        ahead = False
        for place, (now, before, first) in enumerate(zip(frame.cover, previous.cover, self._first, strict=True)):
            if now is None:
                continue
            if first is None:
                self._first[place] = now
            elif first < 0.9:  # a group that is easy by chance has nothing to be behind in
                cover = now if before is None else (now + before) / 2
                skill = (cover - first) / (1 - first)
                self._behind[place] = skill < (PAST_CHANCE if self._behind[place] else AT_CHANCE)
                ahead = ahead or skill > WELL_AHEAD
        if not self._any_ahead.see(ahead):
            return ()
        return tuple(place for place, behind in enumerate(self._behind) if behind)
