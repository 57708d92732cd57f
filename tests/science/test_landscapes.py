"""Landscapes: their formulas, their peaks, and what the treatments do on them."""

import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import evolution

import niche_tui
from niche_tui.common import arithmetic
from niche_tui.common.errors import InputError
from niche_tui.problems.files import load_problem
from niche_tui.problems.landscapes.formula import Formula
from niche_tui.problems.landscapes.points import unpacked

DEBS_HEIGHTS = np.array([1, 0.9172, 0.7078, 0.4595, 0.2510])
HIMMELBLAUS_PEAKS = [(-3.779310, -3.283186), (-2.805118, 3.131312), (3, 2), (3.584428, -1.848126)]


def written(fitness, variables="x = [0, 1]"):
    Path("land.toml").write_text(f"kind = 'landscape'\nfitness = '''{fitness}'''\n[variables]\n{variables}", "utf-8")
    return "land.toml"


def peaks_of(*file):
    return load_problem(written(*file)).outline().landscape.peaks


def by_peak(frame, figure="share"):
    return [getattr(niche, figure) for niche in sorted(frame.niches, key=lambda niche: niche.id)]


@pytest.mark.parametrize(
    ("name", "low", "high"), [("exp", -700, 700), ("log", 0, 3), ("sin", -1e4, 1e4), ("cos", -9, 9)]
)
def test_elementary_functions_are_right_to_the_last_few_digits(name, low, high):
    x = np.random.default_rng(1).uniform(low, high, 5000)
    assert getattr(arithmetic, name)(x) == pytest.approx(getattr(np, name)(x), rel=2e-15, abs=2e-15)


@pytest.mark.parametrize("exponent", [0, 1, 2, 7, -3, 0.5, -2.5, 2001, np.arange(8.0) - 2])
def test_powers_agree_with_numpy_at_the_edges(exponent):
    base = np.array([-2, -1, -0.5, 0, 0.3, 1, 1.001, 40])
    with np.errstate(all="ignore"):
        assert arithmetic.power(base, exponent) == pytest.approx(base**exponent, rel=1e-12, nan_ok=True)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "pi", "2", "0.25", "1e-1"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    one = rng.choice(["sin", "cos", "tanh", "abs"])
    forms = f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"-{a}", f"{one}({a})", f"min({a}, {b}, 1)", f"-({a})**2"
    return rng.choice([*forms, f"{a} / exp(cos({b}))", f"log(1 + sqrt(abs({a})))", f"2**-tanh({a})**2"])


@given(st.integers(0, 10**6))
def test_a_formula_has_the_value_that_python_gives_it(seed):
    text = random_formula(random.Random(seed), 4)
    wanted = eval(text, vars(math) | {"x": 0.7, "y": -1.3})
    assert Formula(text, ["x", "y"])(np.array([0.7]), np.array([-1.3]))[0] == pytest.approx(wanted, rel=1e-8, abs=1e-9)


@given(st.lists(st.sampled_from([*"x+-*/^(),.1 e_é\n", "sin(", "max(", "**", " if ", "not ", "9" * 400]), max_size=12))
def test_any_text_is_a_formula_or_is_refused(pieces):
    try:
        formula = Formula("".join(pieces), ["x"])
    except InputError:
        return
    assert not np.isinf(formula(np.linspace(-1, 1, 5))).any()


def test_raised_digits_are_one_power_and_a_variable_may_be_a_micro_sign():
    assert Formula("µ²³ + µ⁴", ["µ"])(np.array([2.0])).tolist() == [2**23 + 2**4]


