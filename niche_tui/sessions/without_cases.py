"""The narrator's rules and words where there is one fitness and no cases."""

import math

from msgspec.structs import replace

from niche_tui.common.records import MAX_NICHES, Frame, Outline, peak_id
from niche_tui.common.text import counted, fitness_text, peaks_text, percent
from niche_tui.sessions.sentences import OVERSHOOT, Note, Wording
from niche_tui.sessions.signs import GAIN, RECENT, Steady, at_equilibrium, patience
from niche_tui.sessions.situations import Rules, SearchRules, Situation, largest_share


class LandscapeRules(Rules):
    def __init__(self, outline: Outline, peaks: int) -> None:
        super().__init__(outline)
        self._peaks = peaks
        self._holding, self._collapsed, self._resting = Steady(3, 5), Steady(3, 3), Steady(5, 5)
        self._switched = self._most_held = 0

    def judge(self, frame: Frame, previous: Frame, earlier: Frame) -> Situation:
        if frame.treatment != previous.treatment:
            self._switched = frame.generation
        held = frame.peaks_held or 0
        oscillating = self._oscillating.see(*map(self._by_peak, (frame, previous, earlier)))
        holding = self._holding.see(held == self._peaks, beyond_doubt=frame.niche_count < self._peaks)
        collapsed = self._collapsed.see(held <= 1 < self._peaks and largest_share(frame) >= 0.9)
        resting = self._resting.see(frame.predicted and at_equilibrium(frame))
        self._most_held = max(self._most_held, held)
        if holding and not oscillating:
            return Situation("resting" if resting and frame.predicted else "holding")
        if collapsed and not (self._switched and frame.generation < self._switched + RECENT):
            return Situation("collapsed")
        if oscillating:
            return Situation("oscillating", oscillating=True)
        if frame.generation < self._switched + RECENT and (self._keeps_niches(frame) or held == self._most_held):
            return Situation("searching")
        return Situation("deserted")

    def _by_peak(self, frame: Frame) -> Frame:
        """With the highest peaks' shares for its cover, which is what swings are judged on."""
        shares = {niche.id: niche.share for niche in frame.niches}
        return replace(frame, cover=[shares.get(peak_id(peak), 0.0) for peak in range(min(self._peaks, MAX_NICHES))])


class FitnessRules(SearchRules):
    """A situation's errors are fitnesses here. Progress is a gain that is not small beside all the gains so far."""

    def __init__(self, outline: Outline, first: Frame) -> None:
        super().__init__(outline, first)
        self._sign = -1 if outline.minimised else 1
        self._first = self._best = self._at_switch = self._height(first)
        self._gained = first.generation  # when the best last rose, or the treatment changed

    def _height(self, frame: Frame) -> float:
        """The best fitness, turned so that more is better."""
        return -math.inf if frame.best_fitness is None else self._sign * frame.best_fitness

    def _gains(self, frame: Frame) -> bool:
        """A cost that is closing in on 0 makes progress for as long as it falls by a part of what is left."""
        return self._height(frame) > self._best + GAIN * min(abs(self._best - self._first), abs(self._best))

    def _search(self, frame: Frame, oscillating: bool, uncovered: bool) -> Situation:
        height, generation, start = self._height(frame), frame.generation, self._progress.start
        if start is frame:
            self._best = self._at_switch = height
            self._gained = generation
        if self._gains(frame):
            self._best, self._gained = height, generation
        waited, best, before = generation - self._gained, self._sign * self._best, self._sign * self._at_switch
        collapsed = self._see_collapse(frame) and waited >= RECENT
        slipping = self._slipping.see(height < self._best - (self._best - self._first) / 4 < self._best)
        more_varied = (frame.mean_distance or 0) > 2 * (start.mean_distance or 0)
        self._recovered = self._recovered or (self._after_trouble and (self._best > self._at_switch or more_varied))

        if self._see_invalid(frame):
            return Situation("invalid")
        if self._after_trouble and not self._recovered and generation < start.generation + RECENT:
            return Situation("switched", start.generation)
        if collapsed:
            return Situation("collapsed")
        if waited >= patience(self._gained):
            return Situation("stalled", self._gained, best)
        if self._recovered:
            return Situation("recovering" if self._best > self._at_switch else "varied", start.generation, best, before)
        if slipping:
            return Situation("slipping", self._gained, best)
        return Situation("improving" if self._best > self._at_switch else "searching", self._gained, best)

    def _is_alike(self, frame: Frame) -> bool:
        """One cluster can be wide, so that alone is no collapse."""
        close = 0.4 if self._collapsed.holds else 0.3
        if largest_share(frame) < 0.9:
            close /= 4
        return (frame.mean_distance or 0) <= close * self._widest


