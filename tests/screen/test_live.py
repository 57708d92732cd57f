"""Keys on a live run, with the real engine process behind them."""

import asyncio
import math
import re

import pytest
from piloting import driving, live_app, piloted, replay_app, text_of, until
from running import record, start_order, stored

from niche_tui.common.records import Event
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import suited
from niche_tui.tui.app import NicheApp
from niche_tui.tui.engine_link import EngineLink
from niche_tui.tui.home import HomeScreen


async def step_to(pilot, generation):
    while (cursor := pilot.app.screen.playhead.cursor) < generation:
        await pilot.press("right")
        await until(pilot, f"gen {cursor + 1}/")


async def run_out(pilot):
    await pilot.press(*["plus"] * 13)
    if not pilot.app.screen.playhead.playing:
        await pilot.press("space")
    await until(pilot, "finished")


@piloted
async def test_a_steered_run_equals_a_headless_one():
    app = live_app(start_order("mux6", generations=30))
    async with driving(app) as pilot:
        await until(pilot, "not solved")
        await step_to(pilot, 3)
        await pilot.press("1")
        await until(pilot, "shared → raw")
        await step_to(pilot, 6)
        await pilot.press("1", "4", "3")  # only the last of these is in force at the next generation
        await run_out(pilot)
        assert "━ ramped ━" in text_of(app)
    steered, headless = (
        stored(app.engine.saved[0]),
        stored(record("mux6", [Event(4, "raw"), Event(7, "ramped")], generations=30)),
    )
    assert steered == headless


@piloted
async def test_a_switch_before_the_first_frame_applies_from_generation_0():
    order = start_order("two-niche", generations=5)
    app = live_app(order)
    async with driving(app) as pilot:
        early = app.engine.open(order)  # the two commands reach the engine together, while it is still loading
        early.steer({"treatment": "raw"})
        await until(pilot, lambda: len(early.timeline))
        assert early.timeline[0].treatment == "raw"


@piloted
async def test_no_frame_is_lost_at_full_speed():
    app = live_app(start_order("two-niche", generations=3000), math.inf)
    async with driving(app) as pilot:
        await until(pilot, "finished")
        timeline = app.screen.feed.timeline
    assert [timeline[g].digest for g in range(len(timeline))] == [f["digest"] for f in stored(timeline.path)["frames"]]
    assert len(timeline) == 3001


@piloted
async def test_the_run_goes_on_while_the_cursor_is_in_the_past():
    app = live_app(start_order("two-niche", generations=100_000), 50)
    async with driving(app) as pilot:
        playhead = app.screen.playhead
        await until(pilot, lambda: playhead.head > 5)
        await pilot.press("home", "right")
        head = playhead.head
        await until(pilot, lambda: playhead.head > head + 5)
        assert "gen 1/" in text_of(app) and "◀ past" in text_of(app)
        await pilot.press("end")
        await until(pilot, lambda: playhead.cursor > head + 15)


@pytest.mark.slow
@piloted
async def test_a_setting_changed_live_is_recorded_and_moves_the_overlay():
    app = live_app(start_order("two-niche", generations=10))
    async with driving(app) as pilot:
        await until(pilot, "equilibrium of A: 80%")
        await pilot.press("s", "down", "down", *"0.9", "enter")
        await until(pilot, "impossible")
        await pilot.press("backspace", "enter")
        await until(pilot, "equilibrium of A: 67%")
        await run_out(pilot)
    wanted = record("two-niche", [Event(1, settings={"overlap": 0.0})], generations=10)
    assert stored(app.engine.saved[0]) == stored(wanted)


@piloted
async def test_restart_keeps_or_redraws_the_seed():
    app = live_app(start_order("two-niche", generations=5, seed=123456), math.inf)
    async with driving(app) as pilot:
        for count, key in enumerate(["r", "R", "q"], 1):
            await until(pilot, lambda count=count: len(app.engine.saved) == count)
            await until(pilot, lambda: app.screen.feed.timeline.path == app.engine.saved[-1])
            await until(pilot, lambda: not app.screen.feed.live)
            await pilot.press(key)
    first, again, other = map(stored, app.engine.saved)
    assert first == again and other["summary"]["seed"] != 123456


@piloted
async def test_branch_and_extend_from_a_replay():
    parent = record("two-niche", [Event(10, "raw")], generations=40)
    app = replay_app(parent)
    async with driving(app) as pilot:
        await pilot.press("n", "b")
        await until(pilot, "Branch at generation 10")
        await pilot.press("2")
        await until(pilot, "branched at 10")
        await run_out(pilot)
        assert "grey: parent, raw" in text_of(app)
        await pilot.press("e")
        await until(pilot, "gen 80/80")
        await pilot.press("escape", "escape")
        await until(pilot, "gen 10/40")
        assert app.screen.feed.timeline.path == parent
    branch, extended = map(stored, app.engine.saved)
    assert branch["frames"] == stored(record("two-niche", generations=40))["frames"]
    assert extended["frames"] == stored(record("two-niche", generations=80))["frames"]


@piloted
async def test_a_refused_branch_leaves_the_replay_working():
    path = record("two-niche", generations=9)
    path.write_text(path.read_text().replace('"seed":1', '"seed":2'))
    app = replay_app(path)
    async with driving(app) as pilot:
        await pilot.press("right", "b", "1")
        await until(pilot, "Cannot rebuild")
        await pilot.press("end")
        await until(pilot, "gen 9/9")
    assert not app.engine.saved and not app.engine.failure


