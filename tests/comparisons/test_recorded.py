import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import niche_tui
from niche_tui.common.errors import InputError
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.tally import outcome


def record(path, treatment, errors, switch=None, metrics=None, width=3, **described):
    """An outside run whose best error in each generation is as given."""
    with niche_tui.Recorder(path, treatment=treatment, **described) as recorder:
        for generation, error in enumerate(errors):
            recorder.log(
                errors=np.outer([error, error + 1], np.ones(width)),
                treatment=switch[1] if switch and generation >= switch[0] else None,
                metrics={"test_mae": metrics[generation]} if metrics and metrics[generation] is not None else None,
            )
    return path


def test_outside_runs_of_unequal_length_are_grouped_and_tested(command):
    first, second = [5, 6, 7, 8], [1, 2, 3, 5.5]
    for number, (a, b) in enumerate(zip(first, second, strict=True)):
        record(f"a{number}.json", "tournament", [9] * (number + 1) + [a])
        record(f"b{number}.json", "lexicase", [9, b])
    record("c.json", "tournament", [9, 9, 4], switch=(1, "lexicase"))
    status, out, _ = command("compare", *sorted(Path().glob("*.json")), "a0.json", "-o", "all.json", "--json")
    groups = json.loads(out)["groups"]
    assert status == 0
    assert [(group["treatment"], group["runs"], group["median_best_error"]) for group in groups] == [
        ("tournament", 4, 6.5),
        ("lexicase", 4, 2.5),
        ("tournament, lexicase from 1", 1, 4),
    ]
    assert (groups[1]["effect"], groups[1]["outcome_p_value"]) == pytest.approx((15 / 16, 4 / 70))
    assert groups[1]["holm_p_value"] == pytest.approx(8 / 70)
    assert command("replay", "all.json", "--json")[1] == out
    curves = niche_tui.load("all.json").table("curves")
    assert list(curves[curves.treatment == "tournament"].best_error_median) == [9, 9, 7.5, 6.5, 6.5]
    assert list(curves[curves.treatment == "lexicase"].generation) == [0, 1]
    assert command("export", "all.json", "-o", "all.svg")[0] == 0
    with pytest.warns(UserWarning, match="all.json is a comparison and not a run"):
        assert niche_tui.compare(sorted(Path().glob("*.json"))).summary["groups"] == groups


def test_a_metric_is_followed_through_its_gaps_and_up_to_a_limit():
    values = {"a": [[None, -4, None], [None, -2, -1]], "b": [[7, 8, 9], [1, None, 3]]}
    paths = [record(f"{k}{n}.json", k, [1, 1, 1], metrics=row) for k in values for n, row in enumerate(values[k])]
    result = niche_tui.compare(paths, metric="test_mae")
    a, b = result.summary["groups"]
    assert (a["outcome"], a["outcome_median"], b["outcome_median"], b["effect"]) == ("test_mae", -2.5, 6, 1)
    assert list(result.table("runs").test_mae) == [-4, -1, 9, 3]
    assert list(result.table("curves").test_mae_median.fillna(0)) == [0, -3, -2.5, 4, 4.5, 6]
    assert result.plot().axes[0].get_ylim()[0] < -3
    assert niche_tui.compare(paths, metric="test_mae", generations=1).summary["groups"][1]["outcome_median"] == 4.5
    assert niche_tui.compare(paths, metric="mean_error").summary["groups"][0]["outcome_median"] == 1.5
    with pytest.raises(InputError, match="Did you mean 'test_mae'"):
        niche_tui.compare(paths, metric="test_mea")


def test_an_unsolved_run_is_censored_where_it_ended():
    runs = {"a": [[1, 0], [1, 1, 1], [1, 1, 1, 0], [1] * 4 + [0]], "b": [[0], [1, 0], [1, 1]]}
    paths = [record(f"{k}{n}.json", k, errors) for k in runs for n, errors in enumerate(runs[k])]
    a, b = niche_tui.compare(paths).summary["groups"]
    # The runs of b score 6/7, 11/21 and -10/21, and those of a 11/21, -10/21, 1/42 and -41/42.
    # Of the 35 sets of three, eight add up to as much as b's.
    assert (a["median_generations"], b["p_value"]) == pytest.approx((3, 2 * 8 / 35))


def test_the_table_of_runs_has_a_metric_that_is_named_like_a_column_and_no_invented_times():
    for number, accuracy in enumerate([0.25, 0.75]):
        with niche_tui.Recorder(f"{number}.json") as recorder:
            recorder.log([[0, 1]], metrics={"test_accuracy": accuracy})
    runs = niche_tui.compare(["0.json", "1.json"], metric="test_accuracy").table("runs")
    assert list(runs.test_accuracy) == [0.25, 0.75]
    assert runs.cpu_seconds.isna().all()