class LandscapeWording(Wording):
    def holding(self) -> Note:
        return self._note(f"{self._held()}, and {self._largest()}.", self._tally(), "good")

    def resting(self) -> Note:
        return self._note(f"{self._held()}, in the shares that theory predicts.", self._tally(), "good")

    def searching(self) -> Note:
        return self._note(f"Climbing: {self._held().lower()} so far.", self._tally())

    def deserted(self) -> Note:
        if self._overshoots:
            return self._note(f"{self._held()}: {OVERSHOOT}.", self._tally(), "bad", calm=True)
        if self._treatment and self._treatment.KEEPS_NICHES:
            return self._trouble(f"{self._held()}, and {self._largest()}.", self._tally())
        return self._trouble(f"{self._held()}: being rare earns nothing here.", self._tally())

    def collapsed(self) -> Note:
        return self._trouble(f"Collapsed: {self._held().lower()}, and {self._largest()}.", self._tally())

    def oscillating(self) -> Note:
        cause = OVERSHOOT if self._overshoots else "the peaks' shares swing back and forth"
        return self._note(f"Oscillating: {cause}. {self._held()}.", self._tally(), calm=True)

    def _counts(self) -> tuple[int, int]:
        return self._frame.peaks_held or 0, len(self._outline.landscape.peaks) if self._outline.landscape else 0

    def _held(self) -> str:
        held, peaks = self._counts()
        if peaks == 1:
            return "The peak is held" if held else "The peak is not held"
        if held == peaks:
            return "Both peaks are held" if peaks == 2 else f"All {peaks:,} peaks are held"
        return f"{held:,} of {peaks:,} peaks {'is' if held == 1 else 'are'} held"

    def _largest(self) -> str:
        name = self._frame.niches[0].id if self._frame.niches else "no peak"
        return f"{name} has {percent(largest_share(self._frame))} of the {self._outline.individuals}"

    def _tally(self) -> str:
        return peaks_text(*self._counts())

    def _headline(self) -> str:
        return ""


class FitnessWording(Wording):
    def solved(self) -> Note:
        return self._note(f"Solved{self._when('since')}: {self._best()}, which meets the goal.", "solved", "good")

    def lost(self) -> Note:
        return self._trouble(f"Solution lost{self._when('at')}: {self._best()}.", "solution lost")

    def collapsed(self) -> Note:
        return self._trouble(f"Collapsed: {self._spread()}, and {self._best()}.", "collapsed")

    def stalled(self) -> Note:
        best = fitness_text(self._situation.error)
        text = f"Stalled for {self._waited:,} generations: little or no gain on a fitness of {best}."
        return self._trouble(text, "stalled")

    def slipping(self) -> Note:
        earlier = f"{fitness_text(self._situation.error)} of generation {self._since}"
        return self._trouble(f"Slipping back: the best fitness has been well short of the {earlier}.", "slipping back")

    def recovering(self) -> Note:
        before, now = self._situation.error_before, self._frame.best_fitness
        change = f"the best fitness {self._moved()} for a time, and is {fitness_text(now)} now"
        if now is not None and (now < before if self._outline.minimised else now > before):
            change = f"the best fitness {self._moved()} from {fitness_text(before)} to {fitness_text(now)}"
        return self._note(f"Recovering since the switch at {self._since}: {change}.", "recovering", "good")

    def improving(self) -> Note:
        return self._note(f"Improving: {self._best()}{self._last_gain()}.", "improving", "good")

    def searching(self) -> Note:
        return self._note(f"Searching: {self._best()}, with no gain yet.", "searching")

    def _remedy(self) -> str | None:
        return self._treatment.REMEDY_FOR_CLUSTERS if self._treatment else None

    def _best(self) -> str:
        return f"the best fitness is {fitness_text(self._frame.best_fitness)}"

    def _moved(self) -> str:
        return "fell" if self._outline.minimised else "rose"

    def _spread(self) -> str:
        if not self._frame.mean_distance:
            return f"all {self._frame.population:,} {self._outline.individuals} are alike"
        return f"the mean distance is down to {percent(self._frame.mean_distance)}"

    def _headline(self) -> str:
        frame = self._frame
        if frame.effective_niches > frame.population / 2:
            return "most stand alone"
        return counted(frame.niche_count, "cluster")
