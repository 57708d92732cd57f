"""Recording an outside loop."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from niche_tui import Recorder
from niche_tui.session.reading import SessionReader, read_session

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
        {"errors": [[0, np.nan, np.inf, 1e-9]]},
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
        ({"hits": HITS, "labels": ["a"]}, "1 labels for 4 individuals"),
        ({"hits": HITS, "case_ids": "abc"}, "3 case ids for a matrix of 4"),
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


@pytest.mark.parametrize(("ending", "status"), [("os.kill(os.getpid(), 9)", "interrupted"), ("", "stopped")])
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
    (journal,) = (tmp_path / "full").iterdir()
    assert len(read_session(journal)) > 1
