import json

import pytest

import niche_tui
from niche_tui.comparisons.curves import graphs

SMALL = "mux6", "-p", 40, "-g", 20, "--seed", 4, "--runs", 2


def test_several_sweeps_make_a_grid_of_the_runs_that_run_gives(in_process, command):
    sweeps = "--vary", "crossover=1/2,0.9,.5", "--vary", "Switch=none,5:SHARED+9:raw", "--switch", "15:lexicase"
    status, out, _ = command("compare", *SMALL, "-t", "raw", *sweeps, "--full", "-o", "c.json", "--json")
    assert status == 0
    assert [(group["settings"], group["against"]) for group in json.loads(out)["groups"]] == [
        ({"crossover": 0.5, "switch": "none"}, None),
        ({"crossover": 0.5, "switch": "5:shared+9:raw"}, None),
        ({"crossover": 0.9, "switch": "none"}, 0),
        ({"crossover": 0.9, "switch": "5:shared+9:raw"}, 1),
    ]
    switches = {5: "shared", 9: "raw", 15: "lexicase"}
    run = niche_tui.run(
        "mux6", treatment="raw", population=40, generations=20, seed=5, crossover=0.5, switches=switches
    )
    loaded = niche_tui.load("c.json")
    expected = [frame.cover_variance for frame in run.timeline.frames()]
    assert loaded.comparison.groups[1].trials[1].cover_variance == pytest.approx(expected, abs=1e-8)
    for table in ("runs", "groups", "curves"):
        assert list(loaded.table(table)["crossover"].unique()) == [0.5, 0.9]
    assert "crossover" in command("replay", "c.json")[1].splitlines()[1]


def test_a_numeric_sweep_is_drawn_against_its_value(in_process):
    result = niche_tui.compare("mux11", vary={"crossover": [0.9, 0.1]}, population=20, generations=3, runs=6)
    chart, medians = graphs(result.comparison)[0], [group["median_best_error"] for group in result.summary["groups"]]
    lines = {series.label: (list(series.x), list(series.y)) for series in chart.series if series.label}
    assert chart.x_label == "crossover"
    assert lines == {"raw": ([0.1, 0.9], medians[2::-2]), "shared": ([0.1, 0.9], medians[::-2])}


def test_the_generation_of_a_switch_is_a_number_too(in_process):
    vary = {"switches": [None, {2: "shared"}, "4:shared"]}
    result = niche_tui.compare("mux6", treatments="raw", vary=vary, population=20, generations=9, runs=1)
    assert list(graphs(result.comparison)[0].series[0].x) == [2, 4, 9]


def test_the_limit_the_seeds_and_the_population_can_be_varied(in_process):
    vary = {"generations": [3, 6], "seed": [1, 100], "population": [10]}
    niche_tui.compare("mux11", treatments="raw", vary=vary, runs=2, output="c.json")
    result = niche_tui.load("c.json")
    runs = result.table("runs")
    assert (list(runs["generations"]), list(runs["seed"])) == ([3] * 4 + [6] * 4, [1, 2, 100, 101] * 2)
    assert result.table("curves").groupby("limit")["generation"].max().to_dict() == {3: 3, 6: 6}


def test_a_sweep_of_a_setting_that_nothing_uses_is_pointed_out(in_process):
    with pytest.warns(UserWarning, match="radius has no effect"):
        niche_tui.compare("mux6", vary={"radius": [0.1, 0.2]}, population=10, generations=1, runs=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "crossover=0.1", "--set", "Crossover=0.2"], "--vary crossover=0.1,0.2"),
        (["-g", 5, "--set", "generations=6"], "set twice"),
        (["--set", "crossover=0.1", "--vary", "crossover=0.2"], "in one place"),
        (["-p", 10, "--vary", "population=20,30"], "in one place"),
        (["-p", 10, "--set", "population=20"], "in one place"),
        (["--vary", "crossover"], "KEY=A,B"),
        (["--vary", "crossover="], "no values"),
        (["--vary", "crosover=1"], "Did you mean 'crossover'"),
        (["--vary", "crossover=0.5,2"], "crossover must be"),
        (["--vary", "switch=shared"], "GEN:TREATMENT"),
        (["--vary", "switch=5:shard"], "Did you mean 'shared'"),
        (["--vary", "switch=5:raw", "--switch", "5:shared"], "two treatments"),
        (["--switch", "500:raw"], "outside the run"),
        (
            [f"--vary={key}={','.join(map(str, range(1, 900)))}" for key in ("sample", "max_depth", "seed")],
            "most is 200",
        ),
        (["--metric", "best_error"], "recorded sessions"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused(command, arguments, cause):
    status, out, err = command("compare", "mux6", *arguments)
    assert (status, out, cause in err) == (2, "", True), err


def test_a_swept_count_is_drawn_in_whole_numbers_from_0(in_process):
    result = niche_tui.compare("peaks", treatments="explicit", vary={"radius": [0.1, 0.2]}, runs=1, generations=3)
    axes = result.plot().axes[0]
    assert axes.get_ylim()[0] <= 0 and all(tick % 1 == 0 for tick in axes.get_yticks())


@pytest.mark.parametrize(
    ("setting", "values", "wanted"),
    [
        ("treatment", ["raw", "shared"], "treatments="),
        ("population", [10, 20], "populations="),
        ("seed", (1, 2), "vary="),
    ],
)
def test_a_list_for_one_setting_is_pointed_to_the_argument_for_several(setting, values, wanted):
    with pytest.raises(ValueError, match=f"{setting}= takes one value.*{wanted}"):
        niche_tui.compare("mux6", **{setting: values})
