import numpy as np
import pytest

from niche_tui import Recorder
from niche_tui.measures.hits import Hits


@pytest.mark.parametrize("shape", [(1, 1), (7, 63), (255, 64), (256, 65), (600, 200)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("density", [0.03, 0.5, 1.0])
def test_kernels_agree_with_plain_numpy(shape, weighted, density):
    rng = np.random.default_rng(shape)
    matrix, pay = rng.random(shape) < density, rng.random(shape[1])
    weights = rng.random(shape[1]) if weighted else np.ones(shape[1])
    hits = Hits.of(matrix, weights if weighted else None)
    cases = rng.permutation(shape[1])[:70]

    assert hits.cover == pytest.approx(matrix.mean(axis=0))
    assert hits.errors == pytest.approx(~matrix @ weights / weights.sum())
    assert hits.earn(pay) == pytest.approx(matrix @ pay)
    assert (hits.on_cases(cases).matrix() == matrix[:, cases]).all()
    first, number = hits.distinct
    assert len(first) == len(np.unique(matrix, axis=0))
    assert (matrix[first][number] == matrix).all()


def frame_of(rows):
    with Recorder("run.json", groups={"left": [0, 1], "right": [2, 3]}) as recorder:
        return recorder.log([[bit == "1" for bit in row] for row in rows])


def test_a_frame_worked_by_hand():
    frame = frame_of(["1100", "1100", "1100", "0110"])  # cover 3/4, 1, 1/4, 0

    assert frame.mean_error == 0.5
    assert frame.cover_variance == pytest.approx((0.25**2 + 0.5**2) / 2)
    assert frame.cover == [0.875, 0.125]
    assert frame.equilibrium_cover == [0.75, 0.25]
    assert frame.equilibrium_cover_variance == pytest.approx(0.125)
    assert (frame.lost_cases, frame.niche_count) == (1, 2)
    assert frame.effective_niches == pytest.approx(0.75**-0.75 * 0.25**-0.25)
    assert [(niche.share, niche.equilibrium) for niche in frame.niches] == [(0.75, 0.5), (0.25, 0.5)]


def test_a_niche_keeps_its_id_in_any_company():
    assert frame_of(["0110", "0110", "1000"]).niches[0].id == frame_of(["1100", "1100", "0110"]).niches[1].id
