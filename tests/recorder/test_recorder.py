"""Recording an outside loop."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from niche_tui import Recorder
from niche_tui.sessions.reading import SessionReader, read_session

HITS = [[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 0]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


def recorded(path, *generations, **options):
    with Recorder(path, **options) as recorder:
        for arguments in generations:
            recorder.log(**arguments)
    return read_session(recorder.path)


def test_a_frame_holds_what_the_matrix_says(path):
    session = recorded(path, {"hits": HITS, "labels": "aabc"}, {"hits": [[1, 1, 1, 1]]}, cases=4)
    frame = session[0]
    assert (frame.population, frame.best_error, frame.mean_error, frame.lost_cases) == (4, 0.5, 0.625, 1)
    assert frame.cover == [0.75, 0.5, 0.25, 0]
    assert frame.cover_variance == pytest.approx(np.var(frame.cover))
    assert [(n.label, n.share, n.equilibrium) for n in frame.niches] == [
        ("a", 0.5, 0.5),
        ("b", 0.25, 0.5),
        ("c", 0.25, 0),
    ]
    summary = session.summary()
    assert (summary.status, summary.solved_at, summary.best) == ("finished", 1, "individual 0 of generation 1")
    assert (session[1].population, session.header.outline.tunable) == (1, [])


@pytest.mark.parametrize(
    "arguments",
    [
        {"hits": [[1, np.nan, np.inf, None]]},
        {"hits": np.array([[True, False, False, False]])},
        {"errors": [[0, np.nan, np.inf, 1e-9]], "tolerance": 0},
        {"errors": [[3, 2, 1, 0.5]], "tolerance": [3, 1, 0, 0]},
        {"errors": [[-0.1, -0.2, -np.inf, 0.2]], "tolerance": 0.1},
        {"errors": [[5, np.nan, np.inf, -np.inf]], "tolerance": np.inf},
    ],
)
def test_only_the_first_case_is_a_hit(path, arguments):
    assert recorded(path, arguments, cases=4)[0].cover == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hits": [[1, 0, 0.5, 1]]}, "individual 0 has 0.5 on case 2.*errors="),
        ({"hits": [[1, 0, 1]]}, "has 3 cases, but the run has 4.*case_ids"),
        ({"hits": [1, 0, 1, 0]}, r"shape is \(4,\)"),
        ({"hits": np.empty((0, 4), bool)}, r"shape is \(0, 4\)"),
        ({"hits": [[1, 0, 1, 0], [1]]}, "rows of one length"),
        ({"hits": HITS, "errors": HITS}, "either hits"),
        ({"hits": HITS, "tolerance": 1}, "applies to errors"),
        ({"errors": HITS, "tolerance": -1}, "0 or more"),
        ({"hits": HITS, "generation": 0}, "must be 1 or more, not 0"),
        ({"hits": HITS, "generation": 2.5}, "whole number"),
        ({"errors": HITS, "tolerance": [1, 2]}, "2 tolerances for 4 cases"),
        ({"errors": HITS}, "either hits or graded errors"),
        ({"hits": HITS, "metrics": {"best_error": 1}}, "not 'best_error'"),
        ({"hits": HITS, "metrics": {"test": [1, 2]}}, "must be one number"),
        ({"hits": HITS, "labels": ["a"]}, "1 labels for 4 individuals"),
        ({"hits": HITS, "case_ids": "abc"}, "3 case ids for a matrix of 4"),
        ({"hits": HITS, "case_ids": np.eye(4)}, "case_ids= needs a list"),
    ],
)
def test_a_wrong_matrix_is_refused_and_recording_goes_on(path, arguments, message):
    with Recorder(path) as recorder:
        recorder.log(HITS)
        with pytest.raises(ValueError, match=message):
            recorder.log(**arguments)
        recorder.log(HITS)
    assert [frame.generation for frame in read_session(path)] == [0, 1]


def test_a_case_left_out_of_a_sample_is_a_gap_and_not_a_loss(path):
    samples = [{"hits": [[1, 1], [0, 1]], "case_ids": ids} for ids in ("ab", "cd")]
    session = recorded(path, *samples, {"hits": [[0]], "case_ids": "a"}, cases="abcd", groups={"x": "ab", "y": "cd"})
    assert [(frame.cover, frame.lost_cases) for frame in session] == [
        ([0.75, None], 0),
        ([None, 0.75], 0),
        ([0, None], 1),
    ]
    assert not {niche.id for niche in session[0].niches} & {niche.id for niche in session[1].niches}
    assert (session.summary().fitted_at, session.summary().solved_at) == (0, None)


def test_cases_may_come_in_any_order_and_new_ones_at_any_time(path):
    first, shuffled = {"hits": [[1, 1, 0]], "case_ids": "abc"}, {"hits": [[0, 1, 1]], "case_ids": "cba"}
    session = recorded(path, first, shuffled, {"hits": [[1, 0]], "case_ids": "zb"})
    assert (session[0].niches, session[0].cover) == (session[1].niches, session[1].cover)
    assert session[2].cover[:4] == [None, 0, None, 1]
    assert session.header.outline.cases == 4


def test_a_file_with_only_its_header_is_followed(path):
    with Recorder(path) as recorder:
        reader = SessionReader(path)
        assert (len(reader.timeline), reader.timeline.status) == (0, "running")
        recorder.log(HITS)
        reader.catch_up()
        assert (len(reader.timeline), reader.timeline.status) == (1, "running")
    reader.catch_up()
    assert reader.timeline.status == "finished"
    with pytest.raises(ValueError, match="closed"):
        recorder.log(HITS)


def test_a_taken_name_gets_a_suffix_that_is_reported(path, capsys):
    path.write_text("mine")
    assert recorded(path, {"hits": HITS}).path.name == "run-2.json"
    assert path.read_text() == "mine"
    assert "run-2.json" in capsys.readouterr().err


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, "failed"), (KeyboardInterrupt, "stopped")])
def test_an_exception_passes_through_and_the_run_is_kept(path, error, status):
    with pytest.raises(error), Recorder(path) as recorder:
        recorder.log(HITS)
        raise error
    assert (len(read_session(path)), read_session(path).status) == (1, status)


@pytest.mark.parametrize(
    ("ending", "status"),
    [("os.kill(os.getpid(), 9)", "interrupted"), ("", "stopped"), ("sys.excepthook = lambda *_: 0; 1 / 0", "failed")],
)
def test_a_writer_that_ends_without_closing_is_not_live(path, ending, status):
    script = f"""
