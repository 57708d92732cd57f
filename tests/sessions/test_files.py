import json
import os
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import ROOT, opened, record, resume, start_order, stored, suited_pairs

from niche_tui.common.errors import Failure, InputError
from niche_tui.common.records import Event
from niche_tui.problems.bundle import bundled
from niche_tui.sessions.reading import SessionReader, read_session
from niche_tui.sessions.schema import schema
from niche_tui.treatments import TREATMENTS


def contents(path):
    timeline = read_session(Path(path))
    return timeline.header, timeline.events, [timeline[g] for g in range(len(timeline))], timeline.summary()


def live_run(frames, **settings):
    run = opened(start_order("two-niche", [Event(1, "raw")], **settings))
    return run, [run.advance() for _ in range(frames)]


@given(
    st.sampled_from(list(bundled())),
    st.lists(st.tuples(st.integers(0, 6), st.sampled_from(list(TREATMENTS))), max_size=3),
    st.integers(0, 2**53),
    st.integers(2, 40),
)
def test_what_was_measured_is_what_is_read(tmp_path_factory, problem, switches, seed, population):
    output = str(tmp_path_factory.mktemp("round-trip") / "run.json")
    plan = [Event(at, name) for at, name in switches if (problem, name) in suited_pairs([problem])]
    run = opened(start_order(problem, plan, output, seed=seed, population=population, generations=6))
    frames = [run.advance() for _ in range(7)]
    from_journal = contents(output)
    summary = run.finish()

    assert contents(output) == (*from_journal[:3], summary)
    assert from_journal[2] == frames
    assert msgspec.to_builtins(summary) == stored(output)["summary"]
    assert [path.name for path in Path(output).parent.iterdir()] == ["run.json"]


def test_a_journal_cut_at_any_byte_opens_to_its_last_whole_record():
    run, frames = live_run(3)
    whole = run.journal.path.with_suffix(".jsonl").read_bytes()
    ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    frame_ends = [ends[1], *ends[3:]]  # the header comes first, and an event before frame 1
    for cut in range(len(whole) + 1):
        Path("cut.jsonl").write_bytes(whole[:cut])
        os.utime("cut.jsonl", (0, 0))
        if cut < ends[0]:
            with pytest.raises(InputError, match=r"cut\.jsonl is (empty|damaged)"):
                read_session(Path("cut.jsonl"))
        else:
            _, _, read, summary = contents("cut.json")
            assert read == frames[: sum(end <= cut for end in frame_ends)]
            assert summary.status == "interrupted"


def test_a_follower_sees_each_frame_and_the_end():
    run, _ = live_run(0, generations=2)
    reader = SessionReader(run.journal.path)
    for count in (1, 2, 3):
        run.advance()
        reader.catch_up()
        assert (len(reader.timeline), reader.timeline.status) == (count, "running")
    run.finish()
    reader.catch_up()
    assert reader.timeline.status == "finished"
    assert contents(run.journal.path.with_suffix(".jsonl")) == contents(run.journal.path)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda session: json.dumps(session, indent=4),
        lambda session: json.dumps(session, sort_keys=True),
        lambda session: json.dumps(session, indent=1).replace("\n", "\r\n"),
        lambda session: "\ufeff" + json.dumps(session),
    ],
)
@pytest.mark.parametrize("problem", ["five-niche", "member"])
def test_a_reformatted_session_opens_and_resumes_the_same(rewrite, problem):
    path = record(problem, [Event(2, "ramped")], generations=5, population=50)
    Path("other.json").write_bytes(rewrite(stored(path)).encode())
    assert contents("other.json") == contents(path)
    assert contents(resume("other.json", generations=8))[2] == contents(resume(path, generations=8))[2]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "\x89PNG\r\n", "is damaged, or is not a niche-tui session"),
        (lambda text: '{"name": "left-pad"}', "is not a niche-tui session"),
        (lambda text: "[1, 2]", "is not a niche-tui session"),
        (lambda text: '{"format": 1, "x": ' + "[" * 100_000, "is damaged"),
        (lambda text: '{"format": 99, "frames": 3}', "has format 99.*Upgrade"),
        (lambda text: text.replace('"generation":3', '"generation":4'), "generation 4 stands where 3 should"),
        (lambda text: text.replace('"best_error":0.0', '"best_error":7', 2), "is damaged"),
        (lambda text: text.replace("[]", '[{"generation":1,"settings":{"ramp_end":"x"}}]', 1), "ramp_end"),
        (lambda text: text.replace('"cover":[', '"cover":[0.5,', 1), "3 groups"),
        (lambda text: text.replace('"generations":5', '"generations":99999999999', 1), "is damaged"),
    ],
)
def test_a_bad_file_gets_one_clear_message(spoil, message):
    Path("bad.json").write_text(spoil(record("two-niche", generations=5).read_text()))
    with pytest.raises(InputError, match=rf"bad\.json.*{message}"):
        read_session(Path("bad.json"))


def test_runs_started_together_get_their_own_names():
    runs = [live_run(1)[0] for _ in range(3)]
    runs[0].finish()
    runs.append(live_run(1)[0])
    assert len({run.journal.path for run in runs}) == 4


def test_a_taken_name_is_refused_whether_its_run_is_live_or_finished():
    run, _ = live_run(2, output="mine.json")
    with pytest.raises(InputError, match="never overwritten"):
        live_run(1, output="mine.json")
    run.finish()
    with pytest.raises(InputError, match="never overwritten"):
        live_run(1, output="mine.jsonl")
    assert len(read_session(Path("mine.json"))) == 2


def test_a_file_that_takes_the_name_in_mid_run_is_left_alone():
    run, frames = live_run(2, output="mine.json")
    Path("mine.json").write_text("precious")
    with pytest.raises(Failure, match=r"mine\.jsonl"):
        run.finish()
    assert Path("mine.json").read_text() == "precious"
    assert contents("mine.jsonl")[2] == frames


@pytest.mark.parametrize("problem", bundled())
def test_frames_stay_small(problem):
    path = record(problem, generations=60)
    assert sum(map(len, read_session(path).encoded)) / 61 <= 2048


@pytest.mark.parametrize(("name", "count"), [("session", 21), ("table", 7), ("outside", 5)])
def test_format_1_still_opens_whole(name, count):
    path = ROOT / f"tests/fixtures/{name}-format-1.json"
    _, events, frames, summary = contents(path)
    session = stored(path)
    summary.notes = []  # format 1 stored none
    assert json.loads(msgspec.json.encode([frames, events, summary])) == [
        session[k] for k in ("frames", "events", "summary")
    ]
    assert len(frames) == count


def test_a_table_session_of_format_1_says_why_it_cannot_be_resumed():
    with pytest.raises(InputError, match=r"another version of the engine\. It can still be replayed"):
        resume(ROOT / "tests/fixtures/table-format-1.json", generations=10)


@pytest.mark.parametrize("sample", sorted((ROOT / "sessions").glob("sample-*.json")), ids=lambda path: path.stem)
def test_the_samples_can_be_branched(sample):
    last = len(read_session(sample)) - 1
    assert len(read_session(resume(sample, generations=last + 1))) == last + 2


def test_the_published_schema_is_current():
    assert (ROOT / "docs/session.schema.json").read_text().strip() == schema(), "run: make schema"
