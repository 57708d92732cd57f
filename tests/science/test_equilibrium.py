import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import evolution

from niche_tui.common.errors import Failure
from niche_tui.measures.equilibrium import equilibrium
from niche_tui.measures.hits import Hits


def hits_of(rows, weights):
    return Hits.of(np.array([[bit == "1" for bit in row] for row in rows]), np.array(weights, float))


def assert_certified(matrix, weights, found):
    covered = matrix.any(axis=0)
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
        (["1111", "1111"], False),
    ],
)
def test_says_whether_the_shares_are_unique(rows, unique):
    assert equilibrium(hits_of(rows, [1, 1, 1, 1])).unique is unique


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


def test_an_equilibrium_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("niche_tui.measures.equilibrium.MAX_MEMORY", 100_000)
    assert equilibrium(Hits.of(np.eye(40, dtype=bool))).shares == pytest.approx(np.full(40, 1 / 40))
    with pytest.raises(Failure, match="niches on 100 cases needs more than"):
        equilibrium(Hits.of(np.eye(100, dtype=bool)))
