"""A user's own files, through the commands."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from niche_tui.cli.main import app
from niche_tui.common.errors import InputError
from niche_tui.problems.bundle import bundled


@pytest.fixture
def command():
    shutil.copy(bundled()["seedlings"].with_suffix(".csv"), "mine.csv")
    Path("xor.csv").write_text("a,b,output\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    Path("mine.toml").write_text('kind = "boolean"\ntruth_table = "xor.csv"\n[grammar]\nE = ["a", "b", "nand E E"]\n')
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("problem", ["mine.csv --target outcome", "mine.toml"])
def test_a_session_resumes_and_replays_without_its_source(command, problem):
    whole = json.loads(command(f"run {problem} --seed 4 -p 60 -g 12 -o whole.json --json").stdout)
    command(f"run {problem} --seed 4 -p 60 -g 5 -o half.json")
    for source in ("mine.csv", "mine.toml", "xor.csv"):
        Path(source).unlink()
    command("resume half.json -g 12 -o resumed.json")
    frames = [json.loads(Path(name).read_text())["frames"] for name in ("whole.json", "resumed.json")]
    assert frames[0] == frames[1]
    assert json.loads(command("replay resumed.json --json").stdout) == whole | {"session": "resumed.json"}


def test_a_seed_in_a_comparison_is_the_run_with_that_seed(command):
    options = "mine.csv --target outcome --ignore pot -t shared -p 60 -g 10"
    command(f"compare {options} --seed 7 --runs 2 --jobs 1 -o both.json")
    trials = json.loads(Path("both.json").read_text())["groups"][0]["trials"]
    alone = [json.loads(command(f"run {options} --seed {trial['seed']} --json").stdout) for trial in trials]
    assert [trial["test_accuracy"] for trial in trials] == [run["test_accuracy"] for run in alone]
    assert alone[0]["rules"] != alone[1]["rules"]


def test_what_was_read_and_learnt_is_shown_as_plain_text(command):
    Path("mine.csv").write_text(Path("mine.csv").read_text().replace("clay", "[/x]\x1b[31m").replace("rots", "\x1b[2J"))
    result = command("run mine.csv --target 7 --seed 1 -g 20")
    assert "400 rows, 7 columns, a header" in result.stderr
    assert "Ignored: id (an id)" in result.stdout
    assert "IF soil = [/x]\ufffd[31m AND water_ml > " in result.stdout
    assert "THEN outcome = \ufffd[2J" in result.stdout
    assert "on held-out rows" in result.stdout
    assert "\x1b" not in result.output


def test_accuracy_is_null_when_nothing_is_held_out(command):
    result = json.loads(command("run mine.csv --target outcome --set held_out=0 -g 1 --json").stdout)
    assert result["test_accuracy"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [("run mine.csv", "Which column"), ("run mux6 --target 1", "is not one"), ("run gone.csv", "Cannot read gone.csv")],
)
def test_nothing_is_saved_after_bad_input(command, line, message):
    with pytest.raises(InputError, match=message):
        command(line)
    assert not Path("sessions").exists()