import os, sys
from niche_tui import Recorder
Recorder(sys.argv[1]).log([[1, 0]])
print("textual" in sys.modules, flush=True)
{ending}"""
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=False)
    assert (result.stdout, result.stderr) == ("False\n", "")
    assert (len(read_session(path)), read_session(path).status) == (1, status)


def test_a_forked_child_does_not_make_a_dead_writer_look_live():
    code = """
import os, sys
from niche_tui import Recorder
Recorder("run.json").log([[1, 0]])
if os.fork() == 0:
    print("forked", flush=True)
    sys.stdin.read()
os._exit(0)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        writer.wait()
        assert read_session(Path("run.json")).status == "interrupted"


def test_a_full_disk_is_reported_once_and_the_run_so_far_is_kept(tmp_path):
    script = """
import resource, sys
from niche_tui import Recorder
with Recorder(sys.argv[1]) as recorder:
    recorder.log([[1, 0]])
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
    for _ in range(100):
        recorder.log([[1, 0]])
"""
    command = [sys.executable, "-c", script, tmp_path / "full" / "run.json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "The run so far is in" in result.stderr.splitlines()[-1]
    (journal,) = (tmp_path / "full").glob("run*")
    assert len(read_session(journal)) > 1


def test_a_switch_is_recorded_and_lasts(path):
    session = recorded(path, {"hits": HITS, "treatment": "raw"}, {"hits": HITS, "treatment": "mine"}, {"hits": HITS})
    assert [frame.treatment for frame in session] == ["raw", "mine", "mine"]
    assert (session.events[-1].generation, session.events[-1].treatment) == (1, "mine")


def test_generations_may_be_skipped(path):
    with Recorder(path) as recorder:
        frames = [
            recorder.log(HITS, generation=np.int64(2)),
            recorder.log([[1] * 4], generation=10),
            recorder.log(HITS),
        ]
    session = read_session(path)
    assert list(session.frames()) == frames
    assert [frame.generation for frame in session] == [2] * 10 + [10, 11]
    assert (session.summary().generations, session.summary().solved_at) == (11, 10)


def test_invalid_individuals_are_counted_and_never_the_best(path):
    rows = [[[np.nan, np.nan], [np.inf, np.inf], [1, 1]], [None, [0, np.nan], [1, 0]], [None, None]]
    session = recorded(path, *({"errors": errors} for errors in rows))
    assert [(frame.invalid, frame.population) for frame in session] == [(2, 3), (1, 3), (2, 2)]
    assert session[0].champion.text == "individual 2 of generation 0"


def test_threads_may_log_at_once(path):
    hits = np.random.default_rng(0).random((50, 20)) < 0.5
    with Recorder(path) as recorder, ThreadPoolExecutor(4) as threads:
        frames = list(threads.map(recorder.log, [hits] * 200))
    assert sorted(frame.generation for frame in frames) == [f.generation for f in read_session(path)] == [*range(200)]


def test_a_copy_records_to_the_same_session(path):
    with Recorder(path) as recorder:
        for duplicate in (copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))):
            duplicate({"callback": recorder.log})["callback"](HITS)
    assert len(read_session(path)) == 3


