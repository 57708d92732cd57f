import json
from pathlib import Path

import pytest
from running import record, resume, stored, suited_pairs

from niche_tui.common.errors import InputError
from niche_tui.common.records import Event
from niche_tui.problems.bundle import bundled
from niche_tui.sessions.reading import read_session

SMALL = {"population": 60}


def history(path):
    session = stored(path)
    return session["frames"], session["events"], session["summary"]


@pytest.mark.parametrize(("problem", "treatment"), suited_pairs(bundled()))
def test_twenty_resumed_to_forty_equal_forty_straight(problem, treatment):
    half = record(problem, treatment=treatment, generations=20, **SMALL)
    ramp = {"ramp_start": 5, "ramp_end": 15} if treatment == "ramped" else {}
    straight = record(problem, treatment=treatment, generations=40, **SMALL, **ramp)
    assert history(resume(half, generations=40)) == history(straight)


@pytest.mark.parametrize("problem", ["two-niche", "mux11"])
@pytest.mark.parametrize("at", [0, 5, 12])
def test_a_branch_with_the_same_treatment_equals_its_parent(problem, at):
    parent = record(problem, [Event(0, "raw"), Event(5, "ramped")] if at else [], generations=30, **SMALL)
    before = parent.read_bytes()
    branch = resume(parent, at=at, treatment="ramped" if at else "shared")
    assert history(branch) == history(parent)
    assert stored(branch)["parent"] == {"session": parent.name, "generation": at}
    assert parent.read_bytes() == before


@pytest.mark.parametrize(("problem", "treatment"), suited_pairs(["five-niche", "member"]))
@pytest.mark.parametrize("parents_plan", [[], [Event(10, "ramped")], [Event(20, "raw")]])
def test_a_branch_equals_a_switch_there(problem, treatment, parents_plan):
    parent = record(problem, parents_plan, generations=25, **SMALL)
    switched = record(problem, [Event(10, treatment)], generations=25, **SMALL)
    assert history(resume(parent, at=10, treatment=treatment)) == history(switched)


def test_a_switch_leaves_earlier_populations_alone():
    plain, switched = (history(record("mux6", plan, generations=12))[0] for plan in ([], [Event(10, "raw")]))
    assert switched[:10] == plain[:10]
    assert switched[10] | {"digest": 0, "treatment": "shared"} == plain[10] | {"digest": 0}
    assert switched[10]["treatment"] == "raw" and switched[11]["cover"] != plain[11]["cover"]


@pytest.mark.parametrize("at", [4, 9])
def test_changed_settings_are_carried_into_a_branch(at):
    parent = record("two-niche", [Event(4, settings={"overlap": 0.1, "selection": "tournament"})], generations=15)
    assert history(resume(parent, at=at)) == history(parent)


def test_a_branch_of_a_branch_stands_without_its_parents():
    first = record("mux6", generations=30, **SMALL)
    second = resume(first, at=10, treatment="raw")
    first.unlink()
    third = resume(second, at=20, treatment="lexicase")
    second.unlink()
    timeline = read_session(third)
    assert [timeline[g].treatment for g in range(31)] == ["shared"] * 10 + ["raw"] * 10 + ["lexicase"] * 11
    straight = record("mux6", [Event(10, "raw"), Event(20, "lexicase")], generations=35, **SMALL)
    assert history(resume(third, generations=35)) == history(straight)


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: s["settings"].update(seed=2),
        lambda s: s["settings"].update(population=61),
        lambda s: s["settings"].update(tournament_size=4),
        lambda s: s["problem"].update(target="(and a0 d1)"),
        lambda s: s["events"].clear(),
        lambda s: s["events"][0].update(generation=6),
        lambda s: s["frames"][3].update(best_error=0.0),
        lambda s: s["frames"][-1].update(digest=1),
        lambda s: s["frames"][2].pop("digest"),
    ],
)
def test_a_tampered_session_replays_but_does_not_resume(edit):
    session = stored(record("mux6", [Event(5, "raw")], generations=10, **SMALL))
    edit(session)
    Path("edited.json").write_text(json.dumps(session))
    with pytest.raises(InputError, match="edited, or made by another version"):
        resume("edited.json", generations=20, output="child.json")
    assert not list(Path().glob("child*"))
    assert len(read_session(Path("edited.json"))) == 11


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s["settings"].update(max_depth=10**6), "max_depth must be"),
        (lambda s: s["settings"].update(treatment="os"), "Unknown treatment"),
        (lambda s: s["events"].append({"generation": 7, "settings": {"population": 10**5}}), "cannot change"),
        (lambda s: s["events"].append({"generation": 7, "settings": {"tournament_size": -1}}), "tournament_size"),
        (lambda s: s["events"].append({"generation": 10, "settings": {"max_depth": 9}}), "cannot change"),
        (lambda s: s["problem"]["grammar"].update(TERM=["TERM"]), "cannot terminate"),
        (lambda s: s["problem"].update(inputs=[f"i{n}" for n in range(40)]), "16"),
    ],
)
def test_a_session_edited_past_a_limit_is_refused(edit, message):
    session = stored(record("mux6", generations=10, **SMALL))
    edit(session)
    Path("edited.json").write_text(json.dumps(session))
    with pytest.raises(InputError, match=message):
        resume("edited.json", generations=20, output="child.json")
    assert not list(Path().glob("child*"))


@pytest.mark.parametrize(
    ("how", "message"), [({}, "larger total"), ({"at": 11}, "from 0 to 10"), ({"at": -1}, "from 0")]
)
def test_a_resume_with_nothing_to_run_says_why(how, message):
    with pytest.raises(InputError, match=message):
        resume(record("two-niche", generations=10), **how)
