"""The narrator's rules: which situation a run is in, judged from its frames so far. docs/science.md lists them."""

import math
from typing import NamedTuple

from niche_tui.common.records import SOLUTION, Frame, Niche, Outline
from niche_tui.sessions.signs import PATIENCE, RECENT, Groups, Progress, Steady, Swings, at_equilibrium
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import Treatment

TROUBLES = ("stalled", "collapsed", "lost", "uncovered", "slipping")
ESTABLISHED = 0.1  # the share of the population from which a solution has its place


class Situation(NamedTuple):
    """What a sentence needs that its own frame does not hold."""

    kind: str
    since: int = 0  # the generation that the sentence counts from
    error: float = 0.0  # the best error that it speaks of
    error_before: float = 0.0  # the best error at the last switch
    species: str = ""
    at_chance: tuple[int, ...] = ()  # groups of cases, by their places
    uncovered: tuple[int, ...] = ()
    oscillating: bool = False

    @property
    def story(self) -> tuple[str, int, float, str]:
        """Two situations with the same story differ only in detail."""
        return self.kind, self.since, self.error, self.species


def treatment_in(frame: Frame, outline: Outline) -> type[Treatment] | None:
    """None for an outside loop, whose names for its treatments mean nothing here."""
    return TREATMENTS[frame.treatment] if not outline.outside and frame.treatment in TREATMENTS else None


def largest_share(frame: Frame) -> float:
    return frame.niches[0].share if frame.niches else 0.0


def solution_share(frame: Frame) -> float:
    return sum(guild.share for guild in frame.guilds if guild.name == SOLUTION)


