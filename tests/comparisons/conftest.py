import json
import pickle
import subprocess
import sys
import time
from concurrent.futures import Future
from pathlib import Path

import msgspec
import pytest

from niche_tui.cli.main import main
from niche_tui.comparisons.plan import plan
from niche_tui.comparisons.pool import Pool, perform
from niche_tui.comparisons.records import Group
from niche_tui.comparisons.significance import with_tests
from niche_tui.comparisons.trials import run_trials
from niche_tui.problems.files import load_problem


class InProcess(Pool):
    def workers(self):
        return 1

    def submit(self, call):
        future = Future()
        future.set_result(perform({}, *pickle.loads(pickle.dumps(call))))
        return future


@pytest.fixture
def in_process(monkeypatch):
    """Comparisons do their runs in this process, which has loaded the kernels already."""
    monkeypatch.setattr("niche_tui.api.comparing.open_pool", lambda *_: InProcess())


@pytest.fixture
def stored() -> Path:
    return Path(__file__).parents[1] / "fixtures" / "comparison-format-1.json"


@pytest.fixture
def command(monkeypatch, capsys):
    """Run a command in this process, and give its exit status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["niche-tui", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def spawn():
    """Start `python -m`, in a process group of its own. Whatever is left is killed after the test."""
    started = []

    def start(*arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, "-m", *map(str, arguments)], start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture
def saved_runs():
    """Each group's runs in a comparison's file, without their timings; none if there is no file yet."""

    def read(name):
        text = Path(name).read_text() if Path(name).exists() else ""
        groups = json.loads(text)["groups"] if text else []
        return [[trial | {"cpu_seconds": 0} for trial in group["trials"]] for group in groups]

    return read


@pytest.fixture(scope="session")
def compared():
    """A finished comparison, run in this process."""

    def compare(name, treatments, population, runs, full=False, **chosen):
        groups = [Group(treatment, population, runs) for treatment in treatments]
        planned = plan(load_problem(name), groups, {"seed": 1} | chosen, full)
        problem, grid = msgspec.json.encode(planned.problem), planned.curve_generations
        for number, group in enumerate(groups):
            trials = run_trials(problem, planned.settings_of(group, 0), planned.seeds(group), grid, full)
            groups[number] = msgspec.structs.replace(group, trials=trials)
        return with_tests(msgspec.structs.replace(planned, groups=groups, status="finished"))

    return compare
