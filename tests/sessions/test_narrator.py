"""The narrator's rules, on frames made by hand and on real runs."""

import re
import shlex
from itertools import groupby

import numpy as np
import pytest
from running import ROOT, record, resume, stored
from typer.testing import CliRunner

import niche_tui
from niche_tui import Recorder
from niche_tui.cli.main import app
from niche_tui.common.records import FORMAT, SOLUTION, Event, Frame, Guild, Header, Niche, Offers, Outline
from niche_tui.problems.bundle import bundled
from niche_tui.problems.files import load_problem
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.timeline import MemoryJournal

GROUPS = [f"address {number}" for number in range(4)]
TABLE = Offers(lasting_niches=True, team=True, held_out=True)


def story(generations, fields, events=(), selection="tournament", **outline):
    """A timeline whose frame for each generation is a varied, unchanging population's, but for `fields(generation)`."""
    outline = Outline("made", "made", "programs", 64, GROUPS, **outline)
    journal = MemoryJournal(Header(format=FORMAT, outline=outline, settings={"selection": selection}, problem={}))
    usual = {"treatment": "raw", "population": 500, "best_error": 0.25, "mean_error": 0.4, "lost_cases": 0}
    usual |= {"cover": [0.5] * 4, "equilibrium_cover": [0.5] * 4, "cover_variance": 0, "equilibrium_cover_variance": 0}
    usual |= {"niches": [Niche("a", 0.3, 0.3)], "niche_count": 50, "effective_niches": 10}
    for generation in generations:
        journal.add_frame(Frame(generation=generation, **usual | fields(generation)))
    for event in events:  # after the frames, as a finished session gives them
        journal.add_event(event)
    return journal.timeline


def note(timeline, generation):
    return timeline.tally.narrator.at(timeline[generation])


def spells(timeline):
    """Each kind in turn, with the generation at which it began."""
    runs = groupby(timeline.frames(), lambda frame: timeline.tally.narrator.at(frame).kind)
    return [(kind, next(frames).generation) for kind, frames in runs]


def test_a_stall_is_called_after_thirty_generations_and_names_the_groups_at_chance():
    def fields(g):
        return {"best_error": 0.4 - 0.01 * min(g, 20), "cover": [0.5, 0.5] + [min(0.5 + g / 40, 0.95)] * 2}

    timeline = story(range(80), fields)
    assert spells(timeline) == [("searching", 0), ("improving", 1), ("stalled", 50)]
    stalled = note(timeline, 73)
    assert stalled.text == "Stalled for 53 generations: 2 of 4 addresses are at chance."
    assert (stalled.tone, stalled.advice, stalled.headline) == ("bad", "shared", "2 of 4 addresses at chance")
    assert note(timeline, 1).headline == ""
    assert [line.split(":")[0] for line in timeline.summary().notes] == ["Generation 50", "Generation 79"]


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_progress_is_relative_so_the_size_of_graded_errors_does_not_matter(scale):
    timeline = story(range(200), lambda g: {"best_error": scale * 0.998 ** min(g, 99), "median_error": scale})
    assert spells(timeline) == [("searching", 0), ("improving", 11), ("stalled", 129)]
    assert "%" not in note(timeline, 150).text


@pytest.mark.parametrize(("treatment", "advice"), [("shared", "lexicase"), ("lexicase", None), ("unheard of", None)])
def test_the_advice_is_never_the_treatment_in_force(treatment, advice):
    assert note(story(range(40), lambda g: {"treatment": treatment}), 39)[::4] == ("stalled", advice)


@pytest.mark.parametrize(
    ("treatment", "advice"), [("raw", "restricted"), ("explicit", "restricted"), ("restricted", None)]
)
def test_stalled_clusters_are_offered_restricted_tournaments(treatment, advice):
    fields = {"treatment": treatment, "best_fitness": 1, "mean_distance": 0.5}
    assert note(story(range(40), lambda g: fields, offers=Offers(cases=False)), 39)[::4] == ("stalled", advice)


