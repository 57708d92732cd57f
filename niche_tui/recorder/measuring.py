"""One generation of an outside loop, ready to be measured."""

import zlib
from collections.abc import Sequence

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.records import Champion, Frame
from niche_tui.measures.frames import Measurable, shortened
from niche_tui.measures.hits import Hits
from niche_tui.measures.niches import members_of
from niche_tui.measures.outcome import Verdict
from niche_tui.recorder.cases import Cases, Sample
from niche_tui.recorder.matrices import Results

LONGEST_ANSWER = 10_000


class LoggedGeneration(Measurable):
    def __init__(
        self,
        generation: int,
        results: Results,
        labels: Sequence[object] | None,
        cases: Cases,
        sample: Sample,
        solved_before: bool,
    ) -> None:
        matrix, self._numbers = results.hits, sample.cases
        if (np.diff(sample.cases) < 0).any():  # in a fixed order, so that a niche keeps its id when they are shuffled
            order = np.argsort(sample.cases, kind="stable")
            matrix, self._numbers = matrix[:, order], sample.cases[order]
        self.hits, self.lanes = Hits.of(matrix), dict(zip(cases.groups, cases.lanes(self._numbers), strict=True))
        self._generation, self._labels, self._invalid = generation, labels, results.invalid
        self._whole, self._partial = sample.whole, len(np.unique(sample.cases)) < len(cases)
        self._solved_before = solved_before
        self._best = int((self.hits.misses + results.invalid).argmin())

    def judge(self) -> Verdict:
        error = float(self.hits.errors[self._best])
        return Verdict(error, error == 0, error == 0 and self._whole)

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
        for niche in frame.niches:
            if self._labels is not None:
                niche.label = shortened(str(self._labels[members_of(self.hits, niche.id)[0]]))
            if self._partial:  # one row is another niche on other cases
                niche.id = f"{zlib.crc32(self._numbers.tobytes(), int(niche.id, 16)):08x}"