@piloted
async def test_a_race_runs_every_treatment_from_the_cursor():
    app = replay_app(record("mux6", generations=40))
    async with driving(app) as pilot:
        await pilot.press("right", "right", "v")
        await until(pilot, "race from generation 2")
        await run_out(pilot)
        starred = set(re.findall(r"(\w+) ★", text_of(app)))
        await pilot.press("1")
        await until(pilot, "Niche proportions")
        await pilot.press("escape")
        await until(pilot, "Best error")
        await pilot.press("escape")
        await until(pilot, "gen 2/40")
        outline = app.screen.feed.timeline.header.outline
    raced = dict(zip(suited(outline.offers), map(stored, app.engine.saved), strict=True))
    for name, session in raced.items():
        assert session["frames"] == stored(record("mux6", [Event(2, name)], generations=40))["frames"]
    holding = {name: s["summary"]["solved_at"] for name, s in raced.items() if s["frames"][-1].get("solved")}
    assert starred == {name for name, moment in holding.items() if moment == min(holding.values())} != set()


@piloted
async def test_the_inspector_shows_fitness_members_and_cases():
    app = replay_app(record("two-niche", generations=5))
    async with driving(app) as pilot:
        await pilot.press("i")
        await until(pilot, "raw fitness")
        # B has 190 of 200 members, and uses resources of 2/7 (with A) and 1/7 (alone) of 200 points.
        assert f"{600 / 7:.4g}" in text_of(app) and f"{400 / 7 / 200 + 200 / 7 / 190:.4g}" in text_of(app)
        assert "2 of 3 cases" in text_of(app)
        await pilot.press("tab")
        await until(pilot, "5.0%, and 80% at equilibrium")


@piloted
async def test_the_inspector_copies_the_smallest_member():
    path = record("mux6", generations=60)
    app = replay_app(path)
    async with driving(app) as pilot:
        await pilot.press("end", "i")
        await until(pilot, "64 of 64 cases")
        await until(pilot, lambda: app.screen.subject.inspection.niches[0].history)
        await pilot.press("y")
        niche = app.screen.subject.inspection.niches[0]
    assert app.clipboard == niche.member and app.clipboard.startswith("(")
    frames = stored(path)["frames"]
    listed = {g: n["share"] for g, frame in enumerate(frames) for n in frame["niches"] if n["id"] == niche.id}
    assert len(niche.history) == 61 and len(listed) > 10
    assert all(niche.history[generation] == share for generation, share in listed.items())


@pytest.mark.slow
@piloted
async def test_the_home_screen_starts_and_replays():
    app = NicheApp(HomeScreen, EngineLink())
    async with driving(app) as pilot:
        await pilot.press("s", "left", "down", *"1", "down", *"12", "down", *"42", "enter")
        await until(pilot, "from 2 to 1,000,000")
        await pilot.press("up", "up", *"50", "enter")
        await until(pilot, "population 50")
        await run_out(pilot)
        await pilot.press("escape")
        await until(pilot, "species left")
        await pilot.press("tab", "enter")
        await until(pilot, "seed 42")
    wanted = record("two-niche", treatment="raw", population=50, generations=12, seed=42)
    assert stored(app.engine.saved[0]) == stored(wanted)


@piloted
async def test_ratio_and_overlap_move_by_key_and_the_pay_follows():
    app = live_app(start_order("two-niche", generations=10))
    async with driving(app) as pilot:
        # Of 200 points, A's own resource is worth 4/7, and has 10 users.
        await until(pilot, "114 ÷    10 = 11.43")
        await pilot.press("comma")
        await until(pilot, "overlap 0.25")
        await pilot.press("right_square_bracket")
        await until(pilot, "equilibrium of A: 83%")  # (1 - overlap) / (1 + 1 / ratio - 2 overlap)
        await pilot.press(*["full_stop"] * 3)
        await until(pilot, "impossible")


@piloted
async def test_a_run_waits_for_the_help_and_its_time_axis_grows():
    app = live_app(start_order("two-niche", generations=100_000), 200)
    async with driving(app) as pilot:
        playhead = app.screen.playhead
        await until(pilot, lambda: playhead.head > 30)
        assert playhead.view == (0, playhead.head)
        await pilot.press("question_mark")
        # The engine obeys in order, so once a later run has opened, the first is being held.
        later = app.engine.open(start_order("two-niche"))
        await until(pilot, lambda: len(later.timeline))
        held = playhead.head
        await asyncio.sleep(0.2)
        assert playhead.head == held
        await pilot.press("escape")
        await until(pilot, lambda: playhead.head > held)


@pytest.mark.slow
@piloted
async def test_a_treatments_key_on_a_finished_run_continues_it():
    app = replay_app(record("two-niche", generations=5))
    async with driving(app) as pilot:
        await pilot.press("end", "1")
        await until(pilot, "branched at 5")
        await run_out(pilot)
    wanted = record("two-niche", [Event(5, "raw")], generations=10)
    assert stored(app.engine.saved[0])["frames"] == stored(wanted)["frames"]


@piloted
async def test_all_treatments_fit_the_race():
    app = replay_app(record("mux6", generations=4, population=20))
    async with driving(app, (80, 24)) as pilot:
        assert "v race" in text_of(app)
        await pilot.press("v")
        await until(pilot, lambda: len(re.findall(r"error +\d", text_of(app))) == len(TREATMENTS))
        assert all(name in text_of(app) for name in TREATMENTS)


@piloted
async def test_the_narrator_offers_a_key_that_makes_its_change():
    app = live_app(start_order("two-niche", tournament_size=5, generations=10))
    async with driving(app) as pilot:
        await until(pilot, "tournaments of 5")
        while "Press y" not in text_of(app):
            await step_to(pilot, app.screen.playhead.cursor + 1)
        await pilot.press("y")
        await until(pilot, lambda: app.screen.feed.timeline.events)
        assert app.screen.feed.timeline.events[0].settings == {"selection": "proportionate"}
