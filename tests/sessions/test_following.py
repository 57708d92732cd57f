"""Journals that are deleted, copied or replaced while their runs go on."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest
from piloting import driving, piloted, replay_app, text_of, until
from running import opened, record, start_order

from niche_tui.common.errors import Failure, InputError
from niche_tui.sessions import journal
from niche_tui.sessions.reading import SessionReader, read_session

COPY = Path("mirror/far.jsonl")


@pytest.fixture
def run():
    COPY.parent.mkdir()
    run = opened(start_order("two-niche", output="runs/far.json", generations=9))
    run.advance()
    return run


def replace_copy(source="runs/far.jsonl"):
    shutil.copy(source, "mirror/next")
    Path("mirror/next").replace(COPY)


def test_a_run_whose_folder_is_deleted_is_saved_whole(run):
    shutil.rmtree("runs")
    run.advance()
    run.finish()
    assert [path.name for path in Path("runs").iterdir()] == ["far.json"]
    assert len(read_session(run.journal.path)) == 2


def test_a_deleted_journal_comes_back_while_the_run_goes_on(run, monkeypatch):
    monkeypatch.setattr(journal, "CHECK_SECONDS", 0)
    reader = SessionReader(run.journal.path)
    shutil.rmtree("runs")
    run.advance()
    reader.catch_up()
    assert (len(reader.timeline), reader.writer) == (2, "alive")


def test_a_failure_names_no_journal_that_has_gone(run):
    shutil.rmtree("runs")
    Path("runs").touch()
    with pytest.raises(Failure) as failure:
        run.finish()
    assert "far.jsonl" not in str(failure.value)


def test_the_journal_itself_is_not_locked(run):
    with Path("runs/far.jsonl").open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.utime("runs/far.jsonl", (0, 0))
    assert read_session(run.journal.path).status == "running"


@pytest.mark.parametrize("refresh", [replace_copy, lambda: shutil.copytree("runs", "mirror", dirs_exist_ok=True)])
def test_a_copy_is_followed_to_its_end(run, refresh):
    refresh()
    os.utime(COPY, (0, 0))
    reader = SessionReader(COPY)
    assert reader.timeline.status == "interrupted"
    for count in (2, 3):
        run.advance()
        COPY.write_bytes(b"")  # as while it is being copied again
        reader.catch_up()
        refresh()
        reader.catch_up()
        assert (len(reader.timeline), reader.timeline.status) == (count, "running")
    run.advance()
    run.finish()
    shutil.copy("runs/far.json", "mirror")
    reader.catch_up()
    assert (len(reader.timeline), reader.timeline.status) == (4, "stopped")


def test_another_runs_journal_is_not_taken_for_a_continuation(run):
    replace_copy()
    reader = SessionReader(COPY)
    other = opened(start_order("two-niche", output="other.json", seed=2))
    for _ in range(3):
        other.advance()
    replace_copy("other.jsonl")
    with pytest.raises(InputError, match="another run"):
        reader.catch_up()


@piloted
async def test_the_screen_follows_a_copy_and_tells_its_age(run):
    replace_copy()
    async with driving(replay_app(COPY), (80, 24)) as pilot:
        run.advance()
        replace_copy()
        await until(pilot, "gen 1/9")
        assert "last record" in text_of(pilot.app)
        assert "stopped" not in text_of(pilot.app)


@piloted
async def test_the_head_line_counts_every_extinction():
    resources = "".join(f'[[resources]]\nspecies = ["s{n}"]\nweight = {1 if n else 1e6}\n' for n in range(40))
    Path("many.toml").write_text(f'kind = "species"\n{resources}')
    async with driving(replay_app(record("many.toml", population=40, generations=1))) as pilot:
        await pilot.press("end")
        await until(pilot, "extinct at 1 (+38)")
