"""One generation of an outside loop, ready to be measured."""

import zlib
from collections.abc import Sequence

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.records import Champion, Frame
from niche_tui.measures.frames import Measurable, shortened
from niche_tui.measures.niches import members_of
from niche_tui.measures.outcome import Verdict
from niche_tui.recorder.cases import Cases, Sample
from niche_tui.recorder.matrices import Logged

LONGEST_ANSWER = 10_000
MOST_LOST, LOST_BYTES = 16, 32  # how many lost cases a frame names, and at what length


class LoggedGeneration(Measurable):
    def __init__(
        self,
        generation: int,
        logged: Logged,
        labels: Sequence[object] | None,
        cases: Cases,
        sample: Sample,
        solved_before: bool,
    ) -> None:
        self.results, self._numbers = logged.results, sample.cases
        if (np.diff(sample.cases) < 0).any():  # in a fixed order, so that a niche keeps its id when they are shuffled
            order = np.argsort(sample.cases, kind="stable")
            self.results, self._numbers = logged.results.on_cases(order), sample.cases[order]
        self.lanes = dict(zip(cases.groups, cases.lanes(self._numbers), strict=True))
        self._generation, self._labels, self._invalid, self._cases = generation, labels, logged.invalid, cases
        self._whole, self._partial = sample.whole, len(np.unique(sample.cases)) < len(cases)
        self._solved_before = solved_before
        self._best = int((self.results.raw_fitness - logged.invalid).argmax())

    def judge(self) -> Verdict:
        fitted = bool(self.results.misses[self._best] == 0)
        return Verdict(float(self.results.errors[self._best]), fitted, fitted and self._whole)

    def solutions(self) -> Ints:
        return super().solutions() if self._whole else np.arange(0)

    def champion(self, holder: Champion | None) -> Champion | None:
        """The first real solution replaces one that was right on a sample only."""
        verdict, best = self.judge(), self._best
        first_solution = verdict.solved and not self._solved_before
        if self._invalid[best] or (holder and holder.error <= verdict.best_error and not first_solution):
            return None
        text = f"individual {best} of generation {self._generation}" if self._labels is None else self._labels[best]
        return Champion(shortened(str(text), LONGEST_ANSWER), verdict.best_error)

    def annotate(self, frame: Frame) -> None:
        frame.invalid = int(self._invalid.sum())
        lost = self._numbers[self.results.cover == 0][:MOST_LOST]
        frame.lost = [shortened(str(case), LOST_BYTES) for case in self._cases.ids(lost)]
        for niche in frame.niches:
            if self._labels is not None:
                niche.label = shortened(str(self._labels[members_of(self.results, niche.id)[0]]))
            if self._partial:  # one row is another niche on other cases
                niche.id = f"{zlib.crc32(self._numbers.tobytes(), int(niche.id, 16)):08x}"