def test_our_sessions_give_what_new_runs_do(in_process):
    settings = {"population": 100, "generations": 40}
    runs = [niche_tui.run("mux6", treatment=t, seed=s, **settings) for t in ("raw", "shared") for s in range(4)]
    recorded = niche_tui.compare(runs).summary["groups"]
    new = niche_tui.compare("mux6", seed=0, runs=4, full=True, **settings).summary["groups"]
    assert recorded == [group | {"cpu_seconds": None} for group in new]


def test_our_sessions_are_kept_apart_by_their_settings_and_counted_once():
    runs = [
        niche_tui.run("seedlings", population=p, generations=1, seed=s) for p, s in ((20, 1), (20, 2), (30, 1), (20, 1))
    ]
    with pytest.warns(UserWarning, match="count as one"):
        groups = niche_tui.compare(runs).summary["groups"]
    assert [(group["settings"], group["runs"]) for group in groups] == [
        ({"population": 20}, 2),
        ({"population": 30}, 1),
    ]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({"name": "sat"}, {}, None),
        ({"cases": 3}, {}, None),
        ({"cases": "abc"}, {"cases": "cba"}, None),
        ({"name": "sat"}, {"name": "tsp"}, "name: sat and tsp"),
        ({"name": "a"}, {"name": "b"}, "name: a and b"),
        ({}, {"width": 4}, "number of cases: 3 and 4"),
        ({"cases": "abc"}, {"cases": "abd"}, "ids of cases"),
        ({"groups": {"x": [0]}}, {"groups": {"y": [0]}}, "groups of cases"),
    ],
)
def test_outside_sessions_are_one_problem_unless_they_say_otherwise(first, second, cause):
    record("a.json", "a", [1], **first)
    paths = ["a.json", shutil.move(record("b.json", "b", [1], **second), "renamed.json")]
    if cause:
        with pytest.raises(InputError, match=f"different problems.*{cause}"):
            niche_tui.compare(paths)
    else:
        assert len(niche_tui.compare(paths).summary["groups"]) == 2


def test_outside_sessions_of_format_1_go_by_their_files_names(stored):
    session = json.loads(stored.with_name("outside-format-1.json").read_text())
    for name in ("one", "two"):
        Path(f"{name}.json").write_text(json.dumps(session | {"outline": session["outline"] | {"name": name}}))
    assert niche_tui.compare(["one.json", "two.json"]).summary["groups"][0]["runs"] == 2


def test_what_cannot_be_pooled_is_refused(command):
    niche_tui.run("mux6", population=10, generations=1, seed=1, output="a.json")
    niche_tui.run("mux6", population=10, generations=1, seed=2, output="b.json")
    Path("other.json").write_text(Path("b.json").read_text().replace("(if a0 d3 d2)", "(if a0 d2 d3)"))
    niche_tui.Recorder("empty.json").close()
    for arguments, cause in [
        (["other.json"], "differ in their definition"),
        (["empty.json"], "holds no generation"),
        (["a.json"], "different runs, not 1"),
        (["missing.json"], "no session at missing.json"),
        (["b.json", "-t", "raw"], "-t does not apply"),
        (["b.json", "--at", 0], "--at does not apply"),
    ]:
        status, out, err = command("compare", "a.json", *arguments)
        assert (status, out, cause in err) == (2, "", True), err


def test_a_run_without_a_finite_error_is_the_worst_and_has_no_figure():
    runs = {"a": [[np.inf, 1], [np.inf, np.inf]] * 3, "b": [[np.inf, 2], [3, 2], [4, np.inf]]}
    paths = [record(f"{k}{n}.json", k, errors) for k in runs for n, errors in enumerate(runs[k])]
    compared = niche_tui.compare(paths, output="all.json")
    assert [group["median_best_error"] for group in compared.summary["groups"]] == [None, 2]
    assert [group["outcome_median"] for group in compared.summary["groups"]] == [None, 2]
    assert compared.table("runs").best_error.fillna(-1).tolist() == [1, -1] * 3 + [2, 2, -1]
    assert compared.table("curves").best_error_median.fillna(-1).tolist() == [-1, -1, 4, 2]
    compared.export("all.svg")  # one line has no points
    assert "none (1-none)" in str(compared)
    assert outcome(read_session(Path("a1.json")).tally.summary("finished")) == "no finite error"
