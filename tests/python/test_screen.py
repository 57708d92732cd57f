"""A user's problem on the screen, with the real engine process behind it."""

import asyncio
import math
from pathlib import Path

from own_code import EXAMPLES, SMALL, frames, misbehaving, written
from piloting import driving, live_app, piloted, replay_app, text_of, until
from running import start_order

import niche_tui

TRACED = "open('imported', 'a').close()\ndef hits(bits): return bits\n"


def own_app(file, speed=math.inf, **settings):
    order = start_order(str(file), **SMALL | settings)
    app = live_app(order, speed)
    app.engine.load(order.header, str(file))
    return app


@piloted
async def test_each_run_of_a_race_equals_that_switch_made_alone():
    app = own_app(EXAMPLES["tour"])
    async with driving(app) as pilot:
        await until(pilot, "finished")
        await pilot.press("home", "right", "right", "v")
        await until(pilot, lambda: len(app.engine.saved) > 3 and not app.screen.playhead.live)
    for raced in map(niche_tui.load, app.engine.saved[1:]):
        switches = {2: raced.timeline[2].treatment}
        assert frames(raced) == frames(niche_tui.run(EXAMPLES["tour"], switches=switches, **SMALL))


@piloted
async def test_a_replayed_session_runs_its_file_only_on_consent():
    niche_tui.run(written(TRACED), output="out.json", **SMALL)
    Path("imported").unlink()
    app = replay_app("out.json")
    async with driving(app) as pilot:
        await pilot.press("i")
        await until(pilot, "Press l to run mine.py")
        await pilot.press("escape", "v")
        await until(pilot, "Run this file?")
        assert str(Path("mine.py").absolute()) in str(app.screen.query_one("Static").content)
        await pilot.press("escape", "r", "n")
        await asyncio.sleep(0.7)
        assert not Path("imported").exists()
        await pilot.press("1", "y")
        await until(pilot, "branched at")
    assert Path("imported").exists()


@piloted
async def test_the_inspector_says_what_it_is_waiting_for_while_slow_code_runs():
    slow = "import os, time\ndef hits(bits):\n    time.sleep(os.path.exists('slow') / 10)\n    return bits\n"
    niche_tui.run(written(slow), output="out.json", **SMALL)
    Path("slow").touch()
    app = replay_app("out.json")
    async with driving(app) as pilot:
        await pilot.press("i", "l", "y")
        await until(pilot, "Asking the engine")
        await until(pilot, "Evaluated ")
        Path("slow").unlink()
        await until(pilot, "raw fitness")


@piloted
async def test_printing_and_reading_do_not_disturb_the_engine():
    app = own_app(misbehaving("print('{'); os.write(1, b'}\\n'); sys.stdin.read()", after=5))
    async with driving(app) as pilot:
        await until(pilot, "finished")
    assert app.engine.failure is None


@piloted
async def test_an_exception_shows_the_users_line_and_keeps_the_frames():
    app = own_app(misbehaving("bits[99]"))
    async with driving(app) as pilot:
        await until(pilot, "Your code failed")
        assert "bits[99]" in text_of(app)
    assert len(niche_tui.load(app.engine.saved[0]).timeline) >= 3


@piloted
async def test_a_crash_is_named():
    app = own_app(misbehaving("ctypes.string_at(0)"))
    async with driving(app) as pilot:
        await until(pilot, "Segmentation fault")


@piloted
async def test_a_slow_generation_shows_progress_and_can_be_branched_from_meanwhile():
    app = own_app(misbehaving("__import__('time').sleep(0.1)", after=31), population=30, crossover=0, mutation=1)
    async with driving(app) as pilot:
        await until(pilot, " of 30")
        await pilot.press("home", "i")
        await until(pilot, lambda: app.screen.subject.inspection)
    assert niche_tui.load(app.engine.saved[0]).summary["status"] == "stopped"


@piloted
async def test_an_engine_that_is_stuck_is_ended_and_loses_nothing():
    app = own_app(misbehaving("open('stuck', 'w').close(); any(itertools.repeat(False))"))
    async with driving(app) as pilot:
        await until(pilot, Path("stuck").exists)
    session = niche_tui.load(next(Path("sessions").glob("*.json")))
    assert session.summary["status"] == "stopped" and len(session.timeline) >= 3
