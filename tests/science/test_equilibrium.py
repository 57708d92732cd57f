import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import evolution
from scipy.optimize import nnls

from niche_tui import Recorder
from niche_tui.charts.scene import Scene
from niche_tui.charts.session import cover_variance
from niche_tui.export.tidy import of_session
from niche_tui.measures.equilibrium import equilibrium
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.hits import Hits
from niche_tui.measures.products import products
from niche_tui.measures.quadratic import minimise
from niche_tui.sessions.reading import read_session


def hits_of(rows, weights):
    return Hits.of(np.array([[bit == "1" for bit in row] for row in rows]), np.array(weights, float))


def assert_certified(matrix, weights, found):
    covered = matrix.any(axis=0)
    assert found.gap is None
    cover = found.shares @ matrix
    assert found.cover == pytest.approx(cover)
    assert found.shares.sum() == pytest.approx(1) and found.shares.min() >= 0
    if covered.any():
        gains = matrix[:, covered] @ (weights[covered] / weights[covered].sum() / cover[covered])
        assert gains.max() <= 1 + 1e-6
        assert gains[found.shares > 0] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "weights", "cover"),
    [
        (["110", "011"], [4, 2, 1], [0.8, 1.0, 0.2]),
        (["1100", "0110", "0011"], [4, 1, 2, 3], [0.5, 0.5, 0.5, 0.5]),
        (["1100", "0011", "1010", "0101"], [1, 1, 1, 1], [0.5, 0.5, 0.5, 0.5]),
        (["11100", "01100", "00010"], [1, 2, 3, 1, 5], [0.8571429, 0.8571429, 0.8571429, 0.1428571, 0.0]),
        (
            ["110010", "011001", "001110", "100101", "010100"],
            [3, 1, 4, 1, 5, 9],
            [0.4285714, 0.5, 0.5714286, 0.5, 0.3571429, 0.6428571],
        ),
    ],
)
def test_known_covers(rows, weights, cover):
    assert equilibrium(hits_of(rows, weights)).cover == pytest.approx(cover, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "unique"),
    [
        (["1100", "0011", "1010", "0101"], False),  # either pair covers everything once
        (["1100", "0011", "1010"], True),  # the third does as well at equilibrium, but cannot enter
        (["1100", "0011"], True),
        (["000111", "010101", "100010", "101000", "110000"], True),  # rounding leaves the last a share of 1e-16
        (["1111", "1111"], False),
    ],
)
def test_says_whether_the_shares_are_unique(rows, unique):
    assert equilibrium(hits_of(rows, [1] * len(rows[0]))).unique is unique


def test_a_perfect_individual_takes_all():
    assert equilibrium(hits_of(["110", "111", "001"], [1, 1, 1])).shares.tolist() == [0, 1, 0]


@given(
    st.integers(1, 150), st.integers(1, 90), st.sampled_from([0.03, 0.5, 0.95]), st.integers(0, 6), st.integers(0, 999)
)
def test_the_certificate_holds_on_any_matrix(niches, cases, density, skew, seed):
    rng = np.random.default_rng(seed)
    matrix, weights = rng.random((niches, cases)) < density, 10 ** rng.uniform(-skew, skew, cases)
    assert_certified(matrix, weights, equilibrium(Hits.of(matrix, weights)))


@pytest.mark.parametrize("problem", ["mux6", "mux11", "member"])
@pytest.mark.parametrize("treatment", ["raw", "shared"])
def test_the_certificate_holds_on_evolving_programs(problem, treatment):
    run = evolution(problem, treatment=treatment)
    for _ in range(25):
        niches = run.population.niches()
        assert_certified(niches.rows.matrix(), niches.rows.weights, niches.equilibrium)
        run.step()


@pytest.mark.parametrize("seed", range(5))
def test_the_quadratic_solver_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    matrix, target = rng.normal(size=(60, 40)), rng.normal(size=60)
    guess = rng.random(40) * (rng.random(40) < seed / 4)
    assert minimise(matrix.T @ matrix, matrix.T @ target, guess) == pytest.approx(nnls(matrix, target)[0], abs=1e-9)


def sparse_hits(size):
    return np.random.default_rng(size).random((size, size)) < 3 / size


@pytest.mark.parametrize("graded", [False, True])
def test_when_the_work_runs_out_the_gap_is_true_and_bounds_the_shortfall(graded):
    hits = sparse_hits(300)
    errors = np.where(hits, np.random.default_rng(1).random(hits.shape), np.inf)
    niches = GradedErrors(errors, 1.0) if graded else Hits.of(hits)
    exact, rough, again = equilibrium(niches), equilibrium(niches, work=0), equilibrium(niches, work=0)
    matrix, covered = niches.matrix(), hits.any(axis=0)
    assert exact.gap is None and rough.unique is None
    assert rough.shares.tolist() == again.shares.tolist()
    assert rough.shares.sum() == pytest.approx(1) and rough.cover == pytest.approx(rough.shares @ matrix)
    assert rough.gap == pytest.approx((matrix[:, covered] / rough.cover[covered]).mean(axis=1).max() - 1)
    assert 0 < np.log(exact.cover[covered] / rough.cover[covered]).mean() < rough.gap < 0.05


@pytest.mark.parametrize(("count", "density"), [(1, 1), (5, 0.5), (6, 1), (7, 0.5), (60, 0.005), (60, 0.5)])
def test_products_of_few_sparse_and_dense_rows(count, density):
    rng = np.random.default_rng(count)
    rows = rng.normal(size=(count, 301)) * (rng.random((count, 301)) < density)
    assert products(rows) == pytest.approx(np.einsum("ik,jk->ij", rows, rows))


def test_very_many_disjoint_niches_are_still_exact():
    found = equilibrium(Hits.of(np.eye(2000, dtype=bool)))
    assert found.gap is None and found.shares == pytest.approx(np.full(2000, 1 / 2000))


def test_only_an_approximate_frame_has_a_gap_and_its_chart_says_so(tmp_path):
    for size, approximate in (30, False), (2000, True):
        with Recorder(tmp_path / f"{size}.json") as recorder:
            recorder.log(sparse_hits(size))
        timeline = read_session(tmp_path / f"{size}.json")
        assert (b"equilibrium_gap" in bytes(timeline.encoded[0])) == timeline[0].approximate == approximate
        assert (next(iter(of_session(timeline)["frames"]))["equilibrium_gap"] is not None) == approximate
        labels = [series.label for series in cover_variance(Scene(timeline, 0, (0, 1))).series]
        assert ("approximate equilibrium" in labels) == approximate
