"""Ctrl+C and q in the middle of a generation that never ends."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace
from own_code import misbehaving, written
from running import COMMAND, opened, record, start_order, stored

import niche_tui
from benchmarks.terminal import Terminal, gone
from niche_tui.cli.abandoning import finish_files
from niche_tui.comparisons.files import ComparisonFile
from niche_tui.sessions.abandoned import finish_abandoned

OPTIONS = ("-p", "30", "-g", "50", "--seed", "3", "-o", "run.json")
HOLDING_PYTHON = "open('stuck', 'w').close(); any(itertools.repeat(False))"
ENDLESS_KERNEL = """
import numpy as np
from niche_tui.cli.process import start
from niche_tui.common.compiled import kernel, mix
from niche_tui.engine.evolution import Evolution

@kernel
def scramble(word, times):
    for _ in range(times):
        word = mix(word)
    return word

def step(evolution, step=Evolution.step):
    if evolution.generation == 3:
        scramble(np.uint64(1), 1)
        open("stuck", "w").close()
        scramble(np.uint64(1), 2**62)
    step(evolution)

Evolution.step = step
start()
"""


def stuck(terminal):
    """Wait for the endless generation, and give the command's processes."""
    terminal.until(Path("stuck").exists)
    return psutil.Process(terminal.process.pid).children(recursive=True)


def assert_whole(terminal, processes):
    assert terminal.exit_status() == 0 and b"Traceback" not in terminal.output
    assert b"stopped at generation" in terminal.output
    session = stored("run.json")
    assert session["summary"]["status"] == "stopped" and len(session["frames"]) >= 3
    assert [path.name for path in Path().glob("*run*")] == ["run.json"]
    terminal.until(lambda: all(map(gone, processes)))


def test_a_second_ctrl_c_ends_a_kernel_and_the_session_is_whole():
    command = sys.executable, "-c", ENDLESS_KERNEL
    with Terminal("run", "two-niche", *OPTIONS, "--headless", command=command) as terminal:
        processes, process = stuck(terminal), psutil.Process(terminal.process.pid)
        spent = process.cpu_times().user
        terminal.until(lambda: process.cpu_times().user > spent + 0.05)  # so it is within the kernel
        terminal.type("\x03")
        terminal.until("Stopping.")
        assert terminal.process.poll() is None
        terminal.type("\x03")
        assert_whole(terminal, processes)
    assert stored("run.json")["frames"] == stored(record("two-niche", population=30, seed=3))["frames"][:4]


def test_a_second_ctrl_c_ends_code_that_holds_python():
    with Terminal("run", misbehaving(HOLDING_PYTHON), *OPTIONS, "--headless") as terminal:
        processes = stuck(terminal)
        terminal.type("\x03")
        terminal.until("Stopping.")
        terminal.type("\x03")
        assert_whole(terminal, processes)


def test_one_ctrl_c_counts_once_though_the_guard_passes_it_on():
    """The code lets two signals go by, as slow code might, and must then be allowed to go on."""
    waiting = (
        "import signal; heard = []; "
        "old = signal.signal(2, lambda *_: heard.append(1) or open(f'heard{len(heard)}', 'w').close()); "
        "open('stuck', 'w').close(); "
        "any(len(heard) > 1 for _ in itertools.count()); open('went on', 'w').close(); old()"
    )
    with Terminal("run", misbehaving(waiting), *OPTIONS, "--headless") as terminal:
        processes = stuck(terminal)
        processes[0].send_signal(signal.SIGINT)  # the terminal's two signals, one at a time so that they cannot merge
        terminal.until(Path("heard1").exists)
        terminal.process.send_signal(signal.SIGINT)
        assert_whole(terminal, processes)
    assert Path("went on").exists() and terminal.output.count(b"Stopping.") == 1


def test_ctrl_c_after_the_work_is_done_is_no_failure():
    slow_to_leave = """
        import itertools, sys

        class Last:
            def __del__(self, open=open, repeat=itertools.repeat):
                open("stuck", "w").close()
                any(repeat(False))

        sys.last_of_all, fitness = Last(), sum
    """
    with Terminal("run", written(slow_to_leave), *OPTIONS, "--headless") as terminal:
        stuck(terminal)
        terminal.type("\x03")
        assert terminal.exit_status() == 0
    assert stored("run.json")["summary"]["status"] == "finished"


def test_q_does_not_wait_for_a_generation():
    with Terminal("run", misbehaving(HOLDING_PYTHON), *OPTIONS, "--speed", "max") as terminal:
        terminal.until("quit")
        processes = stuck(terminal)
        terminal.type("q")
        assert_whole(terminal, processes)
        assert terminal.restored() and "Stopping…".encode() in terminal.output.partition(b"?1049l")[0]


def test_json_is_printed_after_a_second_ctrl_c_too():
    command = [*COMMAND, "run", misbehaving(HOLDING_PYTHON), *OPTIONS, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while not Path("stuck").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert any("Stopping." in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert json.load(process.stdout) == stored("run.json")["summary"] | {"session": "run.json"}


@pytest.mark.parametrize("runs", [0, 2])
def test_an_abandoned_comparison_keeps_its_saved_runs_or_leaves_nothing(runs):
    whole = niche_tui.compare("two-niche", runs=2, generations=3, jobs=1).comparison
    groups = [replace(group, trials=group.trials[:runs]) for group in whole.groups]
    file = ComparisonFile(Path("left.json"), replace(whole, status="running", groups=groups), exact_name=True)
    file._lock.abandon()
    Path("left.partial").touch()
    assert finish_files([file.path.absolute()], as_json=False) == 0
    assert [path.name for path in Path().iterdir()] == (["left.json"] if runs else [])
    assert not runs or niche_tui.load("left.json").comparison == replace(whole, status="stopped")


@pytest.mark.parametrize("problem", ["two-niche", "mux6"])
def test_a_journal_is_finished_as_its_run_would_have_finished_it(problem):
    runs = [opened(start_order(problem, output=name, population=20)) for name in ("left.json", "ended.json")]
    for run in runs:
        run.advance()
        run.steer({"treatment": "lexicase"})
        run.advance()
    runs[1].finish()
    runs[0].journal._failure(OSError())  # which lets go of the files, as a death does
    with Path("left.jsonl").open("ab") as journal:
        journal.write(b'{"frame":{"gener')
    finish_abandoned(Path("left.json"))
    assert stored("left.json") == stored("ended.json")
    assert sorted(path.name for path in Path().iterdir()) == ["ended.json", "left.json"]


def test_a_journal_with_no_frame_leaves_nothing():
    opened(start_order("two-niche", output="run.json")).journal._failure(OSError())
    assert finish_abandoned(Path("run.json")) is None
    assert not list(Path().iterdir())
