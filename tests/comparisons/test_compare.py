import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from niche_tui.comparisons.files import follow, read_comparison
from niche_tui.comparisons.results import results

ENDLESS = "niche_tui", "compare", "mux6", "-t", "raw", "-p", 50, "--runs", 50_000, "--json", "-o", "c.json"


def alive(processes):
    return [process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("problem", "treatment", "population", "generations"),
    [("mux6", "ramped", 200, 40), ("mux11", "shared", 30, 450), ("five-niche", "shared", 60, 60)],
)
def test_a_seed_is_the_run_that_run_gives(command, compared, problem, treatment, population, generations):
    comparison = compared(problem, [treatment], population, 2, True, generations=generations, seed=6)
    trial = comparison.groups[0].trials[1]
    command("run", problem, "-t", treatment, "-p", population, "-g", generations, "--seed", 7, "-o", "run.json")
    session = json.loads(Path("run.json").read_text())
    for key in ("fitted_at", "solved_at", "generations", "first_extinction", "surviving"):
        assert getattr(trial, key) == session["summary"].get(key)
    for key in ("best_error", "cover_variance"):
        expected = [session["frames"][generation][key] for generation in comparison.curve_generations]
        assert getattr(trial, key) == pytest.approx(expected, abs=1e-8)


def test_a_run_stops_when_solved_unless_full(compared):
    short, full = (compared("mux6", ["shared"], 300, 1, full).groups[0].trials[0] for full in (False, True))
    assert short.generations == short.solved_at == full.solved_at < full.generations == 100
    assert short.cover_variance == full.cover_variance[: short.solved_at + 1]


def test_for_species_the_outcome_is_survival(compared):
    raw, shared = results(compared("two-niche", ["raw", "shared"], 200, 10))
    assert (raw.survived, raw.mean_surviving, shared.survived, shared.mean_surviving) == (0, 1, 10, 2)
    assert (raw.solved, shared.solved, shared.median_generations) == (0, 0, None)
    assert shared.p_value < 0.001


@pytest.mark.slow
def test_results_do_not_depend_on_jobs_and_replay_repeats_them(command, saved_runs):
    for jobs in (1, 2):
        arguments = "-t", "raw", "-t", "lexicase", "-p", 30, "-p", 60, "--runs", 12, "-g", 30, "--seed", 5
        status, out, _ = command("compare", "mux6", *arguments, "--jobs", jobs, "-o", f"{jobs}.json", "--json")
    groups = json.loads(out)["groups"]
    assert status == 0
    assert saved_runs("1.json") == saved_runs("2.json")
    assert [trial["seed"] for trial in saved_runs("1.json")[3]] == list(range(5, 17))
    assert [(group["treatment"], group["population"], group["runs"]) for group in groups] == [
        (treatment, population, 12) for population in (30, 60) for treatment in ("raw", "lexicase")
    ]
    assert command("replay", "2.json", "--json")[1] == out


def test_a_table_is_compared_by_test_accuracy_as_run_reports_it(command, saved_runs):
    rows = [f"{a},{b},{c},{'yes' if a == b or c == 3 else 'no'}" for a in "pqrs" for b in "pqrs" for c in range(6)]
    Path("table.csv").write_text("\n".join(["a,b,c,class", *rows]))
    shared = "table.csv", "--target", "class", "-t", "shared", "-p", 30, "-g", 5, "--seed", 3, "--json"
    (group,) = json.loads(command("compare", *shared, "--runs", 1, "--full")[1])["groups"]
    assert group["median_test_accuracy"] == pytest.approx(json.loads(command("run", *shared)[1])["test_accuracy"])


def test_ctrl_c_keeps_the_finished_runs(spawn, until, saved_runs):
    process = spawn(*ENDLESS)
    before = until(lambda: next(iter(saved_runs("c.json")), None))
    workers = psutil.Process(process.pid).children()
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    out, err = process.communicate(timeout=60)
    report, (kept,) = json.loads(out), saved_runs("c.json")
    assert (process.returncode, report["status"]) == (0, "stopped")
    assert err == "niche-tui: Stopping. Another Ctrl+C ends it at once.\n"
    assert len(before) <= len(kept) == report["groups"][0]["runs"] < 50_000
    until(lambda: not alive(workers))


@pytest.mark.slow
def test_workers_do_not_outlive_a_killed_parent_and_its_file_still_opens(spawn, until, saved_runs, command):
    process = spawn(*ENDLESS)
    until(lambda: any(saved_runs("c.json")))
    workers = psutil.Process(process.pid).children()
    assert workers
    latest = follow(Path("c.json"), read_comparison(Path("c.json")))
    done = latest().done
    until(lambda: latest().done > done)
    assert latest().status == "running"
    process.kill()
    until(lambda: not alive(workers))
    assert latest().status == "interrupted"
    assert "interrupted" in command("replay", "c.json")[1]


@pytest.mark.slow
def test_a_killed_worker_is_reported_and_the_runs_are_kept(spawn, until, saved_runs):
    process = spawn(*ENDLESS)
    until(lambda: any(saved_runs("c.json")))
    next(child for child in psutil.Process(process.pid).children() if "LokyProcess" in str(child.cmdline())).kill()
    _, err = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "was killed" in err
    assert json.loads(Path("c.json").read_text())["status"] == "failed"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-t", "shard"], "Did you mean 'shared'?"),
        (["--runs", 0], "--runs must be from 1 to 50,000"),
        (["--runs", 10**12], "--runs must be from 1 to 50,000"),
        (["-p", 50, "-p", 1], "population must be"),
        (["--seed", 2**53], "seed must be"),
        (["--jobs", 0], "--jobs must be"),
        (["--set", "radius=0"], "radius must be"),
        (["--scheduler", ""], "needs an address"),
        (["--scheduler", "x", "--jobs", 2], "Give one of them"),
        (["-o", "mine.json"], "already exists"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(command, arguments, cause):
    Path("mine.json").write_text("precious")
    status, out, err = command("compare", "mux6", *arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]
