"""One generation of an outside loop, as a frame."""

import zlib
from collections.abc import Sequence

import numpy as np

from niche_tui.analysis.frames import measure, shortened
from niche_tui.analysis.niches import Niches
from niche_tui.hits import Hits
from niche_tui.recorder.cases import Cases, Sample
from niche_tui.recorder.matrices import Results
from niche_tui.records import Champion, Frame
from niche_tui.session.tally import Tally

LONGEST_ANSWER = 10_000


def outside_frame(
    generation: int,
    treatment: str,
    results: Results,
    labels: Sequence[object] | None,
    cases: Cases,
    sample: Sample,
    tally: Tally,
) -> Frame:
    matrix, numbers = results.hits, sample.cases
    if (np.diff(numbers) < 0).any():  # in a fixed order, so that a niche keeps its id when the columns are shuffled
        order = np.argsort(numbers, kind="stable")
        matrix, numbers = matrix[:, order], numbers[order]
    hits = Hits.of(matrix)
    niches, best = Niches.of(hits), int((hits.misses + results.invalid).argmin())
    error = float(hits.errors[best])
    frame = measure(generation, treatment, hits, niches, cases.lanes(numbers), error)
    frame.fitted, frame.solved, frame.invalid = error == 0, error == 0 and sample.whole, int(results.invalid.sum())
    partial = len(np.unique(numbers)) < len(cases)
    for niche, number in zip(frame.niches, niches.listed, strict=True):
        if partial:  # one row is another niche on other cases
            niche.id = f"{zlib.crc32(numbers.tobytes(), int(niche.id, 16)):08x}"
        if labels is not None:
            niche.label = shortened(str(labels[hits.distinct[0][number]]))
    first_solution = frame.solved and tally.summary("running").solved_at is None
    if not results.invalid[best] and (not tally.champion or error < tally.champion.error or first_solution):
        text = f"individual {best} of generation {generation}" if labels is None else str(labels[best])
        frame.champion = Champion(shortened(text, LONGEST_ANSWER), error)
    return frame
