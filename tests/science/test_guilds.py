"""Guilds against a reference that takes one individual at a time, in exact fractions."""

from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from running import evolution

import niche_tui
from niche_tui import Recorder

GROUPS = {f"part {number}": range(start, start + 10) for number, start in enumerate(range(0, 50, 10))}


def reference(hits, first, groups, solutions):
    """{name: (share, skills)}. `first` is generation 0, and `solutions` are places in `hits`."""
    members = defaultdict(list)
    chance = {name: Fraction(int(first[:, cases].sum()), first[:, cases].size) for name, cases in groups.items()}
    for place, row in enumerate(hits):
        skills = {}
        for name, cases in groups.items():
            right = Fraction(int(row[cases].sum()), len(cases))
            skills[name] = max((right - chance[name]) / (1 - chance[name]), 0) if chance[name] < 1 else int(right == 1)
        mastered = [name for name, skill in skills.items() if skill >= Fraction(9, 10)]
        best = max(skills, key=skills.get)
        if place in solutions:
            guild = "solution"
        elif mastered:
            guild = " ".join([mastered[0], *(name.split()[1] for name in mastered[1:])])
        else:
            guild = f"best at {best}" if skills[best] >= Fraction(1, 10) else "at chance"
        members[guild].append(list(skills.values()))
    return {name: (len(rows) / len(hits), np.mean(rows, axis=0).astype(float)) for name, rows in members.items()}


def assert_agrees(guilds, expected):
    assert len(guilds) == min(12, len(expected))
    assert [guild.share for guild in guilds] == sorted((guild.share for guild in guilds), reverse=True)
    for guild in guilds:
        share, skills = expected.pop(guild.name)
        assert guild.share == pytest.approx(share, abs=1e-6)
        for digit, skill in zip(guild.skills, skills, strict=True):
            assert int(digit) - 1e-3 <= 10 * skill <= int(digit) + 1 + 1e-3
    assert "solution" not in expected
    smallest = min((guild.share for guild in guilds if guild.name != "solution"), default=1)
    assert all(share <= smallest + 1e-6 for share, _ in expected.values())


def generations(seed, chance):
    """A random one, and then one whose individuals are each good at some groups."""
    rng = np.random.default_rng(seed)
    skill = np.repeat(rng.choice([chance, chance, 0.8, 1], (83, 5)), 10, axis=1)
    return rng.random((83, 50)) < chance, rng.random((83, 50)) < skill


def logged(first, later, **how):
    with Recorder("guilds.json", cases=50, groups=GROUPS) as recorder:
        recorder.log(first)
        return recorder.log(later, **how)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("chance", [0, 0.5, 0.875])  # the last as in MAX-SAT
def test_guilds_agree_with_the_reference(seed, chance):
    first, later = generations(seed, chance)
    later[0] = True
    frame = logged(first, later)
    assert_agrees(frame.guilds, reference(later, first, GROUPS, np.flatnonzero(later.all(axis=1))))
    assert frame.mean_distance == pytest.approx((later[:, None] != later[None]).mean(), abs=1e-6)


def test_a_group_that_everyone_had_right_from_the_start_is_mastered_by_those_who_still_do():
    first, later = generations(1, 0.5)
    first[:, :10] = True
    assert_agrees(logged(first, later).guilds, reference(later, first, GROUPS, np.flatnonzero(later.all(axis=1))))


def test_on_a_sample_of_the_cases_nobody_is_the_solution_and_an_unseen_group_is_at_chance():
    first, later = generations(2, 0.5)
    later[:5] = True
    seen = [case for case in range(40) if case % 2]
    guilds = {guild.name: guild for guild in logged(first, later[:, seen], case_ids=seen).guilds}
    assert "solution" not in guilds
    assert guilds["part 0 1 2 3"].share == pytest.approx(later[:, seen].all(axis=1).mean(), abs=1e-6)
    assert {guild.skills[4] for guild in guilds.values()} == {"0"}


def test_a_takeover_looks_unlike_diversity_though_nobody_masters_a_group():
    first = np.tile(np.arange(50) % 2 == 0, (10, 1))
    varied = first.copy()
    for place in range(10):
        varied[place, place % 5 * 10 + 1] = True
    assert [guild.share for guild in logged(first, varied).guilds] == [0.2] * 5
    assert [(guild.name, guild.share) for guild in logged(first, varied[[1] * 10]).guilds] == [("best at part 1", 1)]


def test_programs_agree_with_the_reference():
    run, timeline = (
        evolution("mux6", population=100),
        niche_tui.run("mux6", seed=1, population=100, generations=25).timeline,
    )
    first, groups = run.population.results.matrix(), dict(run.problem.lanes())
    for generation in range(1, 26):
        run.step()
        hits = run.population.results.matrix()
        assert_agrees(timeline[generation].guilds, reference(hits, first, groups, np.flatnonzero(hits.all(axis=1))))


def test_the_solution_guild_passes_the_check_cases_too():
    frames = list(niche_tui.run("member", seed=1, treatment="lexicase", generations=25).timeline.frames())
    assert any(frame.fitted and not frame.solved for frame in frames)
    assert any(frame.solved for frame in frames)
    for frame in frames:
        assert any(guild.name == "solution" for guild in frame.guilds) == frame.solved
