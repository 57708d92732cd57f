"""What a race's tiles and chart say."""

import re

import pytest
from piloting import driving, piloted, replay_app, text_of, until
from running import record, stored

from niche_tui.charts.theme import symbol
from niche_tui.treatments import TREATMENTS


async def race_to_the_end(pilot, start):
    await pilot.press(*["right"] * start, "v")
    await until(pilot, f"race from generation {start}")
    await pilot.press(*["plus"] * 13)
    if not pilot.app.screen.playhead.playing:
        await pilot.press("space")
    await until(pilot, "finished")
    return text_of(pilot.app)


@pytest.mark.slow
@piloted
async def test_a_narrow_race_has_every_error_in_its_tile_and_every_mark_in_the_chart():
    async with driving(replay_app(record("poly10", generations=4, population=30)), (80, 24)) as pilot:
        text = await race_to_the_end(pilot, 1)
    assert len(re.findall(r"error +\d", text)) == len(TREATMENTS)
    panels = text[text.index("╭") : text.rindex("╯")]
    assert {panels.count(symbol(name)) for name in TREATMENTS} == {2}


@pytest.mark.slow
@piloted
async def test_nobody_wins_a_race_that_starts_from_a_solution():
    solved_at = stored(record("mux6", treatment="lexicase", generations=40))["summary"]["solved_at"]
    async with driving(replay_app(record("mux6", treatment="lexicase", generations=solved_at + 2))) as pilot:
        text = await race_to_the_end(pilot, solved_at)
    assert "solved" in text and "★" not in text


@pytest.mark.slow
@piloted
async def test_a_race_offers_only_the_keys_of_its_tiles():
    async with driving(replay_app(record("peaks", generations=3))) as pilot:
        assert "1 5-8 open" in await race_to_the_end(pilot, 1)


@pytest.mark.slow
@piloted
async def test_species_race_on_what_they_leave_unused():
    async with driving(replay_app(record("two-niche", generations=3))) as pilot:
        assert "Unused resources" in await race_to_the_end(pilot, 1)
