"""The commands without a terminal."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from running import COMMAND, ROOT, record, shell, stored

from niche_tui.cli.main import app
from niche_tui.sessions.reading import read_session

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
    assert session["format"] == 2 and session["events"] == [{"generation": 30, "treatment": "raw"}]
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
        ("run taken.json", ["replay, resume or load"]),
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


def shell_into(redirection, *arguments, **options):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "Bad file descriptor")])
@pytest.mark.parametrize("arguments", ["--help", "run two-niche -g 2 -o run.json"])
def test_an_output_that_cannot_be_written_is_one_message_and_loses_no_file(redirection, cause, arguments):
    done = shell_into(redirection, *arguments.split())
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and f"standard output: {cause}" in done.stderr
    assert arguments == "--help" or len(stored("run.json")["frames"]) == 3


def test_a_reader_that_has_left_is_no_failure():
    reader, writer = os.pipe()
    os.close(reader)
    done = shell_into("", "list", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_output_that_is_not_utf_8_gets_escapes_but_json_stays_whole():
    path = record("two-niche", generations=2).rename("é→.json")
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "\\xe9\\u2192.json" in shell("replay", path, env=env).stdout
    assert json.loads(shell("replay", path, "--json", env=env).stdout)["session"] == str(path)
    chart = shell("theory", "--fitness-ratio", 2, "--overlap", 0.45, "-p", 20, env=env)
    assert (chart.returncode, chart.stderr) == (0, "") and "??" in chart.stdout and "\\u28" not in chart.stdout


STOPPED_AT = """
import os, sys
from niche_tui.cli.process import start

def stop(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        os.kill(os.getpid(), {number})

sys.addaudithook(stop)
start()
"""


@pytest.mark.parametrize(
    ("arguments", "module", "number"),
    [
        ("compare mux6", "typer", signal.SIGINT),
        ("compare mux6", "numpy", signal.SIGTERM),
        ("compare mux6", "loky", signal.SIGINT),
        ("reproduce mckay", "tqdm", signal.SIGINT),
        ("reproduce horn", "tqdm", signal.SIGINT),
        ("run two-niche", "tqdm", signal.SIGINT),
        ("resume {session} -g 9", "numba", signal.SIGINT),
    ],
)
def test_stopping_before_there_is_a_result_is_no_failure(arguments, module, number):
    session = record("two-niche", generations=2)
    code = STOPPED_AT.format(module=module, number=int(number))
    command = [sys.executable, "-c", code, *arguments.format(session=session).split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    lines = [line for line in done.stderr.splitlines() if "Stopping." not in line]
    assert (done.returncode, done.stdout, len(lines)) == (0, "", 1), done.stderr
    assert "Stopped" in done.stderr and list(session.parent.iterdir()) == [session]


@pytest.mark.parametrize("command", ["compare", "export", "reproduce", "resume"])
def test_a_missing_argument_is_named(command):
    done = shell(command)
    assert done.returncode == 2 and "Missing argument" in done.stderr and "Traceback" not in done.stderr


def test_users_text_stays_text_in_the_shell():
    name = json.dumps(NASTY)
    Path("own.toml").write_text(f'kind = "species"\nname = {name}\nresources = [{{ species = [{name}] }}]')
    for done in (shell("run", "own.toml", "-g", 2), shell("list"), shell("replay"), shell("run", NASTY)):
        assert "[/x][bold]" in done.stdout + done.stderr
        assert not {"\x1b", "\x07"} & set(done.stdout + done.stderr)


@pytest.mark.slow
def test_a_read_only_installation_in_an_awkward_folder():
    """Root may write anywhere, so a file stands where each cache folder would go."""
    home = Path("é à/my site").absolute()
    shutil.copytree(ROOT / "niche_tui", home / "niche_tui", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "problems", home / "niche_tui/bundled")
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
        (
            "cli.screen, niche_tui.tui.home, niche_tui.tui.inspector.screen, niche_tui.cli.launch, "
            "niche_tui.api.comparing",
            {"numba", "scipy"},
        ),
        ("engine.worker", {"textual"}),
    ],
)
def test_heavy_libraries_load_only_where_needed(modules, unwanted):
    code = f"import sys, niche_tui.{modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not unwanted & set(loaded)
