import json
from pathlib import Path

import pytest

import niche_tui
from niche_tui.common.errors import InputError
from niche_tui.comparisons.curves import graphs, traces
from niche_tui.comparisons.futures import order_to_repeat
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.opening import start
from niche_tui.problems.bundle import bundled

SMALL = {"treatment": "raw", "population": 60, "generations": 40, "seed": 3}


def opened(comparison, group, trial):
    """The run that Enter opens on the screen."""
    run = start(order_to_repeat(comparison, group, trial.seed))
    while not run.done:
        run.advance()
    run.finish()
    return niche_tui.load(run.journal.path)


def assert_ends_as_its_row_says(comparison, group, trial):
    session = opened(comparison, group, trial)
    for key in ("generations", "fitted_at", "solved_at", "first_extinction", "surviving"):
        assert getattr(trial, key) == session.summary.get(key), key
    for key in ("test_accuracy", "test_r2", "best_fitness", "peaks_held"):
        assert getattr(trial, key) == pytest.approx(session.summary.get(key)), key
    for trace in traces(comparison):
        expected = [getattr(frame, trace.name) for frame in session.timeline.frames()]
        assert trace.of(trial) == pytest.approx(expected, rel=1e-6, abs=1e-6), trace.name
    return session


@pytest.mark.parametrize("name", bundled())
def test_a_future_ends_as_its_row_says_and_resumes_exactly(in_process, name):
    parent = niche_tui.run(name, population=30, generations=8, seed=2, switches={2: "raw"}, output="parent.json")
    comparison = niche_tui.compare("parent.json", at=4, runs=2, seed=2, generations=10, full=True).comparison
    Path("parent.json").rename("gone.json")
    group = comparison.groups[-1]
    first, second = (assert_ends_as_its_row_says(comparison, group, trial) for trial in group.trials)
    assert first.timeline.encoded[:4] == niche_tui.load("gone.json").timeline.encoded[:4]
    assert first.timeline[5].digest != second.timeline[5].digest
    for at in (4, 7):
        assert first.branch(at=at).timeline.encoded == first.timeline.encoded
    assert parent.summary["generations"] == 8


def test_a_table_of_format_1_is_tested_by_accuracy_but_its_runs_are_not_made_up(stored):
    result = niche_tui.load(stored.with_name("table-comparison-format-1.json"))
    assert [result.summary["groups"][1][key] for key in ("outcome", "holm_p_value")] == ["test_accuracy", 1]
    comparison = niche_tui.load(result.save("again.json")).comparison
    with pytest.raises(InputError, match="earlier version"):
        order_to_repeat(comparison, comparison.groups[0], 1)


def test_a_run_of_format_1_opens_as_its_row_says_and_its_outcome_is_tested(stored):
    result = niche_tui.load(stored)
    group = result.comparison.groups[1]
    session, trial = opened(result.comparison, group, group.trials[1]), group.trials[1]
    errors = [frame.best_error for frame in session.timeline.frames()]
    assert errors[: trial.generations + 1] == pytest.approx(trial.best_error)
    assert result.summary["groups"][1]["holm_p_value"] is not None


def test_a_future_is_fresh_even_with_the_sessions_own_seed(in_process):
    parent = niche_tui.run("mux6", **SMALL)
    comparison = niche_tui.compare(parent, at=0, treatments="raw", runs=1, seed=3, full=True).comparison
    own = [frame.cover_variance for frame in parent.timeline.frames()]
    future = comparison.groups[0].trials[0].cover_variance
    assert future[0] == pytest.approx(own[0]) and future[1] != pytest.approx(own[1])


def test_futures_keep_the_changes_of_their_generation_and_take_their_own(in_process):
    parent = niche_tui.run("mux6", switches={10: "ramped", 30: "lexicase"}, **SMALL)
    comparison = niche_tui.compare(
        parent, at=[10, 12], treatments=["ramped", "raw"], vary={"tournament_size": [2]}, switches={35: "shared"},
        runs=1, generations=60, full=True,
    ).comparison  # fmt: skip
    sessions = [assert_ends_as_its_row_says(comparison, group, group.trials[0]) for group in comparison.groups]
    assert [(group.at, group.treatment) for group in comparison.groups] == [
        (10, "ramped"), (10, "raw"), (12, "ramped"), (12, "raw"),
    ]  # fmt: skip
    assert [session.timeline.settings_at(20)["ramp_end"] for session in sessions[::2]] == [32.5, 32.5]
    assert [sessions[3].timeline[g].treatment for g in (9, 11, 12, 30, 35)] == ["raw", "ramped", "raw", "raw", "shared"]
    assert [sessions[3].timeline.settings_at(g)["tournament_size"] for g in (11, 12)] == [5, 2]


def test_futures_of_a_future_share_its_stream_until_they_start(in_process):
    first = niche_tui.compare(niche_tui.run("mux6", **SMALL), at=5, runs=1, seed=1).comparison
    future = opened(first, first.groups[1], first.groups[1].trials[0])
    second = niche_tui.compare(future, at=[5, 9], treatments="shared", runs=1, seed=2, full=True).comparison
    for group in second.groups:
        again = assert_ends_as_its_row_says(second, group, group.trials[0])
        assert again.timeline.encoded[: group.at] == future.timeline.encoded[: group.at]
        assert again.timeline[group.at + 1].digest != future.timeline[group.at + 1].digest