def test_recovery_needs_trouble_before_the_switch_and_evidence_after_it():
    def switched_at(at, **change):
        def fields(g):
            return {"treatment": "shared" if g >= at else "raw"} | (change if g > at + 2 else {})

        return story(range(at + 25), fields)

    assert spells(switched_at(40, best_error=0.1))[-2:] == [("switched", 40), ("recovering", 43)]
    assert "from 25% to 10%" in note(switched_at(40, best_error=0.1), 50).text
    varied = note(switched_at(40, effective_niches=90), 50)
    assert (varied.verdict, varied.tone) == ("more varied", "neutral")
    assert spells(switched_at(40))[-2:] == [("switched", 40), ("searching", 50)]
    assert spells(switched_at(10, best_error=0.1)) == [("searching", 0), ("improving", 13)]


def test_a_collapse_rests_on_rows_or_distance_and_a_solved_population_has_none():
    alike = {"niches": [Niche("a", 0.95, 1)]}
    assert spells(story(range(20), lambda g: alike if g >= 5 else {}))[-1] == ("collapsed", 9)
    assert spells(story(range(20), lambda g: alike if g % 3 else {})) == [("searching", 0)]
    close = story(range(20), lambda g: {"mean_distance": 0.01 if g else 0.5})
    assert "differ on only 1.0% of the cases" in note(close, 19).text
    assert spells(story(range(20), lambda g: alike | {"niche_count": 1, "solved": True})) == [("solved", 0)]


def test_a_solution_that_comes_and_goes_does_not_make_the_line_flicker():
    timeline = story(range(100), lambda g: {"solved": 5 <= g < 10 or (g in range(14, 40, 2))})
    assert spells(timeline)[1:] == [("solved", 5), ("lost", 10), ("unsteady", 14), ("lost", 49)]
    assert [note(timeline, g).headline for g in (20, 21)] == ["", "solution lost"]


@pytest.mark.parametrize(("share", "called"), [(0.01, 24), (0.3, 15)])
def test_a_solution_that_returns_has_its_place_once_it_lasts_or_spreads(share, called):
    def fields(g):
        solved = g == 5 or g >= 14
        return {"solved": solved, "guilds": [Guild(SOLUTION, share, share, "9999")] if solved else []}

    assert spells(story(range(40), fields))[-2:] == [("unsteady", 14), ("solved", called)]


def test_a_switch_does_not_by_itself_end_an_improvement():
    def fields(g):
        return {"treatment": "shared" if g >= 20 else "raw", "best_error": 0.1 if g >= 15 else 0.2}

    assert spells(story(range(60), fields)) == [("searching", 0), ("improving", 15), ("searching", 45), ("stalled", 50)]
    at_once = story(range(25), lambda g: fields(g) | {"best_error": 0.1 if g >= 20 else 0.2})
    assert spells(at_once) == [("searching", 0), ("improving", 20)]


def test_an_improvement_quotes_the_best_of_its_own_generation():
    errors = story(range(9), lambda g: {"best_error": [0.4, 0.2, 0.22][min(g, 2)]})
    assert note(errors, 5).text == "Improving: the best error is 22%; its last clear gain was at 1."
    fitness = story(range(9), lambda g: {"best_fitness": [-90, -20, -19.9][min(g, 2)]}, offers=Offers(cases=False))
    assert note(fitness, 5).text.startswith("Improving: the best fitness is -19.9;")


def test_a_stalled_formula_is_not_put_down_to_noise():
    timeline = story(range(40), lambda g: {"treatment": "shared"}, offers=Offers(graded=True, held_out=True))
    assert note(timeline, 39)[::4] == ("stalled", "lexicase")


def test_species_that_zigzag_are_not_at_equilibrium():
    zigzag = niche_tui.run("two-niche", seed=1, tournament_size=2).timeline
    assert {note(zigzag, g).kind for g in range(20, 101)} == {"oscillating"}
    calm = niche_tui.run("two-niche", seed=1).timeline
    assert {note(calm, g).verdict for g in range(20, 101)} == {"at equilibrium"}


def test_a_fit_to_our_own_sample_is_not_a_fit():
    assert note(story(range(3), lambda g: {"fitted": True}), 2).kind == "searching"
    assert note(story(range(3), lambda g: {"fitted": True, "best_error": 0}), 2).kind == "fitted"


