"""A user's code that is wrong or misbehaves, and sessions that must never run any."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from own_code import BITS, EXAMPLES, SMALL, misbehaving, written
from running import COMMAND, shell, stored

import niche_tui
from niche_tui.common.errors import Failure, InputError

OPTIONS = ("-p", 30, "-g", 50, "--seed", 3, "-o", "out.json")
DEAP = EXAMPLES["sphere_deap"].read_text()
TRACED = "open('imported', 'a').close()\ndef fitness(bits): return sum(bits)\n"


@pytest.mark.parametrize(
    ("start", "text", "message"),
    [
        (BITS, "", "needs these functions: hits, errors or fitness"),
        (BITS, "def fitness(bits) return 1", "line 8, is not valid Python"),
        (BITS, "import no_such_thing", "at line 8: ModuleNotFoundError"),
        (BITS, "def fitness(bits): pass", "fitness must return one number, not None"),
        (BITS, "def fitness(bits): return bits", "fitness must return one number"),
        (BITS, "def fitness(bits, more): return 1", r"must be written as fitness\(individual\)"),
        (BITS, "def hits(bits): return [0.5, 1]", "hits must return True or False .* call the function errors"),
        (BITS, "def hits(bits): return [True] * 1_000_001", "1,000,001 cases; the most is 1,000,000"),
        (BITS, "def errors(bits): return 3.0", "errors must return a number for each case"),
        (BITS, "def errors(bits): return [1] * sum(bits)", "errors returned .* for one individual and"),
        (BITS, "hits = errors = lambda bits: bits", "has both hits and errors"),
        (BITS, "hits = lambda bits: bits\ncases = ['a']", "cases has 1 names, but hits returns 20"),
        (BITS, "hits = lambda bits: bits\ngroups = {'g': [20]}", "the group 'g' must list"),
        (BITS, "fitness = sum\nsettings = {'populaton': 5}", "settings of mine: .*population"),
        (BITS, "def fitness(b): return 1\ndef mutate(b, rng): b.reverse()", "mutate returned None"),
        (BITS, "def fitness(b): return 1\ndef crossover(a, b, rng): return a, b", "crossover must return one child"),
        (BITS, "def fitness(b): return 1\ndef distance(a, b): return -1", "distance must return a number"),
        (DEAP, "main()", 'line 24, runs an evolution .* `if __name__ == "__main__":`'),
        (DEAP, "for _ in range(10**9):\n    toolbox.mutate(toolbox.individual())", "runs an evolution"),
        (DEAP, "toolbox.unregister('evaluate')", "lacks evaluate"),
        (DEAP, "toolbox.register('mutate', lambda point: point)", "toolbox.mutate must return a tuple of one"),
        (DEAP.replace("(-1.0,)", "(-1.0, 1.0)"), "", "not all are minimised. Add a function errors"),
        (DEAP.replace("(-1.0,)", "(-1.0, -1.0)").replace("- 7,", ", -7"), "", "one is negative"),
        ("from deap import base\n", "def main():\n    toolbox = base.Toolbox()", "no `toolbox` at the top level"),
    ],
)
def test_a_mistake_is_named(start, text, message):
    with pytest.raises(Failure, match=message):
        niche_tui.run(written(text, start=start), **SMALL)


def test_what_is_printed_stays_out_of_the_result():
    done = shell("run", misbehaving("print('hello'); os.write(1, b'from C')"), *OPTIONS, "--json")
    assert json.loads(done.stdout)["status"] == "finished"
    assert "hello" in done.stderr
    assert "from C" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bits[99]", "mine.py failed in fitness, at line 14: IndexError"),
        ("sys.exit(3)", "it called exit(3)"),
        ("ctypes.string_at(0)", "crashed"),
        ("os._exit(0)", "crashed"),
    ],
)
def test_a_failure_keeps_the_frames_so_far(line, message, jobs):
    done = shell("run", misbehaving(line), *OPTIONS, "--jobs", jobs, "--headless")
    assert done.returncode == 1
    assert message in done.stderr
    assert "What was recorded is in out.json" in done.stderr
    assert message == "crashed" or (line in done.stderr and "niche_tui/" not in done.stderr)
    assert len(niche_tui.load(next(Path().glob("out.json*"))).timeline) >= 3


def test_from_python_a_failure_carries_the_run_so_far():
    with pytest.raises(Failure) as caught:
        niche_tui.run(misbehaving("1 / 0"), **SMALL)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert caught.value.result.summary["status"] == "failed"
    assert len(caught.value.result.timeline) >= 3


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("loop", ["any(False for _ in itertools.count())", "any(itertools.repeat(False))"])
def test_an_endless_loop_can_be_stopped_and_leaves_no_process(loop, jobs):
    file = misbehaving(f"open('stuck', 'w').close(); {loop}")
    arguments = [*COMMAND, "run", file, *map(str, OPTIONS), "--jobs", str(jobs)]
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    while not Path("stuck").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)  # which waits for every process that holds the pipes
    assert process.returncode == 0
    assert len(niche_tui.load(next(Path().glob("out.json*"))).timeline) >= 3


def test_only_naming_the_file_runs_it():
    assert shell("run", written(TRACED), *OPTIONS).returncode == 0
    Path("imported").unlink()
    for command in ("replay out.json", "list", "export out.json -o out.csv", "export out.json -o out.svg"):
        assert shell(*command.split()).returncode == 0
    refusal = shell("resume", "out.json", "--at", 3)
    assert (refusal.returncode, "code of mine.py" in refusal.stderr, "--problem" in refusal.stderr) == (2, True, True)
    assert not Path("imported").exists()
    assert "def " not in Path("out.json").read_text()
    assert shell("resume", "out.json", "--at", 3, "--problem", "mine.py", "-o", "again.json").returncode == 0
    assert stored("again.json")["frames"] == stored("out.json")["frames"]


def test_changed_code_is_refused_before_it_is_run():
    niche_tui.run(written(TRACED), output="out.json", **SMALL)
    Path("imported").unlink()
    with pytest.raises(InputError, match="has changed since"):
        niche_tui.load("out.json").branch(3, problem=written(TRACED + "# a comment"))
    assert not Path("imported").exists()


def test_changed_data_is_detected():
    Path("bonus").write_text("1")
    file = written("def fitness(bits): return sum(bits) + int(open('bonus').read())")
    niche_tui.run(file, output="out.json", **SMALL)
    Path("bonus").write_text("2")
    with pytest.raises(InputError, match="no longer gives the results that it did"):
        niche_tui.load("out.json").branch(3, problem=file)


def test_an_evaluation_that_is_not_repeatable_is_explained():
    file = written("import os\ndef fitness(bits): return int.from_bytes(os.urandom(4))")
    assert "cannot be repeated" in niche_tui.run(file, output="out.json", **SMALL).header.outline.reading
    with pytest.raises(InputError, match="the code is not repeatable"):
        niche_tui.load("out.json").branch(3, problem=file)


def test_jobs_and_code_are_only_for_python():
    with pytest.raises(InputError, match="jobs= is for a problem written in Python"):
        niche_tui.run("mux6", jobs=2)