def test_the_past_is_run_once(in_process, monkeypatch):
    parent, steps, step = niche_tui.run("mux11", **SMALL), [], Evolution.step

    def counted(evolution):
        if evolution.settings.population == 60:
            steps.append(evolution.generation)
        step(evolution)

    monkeypatch.setattr(Evolution, "step", counted)
    summary = niche_tui.compare(parent, at=[35, 30], runs=3).summary
    assert sorted(step for step in steps if step < 30) == list(range(30))
    assert len(steps) == 35 + 2 * 3 * (10 + 5)
    assert [group["evaluations"] for group in summary["groups"]] == [60 * 3 * left for left in (10, 10, 5, 5)]


def test_several_starts_are_charted_and_summed_up(in_process):
    parent = niche_tui.run("mux6", **SMALL | {"population": 100, "generations": 60, "seed": 2})
    assert parent.summary["solved_at"] is None
    result = niche_tui.compare(parent, at=[0, 59], runs=8, seed=1)
    raw, shared, *late = result.summary["groups"]
    chart = graphs(result.comparison)[0]
    line = next(series for series in chart.series if series.label == "shared")
    assert (chart.x_label, list(line.x), list(line.y)) == (
        "generation of the switch",
        [0, 59],
        [shared["solved"] / 8, 0],
    )
    assert [group["against"] for group in (raw, shared, *late)] == [None, 0, None, 2]
    assert "0 under shared" in result.summary["conclusion"]
    assert list(result.table("runs")["at"]) == [0] * 16 + [59] * 16
    single = niche_tui.compare(parent, at=0, runs=8, seed=1).summary["conclusion"]
    assert single.startswith(f"From generation 0, shared solved {shared['solved']} of 8 and raw {raw['solved']}.")
    assert ("could be chance" in single) == (shared["outcome_p_value"] >= 0.05)


def test_futures_of_a_solved_run_say_so(in_process):
    parent = niche_tui.run("mux6", treatment="lexicase", population=200, generations=50, seed=1)
    summary = niche_tui.compare(parent, at=49, runs=2).summary
    assert [group["treatment"] for group in summary["groups"]] == ["lexicase", "raw", "shared"]
    assert {group["median_generations"] for group in summary["groups"]} == {parent.summary["solved_at"]}
    assert "solved already" in summary["conclusion"]


def test_futures_do_not_depend_on_jobs(command, saved_runs):
    niche_tui.run("mux6", output="run.json", **SMALL)
    for jobs in (1, 2):
        arguments = "--at", 5, "--at", 9, "--runs", 6, "--seed", 1, "--jobs", jobs, "-o", f"{jobs}.json", "--json"
        status, out, _ = command("compare", "run.json", *arguments)
    assert (status, [group["at"] for group in json.loads(out)["groups"]]) == (0, [5, 5, 9, 9])
    assert saved_runs("1.json") == saved_runs("2.json")
    assert command("replay", "2.json", "--json")[1] == out


def test_an_edited_session_has_no_futures(in_process):
    niche_tui.run("mux6", output="run.json", **SMALL)
    Path("run.json").write_text(Path("run.json").read_text().replace('"crossover":0.9', '"crossover":0.8'))
    with pytest.raises(InputError, match=r"Cannot rebuild run\.json"):
        niche_tui.compare("run.json", at=5, output="futures.json")
    assert not Path("futures.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run.json"], "Give --at"),
        (["run.json", "--at", 41], "no generation 41"),
        (["run.json", "--at", 40], "larger total with -g"),
        (["run.json", "--at", 5, "-p", 10], "population cannot change in mid-run"),
        (["run.json", "--at", 5, "--vary", "crossover=0,1"], "crossover cannot change in mid-run"),
        (["run.json", "--at", 5, "--set", "radious=1"], "Did you mean 'radius'"),
        (["run.json", "--at", 5, "--switch", "5:raw"], "Choose a later one"),
        (["run.json", "--at", 5, "--target", "x"], "holds its own table"),
        (["run.json", "--at", 5, "--problem", "x.py"], "written in Python"),
        (["mux6", "--at", 5], "use --switch"),
        (["outside.json", "--at", 0], "outside program"),
    ],
)
def test_futures_that_cannot_be_run_are_refused(command, arguments, cause):
    niche_tui.run("mux6", output="run.json", **SMALL)
    with niche_tui.Recorder("outside.json") as recorder:
        recorder.log([[0, 1]])
    status, out, err = command("compare", *arguments)
    assert (status, out, cause in err, Path("sessions").exists()) == (2, "", True, False), err


OWN = """
class Bits(list):
    pass

def create(rng):
    return Bits(rng.integers(2, size=40).tolist())

def mutate(bits, rng):
    bits[rng.integers(40)] ^= 1
    return bits

def fitness(bits):
    return -sum(bits)
"""


def test_futures_of_a_problem_in_python_need_its_file_and_never_store_it(spawn):
    Path("mine.py").write_text(OWN)
    niche_tui.run("mine.py", population=10, generations=6, seed=1, output="run.json")
    arguments = "niche_tui", "compare", "run.json", "--at", 3, "--runs", 2, "--jobs", 1, "-o", "futures.json"
    assert "--problem" in spawn(*arguments).communicate(timeout=60)[1]
    assert not Path("futures.json").exists()
    comparison = niche_tui.compare(
        "run.json", at=3, runs=2, jobs=1, problem="mine.py", output="futures.json"
    ).comparison
    assert "Bits" not in Path("futures.json").read_text()
    for group in comparison.groups:
        assert_ends_as_its_row_says(comparison, group, group.trials[1])


def test_the_conclusion_keeps_a_count_apart_from_a_varied_number(in_process):
    session = niche_tui.run("mux6", seed=1, generations=3)
    result = niche_tui.compare(session, at=0, treatments="lexicase", vary={"generations": [60, 70]}, runs=2, seed=1)
    assert "generations 60 solved 2 of 2 and generations 70 solved 2." in result.summary["conclusion"]
