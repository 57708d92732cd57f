"""The commands without a terminal."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from running import ROOT, record, shell, stored

from niche_tui.cli.main import app
from niche_tui.session.reading import read_session

NASTY = "[/x][bold]\x1b[31m\x1b]0;title\x07"


def limited(limit, value):
    return lambda: resource.setrlimit(limit, (value, value))


def test_run_replay_resume_and_list_agree():
    summary = json.loads(shell("run", "mux6", "--seed", 5, "-g", 40, "--switch", "30:RAW", "--json").stdout)
    session = stored(summary["session"])
    assert summary == session["summary"] | {"session": summary["session"]}
    assert (summary["status"], summary["seed"], summary["generations"], len(session["frames"])) == (
        "finished",
        5,
        40,
        41,
    )
    assert session["format"] == 1 and session["events"] == [{"generation": 30, "treatment": "raw"}]
    assert json.loads(shell("replay", "--json").stdout) == summary

    resumed = shell("resume", summary["session"], "--at", 35, "-g", 45, "-o", "more").stdout
    assert "finished at generation 45" in resumed and "more.json" in resumed
    listed = shell("list").stdout
    assert all(word in listed for word in ("five-niche", "lexicase", summary["session"], "shared → raw"))


def test_a_seed_is_drawn_and_shown():
    drawn = json.loads(shell("run", "two-niche", "-g", 5, "--json").stdout)
    assert (
        stored(drawn["session"])["frames"] == stored(record("two-niche", generations=5, seed=drawn["seed"]))["frames"]
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run mux12", ["mux12", "mux11", "two-niche"]),
        ("run missing.toml", ["missing.toml", "No such file"]),
        ("run -t sharde", ["Did you mean 'shared'", "lexicase"]),
        ("run --set tournament=3", ["tournament_size", "crossover"]),
        ("run --set selection=best", ["proportionate, tournament"]),
        ("run --set selection", ["KEY=VALUE"]),
        ("run -p 1", ["population", "from 2 to 1,000,000"]),
        ("run -p 1000000000", ["population", "from 2 to 1,000,000"]),
        ("run -p 1000000", ["GB"]),
        ("run -g 99999999999", ["generations", "1,000,000"]),
        ("run --seed -1", ["seed"]),
        ("run --set initial_depth=30 --set max_depth=30", ["initial_depth", "nodes"]),
        ("run --set crossover=nan", ["crossover", "from 0 to 1"]),
        ("run two-niche --set overlap=0.9", ["impossible", "0 to 0.5"]),
        ("run --switch 50", ["GEN:TREATMENT"]),
        ("run --switch 500:raw", ["0 to 400"]),
        ("run --switch 5:raw --switch 5:ramped", ["two treatments"]),
        ("run --speed fast", ["max"]),
        ("run -o taken.json", ["never overwritten"]),
        ("run -o taken.json/below/run.json", ["not a writable folder"]),
        ("run -o .", ["is a folder"]),
        ("run -o caf\udce9.json", ["not UTF-8"]),
        ("run taken.json", ["replay or resume"]),
        ("replay", ["no session"]),
        ("replay nothing.json", ["nothing.json", "list"]),
        ("resume taken.json", ["taken.json", "not a niche-tui session"]),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, words):
    Path("taken.json").write_text("{}")
    done = shell(*arguments.split(), preexec_fn=limited(resource.RLIMIT_AS, 1 << 30))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert all(word in done.stderr for word in words), done.stderr
    assert [path.name for path in Path().iterdir()] == ["taken.json"]


def test_a_disk_that_fills_loses_nothing_already_written():
    whole = stored(record("two-niche"))["frames"]
    full = limited(resource.RLIMIT_FSIZE, 20_000)
    done = shell("run", "two-niche", "--seed", 1, "-o", "run.json", preexec_fn=full)
    assert done.returncode == 1 and "The run so far is in run.jsonl" in done.stderr and "Traceback" not in done.stderr
    kept = read_session(Path("run.json")).encoded
    assert len(kept) == Path("run.jsonl").read_text().count("\n") - 1 > 20
    assert [json.loads(bytes(frame)) for frame in kept] == whole[: len(kept)]


def test_users_text_stays_text_in_the_shell():
    name = json.dumps(NASTY)
    Path("own.toml").write_text(f'kind = "species"\nname = {name}\nresources = [{{ species = [{name}] }}]')
    for done in (shell("run", "own.toml", "-g", 2), shell("list"), shell("replay"), shell("run", NASTY)):
        assert "[/x][bold]" in done.stdout + done.stderr
        assert not {"\x1b", "\x07"} & set(done.stdout + done.stderr)


def test_a_read_only_installation_in_an_awkward_folder():
    """Root may write anywhere, so a file stands where each cache folder would go."""
    home = Path("é à/my site").absolute()
    shutil.copytree(ROOT / "niche_tui", home / "niche_tui", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "problems", home / "niche_tui/problems")
    for package in home.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    (home / "cache").touch()
    env = os.environ | {"PYTHONPATH": str(home), "XDG_CACHE_HOME": str(home / "cache"), "NUMBA_CACHE_DIR": ""}
    done = shell("run", "two-niche", "-g", 2, "-o", "ré sultats/à b.json", env=env)
    assert done.returncode == 0, done.stderr
    assert len(stored("ré sultats/à b.json")["frames"]) == 3


@pytest.mark.parametrize("command", ["", *typer.main.get_command(app).commands])
def test_every_help_has_an_example(command):
    assert f"niche-tui {command}" in shell(*command.split(), "--help").stdout.partition("Example")[2]


def test_the_shell_completes_commands_and_names():
    def completed(words):
        env = {"_NICHE_TUI_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return shell(env=os.environ | env).stdout.split()

    assert completed("niche-tui ru") == ["run"]
    assert completed("niche-tui run two") == ["two-niche"]
    assert completed("niche-tui run -t le") == ["lexicase"]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("cli.main", {"numba", "scipy", "numpy", "textual"}),
        ("cli.screen, niche_tui.tui.home, niche_tui.tui.inspector.screen, niche_tui.cli.launch", {"numba", "scipy"}),
        ("worker", {"textual"}),
    ],
)
def test_heavy_libraries_load_only_where_needed(modules, unwanted):
    code = f"import sys, niche_tui.{modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not unwanted & set(loaded)