class Rules:
    """What the rules for every kind of problem have in common."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._oscillating = Swings(of_species=bool(outline.species))

    def judge(self, frame: Frame, previous: Frame, earlier: Frame) -> Situation:
        """`previous` and `earlier` are the two frames before this one, or the first frame where there are none."""
        raise NotImplementedError

    def _keeps_niches(self, frame: Frame) -> bool:
        treatment = treatment_in(frame, self._outline)
        return treatment is not None and treatment.KEEPS_NICHES


class SpeciesRules(Rules):
    def __init__(self, outline: Outline) -> None:
        super().__init__(outline)
        self._resting = Steady(3, 4)
        self._extinction: Situation | None = None
        self._doomed = ""

    def judge(self, frame: Frame, previous: Frame, earlier: Frame) -> Situation:
        oscillating = self._oscillating.see(frame, previous, earlier)
        resting = self._resting.see(at_equilibrium(frame))
        if frame.extinct:
            self._extinction = Situation("extinct", frame.generation, species=frame.extinct[0])
        if self._extinction and frame.generation < self._extinction.since + RECENT:
            return self._extinction
        if frame.niche_count == 1:
            return Situation("alone")
        if oscillating:
            return Situation("oscillating", oscillating=True)
        if doomed := [niche.id for niche in self._doomed_in(frame, previous)]:
            self._doomed = self._doomed if self._doomed in doomed else doomed[0]
            return Situation("doomed", species=self._doomed)
        return Situation("resting" if resting else "shifting")

    def _doomed_in(self, frame: Frame, previous: Frame) -> list[Niche]:
        living = [niche for niche in frame.niches if niche.share]
        if frame.predicted:
            return [niche for niche in living if frame.unique and niche.equilibrium < 1e-6]
        if self._keeps_niches(frame) or frame.treatment != previous.treatment:
            return []
        # Where fitness ignores crowding, a species whose expected share has begun to fall never stops falling.
        before = {niche.id: niche.expected for niche in previous.niches}
        return [
            niche for niche in living if niche.expected is not None and niche.expected < (before.get(niche.id) or 0)
        ]


class SearchRules(Rules):
    """For programs, rules and outside loops."""

    def __init__(self, outline: Outline, first: Frame) -> None:
        super().__init__(outline)
        self._progress = Progress(first, outline.outside)
        self._groups = Groups(len(outline.groups))
        self._collapsed, self._slipping, self._invalid = Steady(5, 5), Steady(8, 8), Steady(1, 10)
        self._recovered = False  # since the last switch
        self._kind = "searching"
        self._after_trouble = False  # whether the last switch came in one of TROUBLES
        self._first_error = first.best_error
        self._widest = 0.0  # the greatest mean distance so far
        self._renamed = first.generation  # when the treatment's name last changed
        self._fitted = -math.inf  # the last generation that was
        self._solution: Situation | None = None
        self._solution_changed = 0
        self._last_gain: Situation | None = None  # under any treatment

    def judge(self, frame: Frame, previous: Frame, earlier: Frame) -> Situation:
        if frame.treatment != previous.treatment:
            self._switch(frame)
        self._progress.see(frame)
        oscillating = self._oscillating.see(frame, previous, earlier)
        # Graded cover is relative to its generation, and a member of a team is not meant to cover much.
        uncovered = () if frame.graded else self._groups.uncovered(frame)
        at_chance = () if frame.graded or self._outline.offers.team else self._groups.at_chance(frame, previous)
        searching = self._across_switches(self._search(frame, oscillating, bool(uncovered)), frame)
        kind, since, error, error_before = (self._solved(frame, previous) or searching)[:4]
        self._kind = kind
        if kind == "solved":
            return Situation(kind, since)
        return Situation(kind, since, error, error_before, "", at_chance, uncovered, oscillating)

    def _across_switches(self, situation: Situation, frame: Frame) -> Situation:
        """A run that was improving is still so just after a switch, as it would have been without one."""
        if situation.kind == "improving":
            self._last_gain = situation
        elif situation.kind != "searching":
            self._last_gain = None
        elif self._last_gain and frame.generation < self._last_gain.since + PATIENCE:
            return self._last_gain
        return situation

    def _switch(self, frame: Frame) -> None:
        """An outside loop that renames its treatment all the time is not switching."""
        if not self._outline.outside or frame.generation >= self._renamed + RECENT:
            still_waiting = self._after_trouble and self._kind in ("switched", "varied", "recovering")
            self._after_trouble = self._kind in TROUBLES or still_waiting
            if not self._after_trouble and self._gains(frame):  # it was bred under the old treatment
                self._last_gain = Situation("improving", frame.generation)
            self._progress, self._recovered = Progress(frame, self._outline.outside), False
            self._slipping.see(False, beyond_doubt=True)
        self._renamed = frame.generation

    def _gains(self, frame: Frame) -> bool:
        return self._progress.gains(frame)

    def _solved(self, frame: Frame, previous: Frame) -> Situation | None:
        """Nothing keeps a solution in the population, so it may come and go."""
        unchanged_for = frame.generation - self._solution_changed
        if not self._solution:
            self._solution = Situation("solved", frame.generation) if frame.solved else None
        elif frame.solved != previous.solved:
            first_loss = self._solution_changed == 0
            self._solution = Situation("lost", frame.generation) if first_loss else Situation("unsteady")
            self._solution_changed = frame.generation
        elif self._solution.kind == "unsteady" and (unchanged_for >= RECENT or solution_share(frame) >= ESTABLISHED):
            self._solution = Situation("solved" if frame.solved else "lost", self._solution_changed)
        return self._solution

    def _search(self, frame: Frame, oscillating: bool, uncovered: bool) -> Situation:
        """Every condition is looked at, and then the first that holds is the situation."""
        progress, start = self._progress, self._progress.start
        many_invalid = self._see_invalid(frame)
        collapsed = self._see_collapse(frame)
        slipping = self._slipping.see(self._is_worse(frame))
        self._recovered = self._recovered or (self._after_trouble and (progress.made or _more_varied(frame, start)))
        stalled = progress.stalled(frame.generation, PATIENCE if self._recovered else 0)  # variety takes time to pay
        # Our own runs are measured on every case, and a fit to their sample alone is only luck.
        if frame.fitted and (self._outline.outside or frame.best_error == 0):
            self._fitted = frame.generation

        if many_invalid:
            return Situation("invalid")
        if frame.generation < self._fitted + PATIENCE:
            return Situation("fitted")
        if self._after_trouble and (collapsed or not self._recovered) and frame.generation < start.generation + RECENT:
            return Situation("switched", start.generation)
        if self._recovered and not stalled and not slipping and not collapsed:
            kind = "recovering" if progress.made else "varied"
            return Situation(kind, start.generation, progress.error, start.best_error)
        if collapsed:
            return Situation("collapsed")
        if stalled:
            rules_on_a_table = self._outline.offers.held_out and self._outline.offers.team
            settled = rules_on_a_table and self._keeps_niches(frame) and not (slipping or oscillating)
            return Situation("settled" if settled else "stalled", progress.generation, progress.error)
        if oscillating:
            return Situation("oscillating")
        if slipping:
            return Situation("slipping", progress.generation, progress.error)
        if uncovered:
            return Situation("uncovered")
        return Situation("improving" if progress.made else "searching", progress.generation, progress.error)

    def _is_worse(self, frame: Frame) -> bool:
        """By half, and by a quarter of all that was gained. An outside loop's best may be the luck of a sample."""
        best = self._progress.error
        return not self._outline.outside and frame.best_error > best + max(best / 2, (self._first_error - best) / 4)

    def _is_alike(self, frame: Frame) -> bool:
        if self._outline.offers.team and frame.mean_error == 1:  # no rule earns anything yet
            return False
        share, distance = (0.7, 0.1) if self._collapsed.holds else (0.9, 0.05)
        close = frame.mean_distance is not None and frame.mean_distance < distance * self._widest
        return frame.population > 1 and (largest_share(frame) >= share or close)

    def _see_invalid(self, frame: Frame) -> bool:
        return self._invalid.see(frame.invalid > 0.2 * frame.population)

    def _see_collapse(self, frame: Frame) -> bool:
        self._widest = max(self._widest, frame.mean_distance or 0.0)
        alike = self._is_alike(frame)
        return self._collapsed.see(alike, beyond_doubt=alike and frame.niche_count == 1)


def _more_varied(frame: Frame, start: Frame) -> bool:
    return frame.effective_niches > 2 * start.effective_niches
