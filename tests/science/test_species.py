import numpy as np
import pytest
from running import evolution, record, share, stored

from niche_tui.common.records import Event


@pytest.mark.parametrize(
    ("population", "ratio", "overlap", "equilibrium", "log10_extinction_time"),
    [  # from 150-digit arithmetic
        (50, 2.0, 0.3, 0.7777777777777778, 5.270909608128287),
        (20, 2.0, 0.1, 0.6923076923076923, 3.1851045482563602),
        (10, 2.0, 0.0, 0.6666666666666666, 1.7604886818048513),
        (20, 2.0, 0.45, 0.9166666666666666, 0.9408609658670313),
        (50, 2.0, 0.5, 1.0, 0.7381945266990592),
        (40, 0.5, 0.6, 0.2222222222222222, 4.217714488064659),
        (100, 2.0, 0.1, 0.6923076923076923, 15.92184754622839),
        (100, 1.0, 0.5, 0.5, 27.437399775041605),
    ],
)
def test_frames_carry_equation_7_and_the_extinction_time(
    population, ratio, overlap, equilibrium, log10_extinction_time
):
    path = record("two-niche", population=population, fitness_ratio=ratio, overlap=overlap, generations=1)
    frame = stored(path)["frames"][0]
    assert share(frame, "A", "equilibrium") == pytest.approx(equilibrium, abs=1e-7)
    assert frame["two_niches"]["log10_extinction_time"] == pytest.approx(log10_extinction_time, abs=1e-9)
    assert frame["predicted"]
    assert frame["lost_cases"] == 0


def test_a_long_run_has_the_predicted_mean_and_spread():
    run, shares = evolution("two-niche", population=500, overlap=0.1), []
    for _ in range(6000):
        run.step()
        shares.append(run.population.shares_of(["A"])[0])
    sd = stored(record("two-niche", population=500, overlap=0.1, generations=1))["frames"][0]["two_niches"]["sd"]

    assert sd == pytest.approx(0.0207, abs=5e-5)
    assert np.mean(shares[20:]) == pytest.approx(0.9 / 1.3, abs=0.001)
    assert np.std(shares[20:]) == pytest.approx(sd, rel=0.04)


def test_the_expected_path_is_equation_16_and_restarts_at_a_switch():
    frames = stored(record("two-niche", [Event(10, "raw")], generations=14))["frames"]
    beta = (1 / 3) / (1 - 1 / 3 + 1 / 2)
    for generation in range(10):
        assert share(frames[generation], "A", "expected") == pytest.approx(0.8 - 0.75 * beta**generation, abs=1e-7)
    start = share(frames[10], "A")
    for later in range(5):  # under raw, A's odds double each generation
        odds = start / (1 - start) * 2**later
        assert share(frames[10 + later], "A", "expected") == pytest.approx(odds / (1 + odds), abs=1e-7)
    assert "two_niches" not in frames[10] and "predicted" not in frames[10]


@pytest.mark.parametrize("settings", [{"selection": "tournament"}, {"treatment": "lexicase"}])
def test_no_forecast_is_made_for_other_selection(settings):
    frame = stored(record("two-niche", generations=1, **settings))["frames"][0]
    assert not {"two_niches", "predicted"} & frame.keys()
    assert "expected" not in frame["niches"][0]


def test_a_species_is_lost_after_a_switch_to_raw():
    session = stored(record("two-niche", [Event(50, "raw")]))
    lost, last = session["summary"]["first_extinction"], session["frames"][-1]

    assert 50 < lost < 70
    assert session["frames"][lost]["extinct"] == ["B"]
    assert share(session["frames"][lost - 1], "B") > 0 == share(session["frames"][lost], "B")
    assert last["best_error"] == pytest.approx(1 / 7)  # what only B covered
    assert (last["lost_cases"], session["summary"]["surviving"], session["summary"]["solved_at"]) == (1, 1, None)
    assert share(last, "B", "equilibrium") == pytest.approx(0.2)


def test_identical_species_only_drift():
    frame = stored(record("two-niche", fitness_ratio=1, overlap=1, generations=1))["frames"][0]
    assert frame["unique"] is False
    assert frame["two_niches"]["sd"] is None


def test_five_niches_lose_exactly_the_one_that_the_equilibrium_drives_out():
    last = stored(record("five-niche"))["frames"][-1]
    assert [niche["id"] for niche in last["niches"] if not niche["equilibrium"]] == ["wren"]
    assert [niche["id"] for niche in last["niches"] if not niche["share"]] == ["wren"]
    for niche in last["niches"]:
        assert niche["share"] == pytest.approx(niche["equilibrium"], abs=0.07)
