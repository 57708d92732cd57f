"""Every way out of the real command, in a real terminal."""

import os
import random
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest
from own_code import written
from running import record, stored

from benchmarks.terminal import COMMAND, Terminal, gone
from niche_tui.sessions.reading import read_session


def test_a_run_is_watched_steered_and_saved():
    with Terminal("run", "two-niche", "--seed", 3, "--speed", 20, "-g", 60) as terminal:
        terminal.until("a prediction")
        terminal.type("1")
        terminal.until("finished")
        assert "B extinct at" in terminal.text
        terminal.type("q")
        assert terminal.exit_status() == 0 and terminal.restored()
    (path,) = Path("sessions").iterdir()
    assert f"Session     {path}".encode() in terminal.output
    assert [event["treatment"] for event in stored(path)["events"]] == ["raw"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM, signal.SIGINT, signal.SIGHUP, "closed"])
def test_every_ending_finishes_the_session_and_leaves_no_process(ending):
    with Terminal("run", "two-niche", "-g", 10**6, "--speed", "max", "-o", "run.json") as terminal:
        terminal.until("a prediction")
        engine = terminal.engine()
        if ending == "closed":
            terminal.hang_up()
        elif isinstance(ending, str):
            terminal.type(ending)
        else:
            terminal.process.send_signal(ending)
        assert terminal.exit_status() == 0
        assert gone(engine)
        assert ending == "closed" or (terminal.restored() and b"Session     run.json" in terminal.output)
    assert [path.name for path in Path().iterdir()] == ["run.json"]
    assert stored("run.json")["summary"]["status"] == "stopped"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["\x03", signal.SIGTERM, "closed"])
def test_a_headless_run_is_finished_too(ending):
    with Terminal("run", "two-niche", "-g", 10**6, "--headless", "-o", "run.json") as terminal:
        terminal.until("best error")
        if ending == "closed":
            terminal.hang_up()
        elif isinstance(ending, str):
            terminal.type(ending)
        else:
            terminal.process.send_signal(ending)
        status = terminal.exit_status()
        assert ending == "closed" or (status == 0 and "stopped at generation" in terminal.text)
    assert stored("run.json")["summary"]["status"] == "stopped"


@pytest.mark.slow
@pytest.mark.parametrize("moment", range(50))
def test_kill_9_loses_nothing_and_leaves_nothing(moment):
    """Half of the kills hit the screen and half the engine; the runs are short enough for some to hit their ends."""
    rng = random.Random(moment)
    journal = Path("run.jsonl")
    with Terminal("run", "two-niche", "-g", 1500, "--speed", "max", "-o", journal, size=(80, 24)) as terminal:
        engine = terminal.engine()
        terminal.until(lambda: Path("run.json").exists() or journal.exists(), emulate=False)
        time.sleep(rng.uniform(0.01, 0.4))
        written = len(read_session(journal))
        (engine if moment % 2 else terminal.process).kill()
        terminal.until(lambda: gone(engine), emulate=False)
        timeline = read_session(journal)  # which refuses a broken run of frames
        assert len(timeline) >= written
        if moment % 2 and timeline.status != "finished":
            assert timeline.status == "interrupted"
            terminal.until(lambda: b"killed by signal 9" in terminal.output, emulate=False)
            if terminal.process.poll() is None:
                terminal.type("q")
            assert terminal.exit_status() == 1 and terminal.restored()
        else:
            assert timeline.status in ("stopped", "finished")


@pytest.mark.slow
@pytest.mark.parametrize("command", [["run", "--speed", "max"], ["compare", "--runs", 1, "--jobs", 1]])
def test_what_a_problem_prints_behind_a_screen_goes_to_one_log(command):
    name = written("def fitness(bits):\n    print('chatter')\n    return sum(bits)")
    with Terminal(*command, name, "-p", 4, "-g", 2) as terminal:
        terminal.until("finished")
        assert "chatter" not in terminal.text
        terminal.type("q")
        assert terminal.exit_status() == 0
    (log,) = Path("sessions").glob("*.log")
    assert "chatter" in log.read_text() and f"Printed     {log}".encode() in terminal.output


def test_a_refusal_from_the_engine_reaches_the_shell():
    path = record("mux6", generations=5, population=20)
    path.write_text(path.read_text().replace('"seed":1', '"seed":2'))
    with Terminal("resume", path, "-g", 9) as terminal:
        assert terminal.exit_status() == 2 and terminal.restored()
        assert b"Cannot rebuild" in terminal.output and b"Traceback" not in terminal.output


def test_a_key_that_is_not_utf_8_does_no_harm():
    with Terminal("run", "two-niche", "-g", 10**6) as terminal:
        terminal.until("a prediction")
        os.write(terminal._master, b"\xff\xe9q")
        assert terminal.exit_status() == 0 and terminal.restored() and b"Traceback" not in terminal.output


CRASHING = """
import os, sys, threading
from niche_tui.cli.process import start

def crash(frame, event, argument):
    if {thread!r} in threading.current_thread().name and event == "c_call" and os.path.exists("crash"):
        if frame.f_code.co_name in ("run", "run_input_thread", "process_selector_events", "_read"):
            raise RuntimeError("a planted fault")

threading.setprofile(crash)
start()
"""


@pytest.mark.slow
@pytest.mark.parametrize("thread", ["textual-input", "textual-output", "_read"])
def test_a_crash_in_any_thread_restores_the_terminal_saves_the_run_and_exits_1(thread):
    command = sys.executable, "-c", CRASHING.format(thread=thread)
    with Terminal("run", "two-niche", "-g", 10**6, "-o", "run.json", command=command) as terminal:
        terminal.until("a prediction")
        engine = terminal.engine()
        Path("crash").touch()
        terminal.type("t")
        assert terminal.exit_status() == 1 and terminal.restored()
        assert b"a planted fault" in terminal.output and b"The screen crashed" in terminal.output
        terminal.until(lambda: gone(engine))
    assert stored("run.json")["summary"]["status"] == "stopped"


@pytest.mark.slow
def test_ctrl_z_gives_the_shell_back_and_fg_the_screen():
    """The inner shell stands for `make` or `uv`, which have to stop too."""
    job = shlex.join(["sh", "-c", '"$@"; exit $?', "sh", *COMMAND, "run", "two-niche", "-g", "3"])
    with Terminal(f"{job}; echo back in the shell; read line; clear; fg", command=["bash", "-mc"]) as terminal:
        terminal.until("finished")
        terminal.type("\x1a")
        terminal.until(lambda: b"back in the shell" in terminal.output)
        assert terminal.restored()
        terminal.type("\n")
        terminal.until(lambda: not terminal.restored())
        terminal.until("a prediction")
        terminal.type("q")
        assert terminal.exit_status() == 0 and terminal.restored()
