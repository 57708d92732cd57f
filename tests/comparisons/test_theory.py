import json
import math

import numpy as np
import pytest

from niche_tui.measures.two_niches import TwoNicheModel
from niche_tui.papers.questions import USUAL, checked_question

KEYS = "equilibrium", "beta", "convergence_time", "log10_extinction_time", "log10_extinction_time_approx"
# Population, ratio and overlap; then the values of KEYS, from 150-digit arithmetic.
ORACLE = [
    (10, 2.0, 0.0, 0.66666666666667, 0.0, None, 1.7604886818049, 1.7604886818049),
    (20, 2.0, 0.1, 0.69230769230769, 0.071428571428571, 0.96740772786752, 3.1851045482564, 3.1940168180736),
    (20, 2.0, 0.45, 0.91666666666667, 0.42857142857143, 3.3667398010538, 0.94086096586703, 0.755771217788),
    (50, 2.0, 0.3, 0.77777777777778, 0.25, 2.6218514637909, 5.2709096081283, 5.4572234712534),
    (50, 2.0, 0.45, 0.91666666666667, 0.42857142857143, 4.488329415391, 1.7755573302082, 1.88942804447),
    (50, 2.0, 0.5, 1.0, 0.5, 5.6147098441152, 0.73819452669906, 0.0),
    (40, 0.5, 0.6, 0.22222222222222, 0.25, 1.4899110590312, 4.2177144880647, 4.3657787770027),
    (100, 2.0, 0.1, 0.69230769230769, 0.071428571428571, 1.600153046112, 15.921847546228, 15.970084286751),
    (100, 1.0, 0.5, 0.5, 0.33333333333333, 3.5424874983228, 27.437399775042, 29.801969570734),
]


@pytest.fixture
def theory(command):
    def ask(ratio, overlap, population, *more):
        status, out, _ = command("theory", "--fitness-ratio", ratio, "--overlap", overlap, "-p", population, *more)
        assert status == 0
        return json.loads(out) if "--json" in more else out

    return ask


@pytest.mark.parametrize("row", ORACLE)
def test_it_matches_exact_arithmetic(theory, row):
    answers = theory(row[1], row[2], row[0], "-g", 5, "--json")
    assert [answers[key] for key in KEYS] == pytest.approx(list(row[3:]), rel=1e-11, abs=1e-11)


@pytest.mark.parametrize("ratio", [1, 3])
def test_the_largest_exact_chain_gives_the_closed_form_for_no_overlap(ratio):
    closed = math.log10((ratio + 1) ** 1000) - math.log10(ratio**1000 + 1)
    assert TwoNicheModel(ratio, 0).log10_extinction_time(1000) == pytest.approx(closed, abs=1e-9)


def test_no_overlap_converges_in_one_generation(theory):
    assert "1 generation, since there is no overlap" in theory(2, 0, 10)


def test_drift_has_no_equilibrium_and_lasts_in_proportion_to_the_population(theory):
    answers = theory(1, 1, 200, "-g", 100, "--json")
    assert (answers["equilibrium"], answers["convergence_time"], answers["beta"]) == (None, None, 1)
    assert 10 ** answers["log10_extinction_time"] == pytest.approx(2 * 200 * math.log(2), rel=0.02)
    assert "only drift" in theory(1, 1, 20, "-g", 10)


def test_complete_overlap_in_a_large_population_matches_a_simulation(theory):
    rng, size = np.random.default_rng(1), 100_000
    losers, lasted = np.full(4000, size // 2), 0.0
    while losers.any():
        lasted, losers = lasted + np.mean(losers > 0), rng.binomial(size, 0.5 * losers / size)
    answers = theory(2, 0.5, size, "--json")
    assert 10 ** answers["log10_extinction_time"] == pytest.approx(lasted, rel=0.01)
    assert (answers["equilibrium"], answers["smallest_population"]) == (1, None)


def test_past_a_thousand_it_says_that_it_approximates(theory):
    answers = theory(2, 0.1, 1001, "--json")
    assert not answers["exact"]
    assert answers["log10_extinction_time"] == pytest.approx(-1001 * math.log10(9 / 13))
    assert "(approximate: exact times end at 1,000)" in theory(2, 0.1, 1001)


@pytest.mark.parametrize(("ratio", "overlap", "generations"), [(2, 0.45, 500), (1, 1, 60), (2, 0.5, 5), (1, 0, 8)])
def test_the_smallest_population_is_the_first_that_lasts(ratio, overlap, generations):
    model = TwoNicheModel(ratio, overlap)
    first = next(n for n in range(2, 200) if 10 ** model.log10_extinction_time(n) >= generations - 1e-9)
    assert model.smallest_population(generations) == first


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--overlap", 0.6), "from 0 to 0.5"),
        (("--overlap", "nan"), "overlap must be"),
        (("--fitness-ratio", 0), "fitness_ratio must be"),
        (("-p", 1), "population must be"),
        (("-g", 0), "generations must be"),
    ],
)
def test_impossible_values_are_refused(command, arguments, cause):
    status, out, err = command("theory", *arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_generations_may_be_typed_with_an_exponent_as_the_population_may():
    question = checked_question(USUAL._asdict() | {"population": "1e2", "generations": "1e6"})
    assert (question.population, question.generations) == (100, 1_000_000)