def test_tournaments_are_blamed_for_an_oscillation_only_while_sharing_is_under_them():
    def fields(g):
        return {"treatment": "shared", "cover": [0.2, 0.8] * 2 if g % 2 else [0.8, 0.2] * 2}

    timeline = story(range(25), fields, [Event(20, settings={"selection": "proportionate"})])
    assert "tournaments" in note(timeline, 19).text
    assert [(note(timeline, g).kind, note(timeline, g).setting) for g in (19, 20)] == [
        ("oscillating", {"selection": "proportionate"}),
        ("oscillating", None),
    ]
    assert "tournaments" not in note(story(range(25), fields, outside=True), 19).text
    assert note(story(range(25), lambda g: fields(g) | {"population": 2}), 19).kind == "searching"


def test_a_lost_group_is_named():
    timeline = story(range(20), lambda g: {"cover": [0.5, 0, None, 0.5]})
    assert "address 1 is lost" in note(timeline, 15).text
    assert note(timeline, 15).headline == "1 of 4 addresses lost"


def test_rules_on_a_table_settle_unless_they_have_slipped_back_or_nothing_keeps_their_niches():
    def kind(treatment, last_error):
        errors = [0.4] + [0.05] * 9 + [last_error] * 50
        return note(
            story(range(60), lambda g: {"treatment": treatment, "best_error": errors[g]}, offers=TABLE), 59
        ).kind

    assert [kind("shared", 0.05), kind("shared", 0.3), kind("raw", 0.05)] == ["settled", "stalled", "stalled"]


def test_the_summary_ends_on_the_error_at_which_the_rules_last_settled():
    timeline = story(range(99), lambda g: {"treatment": "shared", "best_error": 0.1 if g < 40 else 0.05}, offers=TABLE)
    assert [line[:32] for line in timeline.summary().notes] == [
        "Generation 30: Settled at 10% er",
        "Generation 98: Settled at 5.0% e",
    ]


def test_an_outside_loop_may_skip_generations_sample_cases_and_rename_its_treatment():
    skipping = story(range(0, 500, 100), lambda g: {"best_error": 0.2 if g else 0.4}, outside=True)
    assert spells(skipping) == [("searching", 0), ("improving", 100), ("stalled", 400)]
    lucky = story(range(100), lambda g: {"best_error": 0.3 if g else 0.1, "mean_error": 0.9 * 0.99**g}, outside=True)
    assert "stalled" not in dict(spells(lucky))
    renaming = story(range(50), lambda g: {"treatment": ["raw", "shared"][g % 2]}, outside=True)
    assert note(renaming, 49)[::4] == ("stalled", None)


def test_a_long_run_still_reports_a_sudden_change_in_its_own_generation():
    timeline = story(range(3000), lambda g: {"solved": g >= 2507, "invalid": int(g == 1503)}, outside=True)
    assert spells(timeline) == [("searching", 0), ("stalled", 30), ("solved", 2507)]
    assert "Generation 1,503: Invalid individuals: 1 of 500 could not be evaluated." in timeline.summary().notes


def test_an_outside_loops_collapse_and_invalid_individuals_are_in_its_summary():
    with Recorder("collapse.json") as recorder:
        recorder.log(np.eye(4))
        for _ in range(5):
            recorder.log([[1, 0, 0, 0]] * 4)
    [collapse] = stored("collapse.json")["summary"]["notes"]
    assert collapse.startswith("Generation 1: Collapsed: all 4 individuals")
    with Recorder("invalid.json") as recorder:
        recorder.log(errors=[[np.nan, np.nan], None, [0, 1]])
    assert "2 of 3 could not be evaluated" in CliRunner().invoke(app, ["replay", "invalid.json", "--json"]).stdout