def test_a_formula_may_be_typed_as_it_is_printed():
    assert peaks_of("\n 1 − (x − π/10)^2\n  − 0×x² ")[0].place == pytest.approx([math.pi / 10])


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (["print(x)"], "Unknown function 'print'"),
        (["x.real"], "not arithmetic"),
        (["x[0]"], "cannot have '\\['"),
        (["np.sin(x)"], "write sin and not np.sin"),
        (["2x"], "A product needs a"),
        (["2(x + 1)"], "a product needs a"),
        (["sin(x"], "never closed"),
        (["sin(x, x)"], "one argument, not 2"),
        (["x + y"], "Unknown name 'y'"),
        (["x+" * 9999 + "x"], "the most is 4,000"),
        (["x+" * 1500 + "x"], "more than 300 operations"),
        (["-" * 3990 + "x"], "too deeply|more than 300"),
        (["9**9**9**9 + x"], "no finite value"),
        (["sqrt(-1 - x)"], "no finite value"),
        (["sin(x)**2 + cos(x)**2"], "the same everywhere"),
        (["1 / (x - 0.3)"], "without limit, near x = 0.3"),
        (["-log(x)"], "without limit, near x = 0"),
        (["floor(x)"], "jumps, or rises without limit, near x = 1"),
        (["sin(1e4 * x)"], "more than 1,000 peaks"),
        (["x", "x = [1, 0]"], "must rise"),
        (["x", "x = [0, inf]"], "must rise"),
        (["x", "x = 3"], "two numbers"),
        (["e", "e = [0, 1]"], "another name"),
        (["π", "'π' = [0, 1]"], "another name"),
        (["x", "x = [0, 1]\ny = [0, 1]\nz = [0, 1]"], "one or two variables, not 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_landscape_is_refused_with_the_cause(file, message):
    with pytest.raises(InputError, match=message):
        peaks_of(*file)


def test_the_bundled_peaks_are_the_published_ones():
    peaks, himmelblau = (load_problem(name).outline().landscape.peaks for name in ("peaks", "himmelblau"))
    assert [peak.height for peak in peaks] == pytest.approx(DEBS_HEIGHTS, abs=1e-4)
    assert np.array([peak.place for peak in himmelblau]) == pytest.approx(np.array(HIMMELBLAUS_PEAKS), abs=1e-5)
    assert evolution("peaks").settings.radius == pytest.approx(0.1, abs=1e-3)


SQUARE = "x = [-2, 2]\ny = [-2, 2]"


@pytest.mark.parametrize(
    ("file", "places"),
    [
        (["2*exp(-((x - 0.71234)/1e-5)**2) - (x - 0.2)**2"], [[0.71234], [0.2]]),
        (["abs(x - 0.4) - 5"], [[1], [0]]),
        (["sqrt(x - 0.5) - x"], [[0.75]]),
        (["2*exp(-((x - 1.2345)**2 + (y + 0.777)**2)/1e-5) - (x**2 + y**2)/8", SQUARE], [[1.2345, -0.777], [0, 0]]),
        (["-(1 - x)**2 - 100*(y - x**2)**2", SQUARE], [[1, 1]]),
        (["-5*abs(x - 0.7*y) - y**2", SQUARE], [[0, 0]]),
    ],
    ids=["narrow", "at the ends", "partly undefined", "narrow on a plane", "curved ridge", "sharp ridge"],
)
def test_awkward_peaks_are_found_once_each(file, places):
    assert np.array([peak.place for peak in peaks_of(*file)]) == pytest.approx(np.array(places), abs=0.02)


def test_plateaus_and_many_peaks_are_counted():
    assert len(peaks_of("min(0.5, max(0, sin(20*x)))")) == 4
    assert len(peaks_of("10*cos(2*pi*x) + 10*cos(2*pi*y) - x**2 - y**2", "x = [-5.12, 5.12]\ny = [-5.12, 5.12]")) == 121


@pytest.mark.parametrize(
    ("treatment", "held"), [("raw", 1), *((n, 5) for n in ("explicit", "clearing", "crowding", "restricted"))]
)
def test_raw_ends_on_one_peak_and_the_others_hold_all_five(treatment, held):
    ends = []
    for seed in range(1, 21):
        run = evolution("peaks", treatment=treatment, seed=seed)
        for _ in range(200):
            run.step()
        places = run.population.cohort.genomes[:, 0]
        values = np.exp(-2 * np.log(2) * ((places - 0.1) / 0.8) ** 2) * np.sin(5 * np.pi * places) ** 6
        tops = [values[places // 0.2 == peak].max(initial=0) for peak in range(5)]
        ends.append(run.population.judge().peaks_held)
        assert np.sum(tops > DEBS_HEIGHTS - 0.0099) <= ends[-1] <= np.sum(tops > DEBS_HEIGHTS - 0.0101)
    assert ends.count(held) >= 18


@pytest.mark.parametrize("radius", [0.1, 0.3])
def test_a_long_run_averages_the_predicted_shares(radius):
    frames = list(niche_tui.run("peaks", seed=1, generations=500, radius=radius).timeline.frames())[100:]
    predicted = by_peak(frames[-1], "equilibrium")
    assert np.mean([by_peak(frame) for frame in frames], axis=0) == pytest.approx(predicted, abs=0.02)
    assert all(frame.predicted for frame in frames)
    # Deb and Goldberg's shares hold only while the peaks are further apart than the radius.
    assert (predicted == pytest.approx(DEBS_HEIGHTS / DEBS_HEIGHTS.sum(), abs=0.002)) == (radius == 0.1)


@pytest.mark.parametrize(
    ("problem", "settings"),
    [("peaks", {"treatment": "crowding"}), ("peaks", {"selection": "tournament"}), ("himmelblau", {})],
)
def test_elsewhere_the_equilibrium_is_not_called_a_prediction(problem, settings):
    frames = list(niche_tui.run(problem, seed=1, generations=20, **settings).timeline.frames())
    assert not any(frame.predicted for frame in frames) and sum(by_peak(frames[-1], "equilibrium")) > 0.99


def test_negative_fitness_is_measured_from_the_floor_and_reported_as_it_is():
    run = niche_tui.run(written("sin(2*pi*x)**2 * (1 + floor(2*x)) - 50"), seed=1, generations=60)
    assert (run.summary["peaks"], run.summary["peaks_held"], run.summary["best_error"]) == (2, 2, None)
    assert run.summary["best_fitness"] == pytest.approx(-48, abs=1e-3)
    assert by_peak(run.timeline[60]) == pytest.approx([2 / 3, 1 / 3], abs=0.06)
    assert "2 of 2 peaks held" in repr(run)


def test_a_small_frame_shows_where_a_large_population_is():
    timeline = niche_tui.run("peaks", seed=1, generations=10, population=5000).timeline
    frame = timeline[10]
    basins = (unpacked(frame.points, 1)[:, 0] // 0.2).clip(0, 4).astype(int)
    assert np.bincount(basins) / len(basins) == pytest.approx(by_peak(frame), abs=0.015)
    assert len(timeline.encoded[10]) < 2048


def test_the_notes_tell_of_peaks_lost_and_regained():
    run = niche_tui.run("peaks", seed=1, switches={30: "raw", 100: "explicit"}, generations=350)
    said = [run.timeline.tally.narrator.at(run.timeline[generation]) for generation in (29, 99, 350)]
    assert [note.kind for note in said] == ["resting", "collapsed", "resting"]
    assert (said[1].verdict, said[1].advice) == ("1 of 5 peaks", "explicit")