def test_a_pickle_that_outlives_its_session_starts_another(path):
    with Recorder(path, groups={"left": [0, 1]}) as recorder:
        recorder.log(HITS)
        saved = pickle.dumps(recorder.stats(list))
    stats = pickle.loads(saved)
    assert [file.name for file in path.parent.iterdir()] == ["run.json"]
    stats.compile(HITS)
    pickle.loads(pickle.dumps(recorder)).close()
    second = read_session(path.with_name("run-2.json"))
    assert ([frame.generation for frame in second.frames()], second.header.outline.groups) == ([1], ["left"])


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_workers_leave_nothing_behind(method):
    Path("script.py").write_text(f"""
import multiprocessing
from niche_tui import Recorder

recorder = Recorder("run.json")

def judge(carried):
    return [1, 0]

if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        recorder.log(pool.map(judge, [recorder] * 3))
""")
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert (sorted(file.name for file in Path().iterdir()), result.stderr) == (["run.json", "script.py"], "")
    assert len(read_session(Path("run.json"))) == 1


def test_a_name_can_be_used_again_while_a_recorder_whose_file_was_deleted_is_open(path):
    forgotten = Recorder(path)
    forgotten.log(HITS)
    path.with_suffix(".jsonl").unlink()
    with Recorder(path) as recorder:
        forgotten.close()
        assert SessionReader(path).writer == "alive"
        recorder.log(HITS)
        recorder.log(HITS)
    assert (len(read_session(path)), len(read_session(path.with_name("run-2.json")))) == (2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cases": 4, "groups": {"low": [1, 2], "high": [3, 4]}}, "group 'high' has the id 4"),
        ({"groups": {"low": [1, 2], "high": [3, 4]}}, "group 'high' has the id 4"),
        ({"groups": {"low": np.arange(4) < 2}}, "not True and False"),
        ({"groups": {"low": slice(2)}}, "group 'low' needs a list"),
        ({"groups": [[0, 1], [2, 3]]}, "groups= needs a dict"),
        ({"cases": np.eye(4)}, "cases= needs a list"),
    ],
)
def test_cases_and_groups_that_would_give_wrong_lanes_are_refused(path, options, message):
    with pytest.raises(ValueError, match=message):
        recorded(path, {"hits": HITS}, **options)
