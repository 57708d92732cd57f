"""The footer offers what matters now, and panels that show the same thing agree."""

import re

import msgspec
import pytest
from piloting import driving, live_app, piloted, replay_app, text_of, until
from running import record, start_order

from niche_tui.charts import session as charts
from niche_tui.charts.scene import Scene
from niche_tui.charts.theme import DARK, Theme
from niche_tui.common.records import Rule
from niche_tui.sessions.descent import Ancestor, Ancestry, notes
from niche_tui.sessions.reading import read_session
from niche_tui.treatments import TREATMENTS
from niche_tui.tui.monitor.answer import answer_lines
from niche_tui.tui.monitor.story import run_facts

SMALL = (80, 24)


def scene_of(problem, **settings):
    timeline = read_session(record(problem, **{"generations": 3, "population": 40} | settings))
    return Scene(timeline, len(timeline) - 1, (0, len(timeline) - 1))


def footer(app):
    return "  ".join(text_of(app).splitlines()[-2:])


def answer(scene, width=40):
    return ["".join(text for text, _ in line) for line in answer_lines(scene, DARK, width, 20)]


@piloted
async def test_a_narrow_footer_folds_the_treatments_to_make_room_for_the_other_keys():
    app = replay_app(record("mux6", treatment="clearing", generations=3, population=20))
    async with driving(app, SMALL) as pilot:
        for hint in ("1 raw", "2 shared", "6 clearing", "3-5 7-8 others", "i inspect", "a ancestry"):
            assert hint in footer(app)
        assert "+- speed" in footer(app) and "←→ step" not in footer(app)
        await pilot.press("space")
        assert "←→ step" in footer(app) and "+- speed" not in footer(app)
        await pilot.resize_terminal(120, 36)
        await until(pilot, lambda: all(f"{key} {name}" in footer(app) for key, name in enumerate(TREATMENTS, 1)))


@piloted
async def test_a_species_has_the_same_fitness_in_the_inspector_as_in_the_pay_table_and_nothing_to_copy():
    app = replay_app(record("two-niche", generations=3, seed=7))
    async with driving(app) as pilot:
        paid = {
            name: (raw, shared) for name, raw, shared in re.findall(r"([AB]) +([\d.]+)[▲▼] +([\d.]+)", text_of(app))
        }
        await pilot.press("i")
        await until(pilot, "× the mean")
        name, *inspected = re.search(r"niche +(\w),.*?raw fitness +(\S+).*?fitness +(\S+)", text_of(app), re.S).groups()
        assert list(map(float, inspected)) == pytest.approx(list(map(float, paid[name])), rel=0.01)
        assert "y copy" not in footer(app)


@piloted
async def test_the_inspector_puts_each_niche_in_the_guild_that_the_frame_counted_it_in():
    app = replay_app(record("mux6", generations=12, population=8, seed=1))
    async with driving(app) as pilot:
        await pilot.press("end", "i")
        await until(pilot, "y copy")
        subject, shares = app.screen.subject, {}
        for niche in subject.scene.frame.niches:
            if guild := subject.about(niche).guild:
                shares[guild] = shares.get(guild, 0) + niche.share
        assert shares == {guild.name: guild.share for guild in subject.scene.frame.guilds if "9" in guild.skills} != {}


@piloted
async def test_a_small_inspector_has_room_for_every_address_of_a_guild():
    app = replay_app(record("mux11", generations=90, treatment="raw", seed=6548))
    async with driving(app, SMALL) as pilot:
        await pilot.press("end", "i")
        await until(pilot, "in the guild")
        subject = app.screen.subject
        addresses = subject.about(subject.niche).guild.split()[1:]
        assert len(addresses) > 5 and f"▸ {''.join(addresses)} " in text_of(app)


@piloted
async def test_the_form_asks_for_a_tournament_size_only_under_tournaments():
    app = live_app(start_order("two-niche", generations=10))
    async with driving(app) as pilot:
        await until(pilot, "s settings")
        await pilot.press("s")
        await until(pilot, "‹ proportionate ›")
        assert "tournament size" not in text_of(app)
        await pilot.press("right")
        await until(pilot, "tournament size")


