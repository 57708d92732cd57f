import json
import os
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from niche_tui.comparisons.files import ComparisonFile, follow, read_comparison
from niche_tui.comparisons.significance import completed


def test_format_1_still_opens(command, stored):
    status, out, _ = command("replay", stored, "--json")
    groups = json.loads(out)["groups"]
    assert status == 0
    assert [(group["treatment"], group["runs"], group["solved"]) for group in groups] == [
        ("raw", 4, 1),
        ("shared", 4, 4),
    ]


def test_a_reformatted_file_opens_the_same(stored):
    text = json.dumps(json.loads(stored.read_text()), indent=2, sort_keys=True).replace("\n", "\r\n")
    Path("tidied.json").write_bytes(text.encode("utf-8-sig"))
    assert read_comparison(Path("tidied.json")) == read_comparison(stored)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda c: c.update(format=99, groups="of another shape"), "Upgrade"),
        (lambda c: c.pop("groups"), "missing required field"),
        (lambda c: c.update(p_values=[]), "p-value"),
        (lambda c: c["curve_generations"].reverse(), "must rise"),
        (lambda c: c["settings"].update(seed="seven"), "no seed"),
        (lambda c: c["groups"][0]["trials"].pop(), "marked finished"),
        (lambda c: c["groups"][0].update(planned=10**9), "planned"),
        (lambda c: c["groups"][0]["trials"][0].update(seed=2), "repeated"),
        (lambda c: c["groups"][0]["trials"][0].update(solved_at=9999), "contradict"),
        (lambda c: c["groups"][0]["trials"][0].update(best_error=[]), "contradict"),
    ],
)
def test_an_edited_file_gets_one_message(command, stored, edit, cause):
    contents = json.loads(stored.read_text())
    edit(contents)
    Path("edited.json").write_text(json.dumps(contents))
    for arguments in (["replay", "edited.json"], ["export", "edited.json", "-o", "out.csv"]):
        status, out, err = command(*arguments)
        assert (status, out, len(err.splitlines())) == (2, "", 1)
        assert cause in err


def test_a_file_cut_short_is_called_damaged(command, stored):
    Path("cut.json").write_bytes(stored.read_bytes()[:900])
    assert "cut.json is damaged" in command("replay", "cut.json")[2]


def test_it_is_listed_and_opens_alone(command, stored):
    Path("sessions").mkdir()
    shutil.copy(stored, "sessions/c.json")
    assert "mux6 · raw vs shared · compared 8 runs" in command("list")[1]
    assert "opens alone" in command("replay", stored, stored)[2]


def test_a_default_name_that_is_taken_gets_a_suffix(stored):
    Path("c.json").write_text("precious")
    Path("c-2.jsonl").touch()  # a live session
    assert ComparisonFile(Path("c.json"), read_comparison(stored), exact_name=False).path == Path("c-3.json")
    assert Path("c.json").read_text() == "precious"


def test_one_that_is_still_running_is_followed(stored):
    finished = completed(read_comparison(stored))
    begun = replace(finished, status="running", groups=[replace(group, trials=[]) for group in finished.groups])
    file = ComparisonFile(Path("c.json"), begun, exact_name=True)
    latest = follow(file.path, begun)
    assert latest() == begun
    os.utime(file.path, (0, 0))  # so that the next save differs even on a coarse clock
    latest()
    file.save(finished)
    assert latest() == finished