def test_species_are_doomed_lost_and_at_rest_as_the_theory_says():
    birds = niche_tui.run("five-niche", seed=1).timeline
    assert [kind for kind, _ in spells(birds)] == ["doomed", "extinct", "resting"]
    assert note(birds, 0).verdict == "wren doomed"
    assert dict(spells(birds))["extinct"] == birds.summary().first_extinction
    raw = niche_tui.run("two-niche", seed=1, treatment="raw").timeline
    assert (note(raw, 2).verdict, note(raw, 2).advice, note(raw, 100).kind) == ("B doomed", "shared", "alone")
    assert {note(raw, g).verdict for g in range(raw.summary().first_extinction, 101)} == {"only A left"}
    swung = niche_tui.run("two-niche", seed=1, selection="tournament").timeline
    assert note(swung, swung.summary().first_extinction).setting == {"selection": "proportionate"}


@pytest.mark.parametrize("problem", bundled())
def test_every_frame_of_a_bundled_problem_has_a_short_note_and_frames_are_small(problem):
    sharing = load_problem(problem).compared()[-1]
    timeline = niche_tui.run(problem, seed=2, treatment="raw", switches={35: sharing}, generations=70).timeline
    for frame in timeline.frames():
        said = timeline.tally.narrator.at(frame)
        assert 20 < len(said.text) <= 105
        assert len(said.verdict.split()) <= 4
    assert np.mean([len(frame) for frame in timeline.encoded]) < 2048


@pytest.mark.parametrize("path", sorted(ROOT.glob("sessions/sample-*.json")), ids=lambda path: path.stem)
def test_a_stored_session_is_narrated_with_what_it_holds(path):
    timeline = read_session(path)
    assert all(note(timeline, generation).text for generation in range(len(timeline)))
    assert timeline.summary().notes


def test_a_resumed_run_has_the_notes_of_the_straight_run():
    plan = [Event(60, "shared")]
    straight = record("mux6-rules", plan, treatment="raw", generations=120)
    resumed = resume(record("mux6-rules", plan, treatment="raw", generations=80), generations=120)
    notes = stored(straight)["summary"]["notes"]
    assert any("Recovering since the switch at 60" in line for line in notes)
    assert stored(resumed)["summary"]["notes"] == notes == read_session(resumed).summary().notes


def test_make_run_stalls_within_ten_seconds_and_sharing_rescues_it():
    [arguments] = re.findall(r"\$\(or \$\(ARGS\),(.*)\)", (ROOT / "Makefile").read_text())
    result = CliRunner().invoke(app, ["run", *shlex.split(arguments), "-g", "125", "-o", "first.json", "--headless"])
    assert "Notes       Generation 96: Stalled for 30 generations" in result.stdout
    first = niche_tui.load("first.json")
    assert first.timeline.settings.speed * 10 >= 96
    assert note(first.timeline, 125).advice == "shared"
    rescued = first.branch(treatment="shared", generations=200).timeline
    assert [kind for kind, start in spells(rescued) if start >= 125][:4] == [
        "switched",
        "varied",
        "recovering",
        "solved",
    ]


@pytest.mark.parametrize("problem", ["mux6-rules", "seedlings"])
def test_the_bundled_rules_take_tens_of_generations_to_find(problem):
    def last_gain(seed):
        champions = niche_tui.run(problem, seed=seed, generations=60).timeline.tally.champions
        return next(generation for generation, each in champions if each.error <= champions[-1][1].error + 0.01)

    assert np.median([last_gain(seed) for seed in range(1, 8)]) >= 15


@pytest.mark.parametrize("blank", [0, 3])
def test_a_generation_that_could_not_be_evaluated_sets_no_record(blank):
    with Recorder("run.json") as recorder:
        for g in range(60):
            recorder.log(errors=np.full((4, 4), np.nan) if g == blank else (1 + np.eye(4)) * 1000 * 0.97**g)
    timeline = read_session(recorder.path)
    assert (note(timeline, blank).kind, note(timeline, 59).kind) == ("invalid", "improving")


def test_an_extinction_is_not_put_down_to_tournaments_while_sharing_fades():
    fading = niche_tui.run("two-niche", seed=1, treatment="ramped", tournament_size=2).timeline
    lost = fading.summary().first_extinction
    assert lost > fading.settings.ramp_start
    assert (note(fading, lost).kind, note(fading, lost).setting) == ("extinct", None)