@piloted
async def test_a_small_screen_gives_a_bundled_table_its_description_its_error_and_its_classes():
    app = replay_app(record("seedlings", generations=3, seed=1))
    async with driving(app, (100, 24)) as pilot:
        assert "an invented seedling" in text_of(app) and "400 rows" not in text_of(app)
        await pilot.resize_terminal(*SMALL)
        await pilot.press("end")
        assert re.search(r"rule set \d", text_of(app)) and re.search(r"│ thrives +[^:]", text_of(app))


@pytest.mark.parametrize("errors, first", [((0.5, 0.25, 0.25, 0.25), 1), ((0.5, 0.4, 0.3, 0.25), 3)])
def test_a_later_best_that_is_only_smaller_says_so(errors, first):
    scene = scene_of("mux6")
    champion = scene.timeline.tally.champion
    scene.timeline.tally.champions[:] = [
        (generation, msgspec.structs.replace(champion, error=error, size=9 - generation))
        for generation, error in enumerate(errors)
    ]
    assert answer(scene)[0] == f"best so far: 25% error · gen {first}"
    assert ("a smaller one in gen 3" in answer(scene)) == (first < 3)


@pytest.mark.parametrize("width", [20, 36, 48, 55, 90])
def test_every_rule_has_its_record(width):
    scene = scene_of("seedlings")
    champion = scene.timeline.tally.champion
    champion.rules = [Rule(champion.rules[0].conditions, "rots", 25, 23)] * 2 + [Rule([], "thrives", 25, 23)]
    assert sum(line.endswith("23 of 25 right") and len(line) == width for line in answer(scene, width)) == 3


@pytest.mark.parametrize(
    "selection, words",
    [
        ("universal", "universal selection"),
        ("tournament", "tournaments of 3"),
        ("continuous", "continuous tournaments of 3"),
    ],
)
def test_the_head_line_names_the_selection(selection, words):
    size = {} if selection == "universal" else {"tournament_size": 3}
    facts = run_facts(scene_of("two-niche", selection=selection, **size), [], {}, Theme(DARK))
    assert words in [fact.spans[0][0] for fact in facts]


def test_a_landscape_gives_distances_as_the_radius_is_typed_and_peaks_by_their_numbers():
    scene = scene_of("himmelblau", radius=0.125)
    assert charts.distance(scene).text(scene.radius).startswith("0.125")
    assert [series.label.partition(":")[0] for series in charts.stream(scene).series] == [
        "rest",
        *(f"peak {number}" for number in (4, 3, 2, 1)),
    ]


def test_graded_errors_have_no_guild_at_chance():
    scene = scene_of("poly10")
    names = [series.label for series in charts.stream(scene).series]
    assert "weak everywhere" in names and "at chance" not in names


@pytest.mark.parametrize(
    "problem, errors, sentence",
    [
        ("poly10", (0.886, 0.066), "Its error went from 0.886 to 0.066, with no one group of cases newly mastered."),
        ("seedlings", (0.81, 0.81), "Alone, it gets 19% of all cases right and leaves 81% to the other rules."),
    ],
)
def test_a_line_of_descent_that_masters_nothing_is_told_by_what_it_did(problem, errors, sentence):
    line = [Ancestor(generation=generation, error=error) for generation, error in enumerate(errors)]
    ancestry = Ancestry(at=1, best="", reseeded_at=None, ancestors=line, counted=[], clades=[])
    assert sentence in notes(ancestry, scene_of(problem).outline)


@piloted
async def test_tab_selects_only_panels_that_are_on_the_screen():
    app = replay_app(record("peaks", generations=3, population=20))
    async with driving(app, SMALL) as pilot:
        for _ in range(5):
            await pilot.press("tab")
            assert "┏" in text_of(app)


@piloted
async def test_the_way_back_stands_beside_help_and_not_among_the_treatments():
    app = replay_app(record("mux6", generations=3, population=20))
    async with driving(app) as pilot:
        await pilot.press("f")
        assert "esc back  ? help  q quit" in " ".join(line.strip() + " " for line in text_of(app).splitlines()[-2:])
