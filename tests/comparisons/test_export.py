import csv
import json
import statistics
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from niche_tui import Recorder, run

HOSTILE = r"""
kind = "species"
name = "=HYPERLINK(\"x\") $\\frac{ <b>"
resources = [{ name = " +1;=2", species = ["@A\u001b[31m", "_B"] }, { name = "-x", species = ["_B"] }]
"""


def rows_of(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def session(command):
    Path("hostile.toml").write_text(HOSTILE)
    assert command("run", "hostile.toml", "-g", 5, "--switch", "3:raw", "--seed", 1, "-o", "run.json")[0] == 0
    return json.loads(Path("run.json").read_text())


def test_a_session_has_a_row_for_each_frame(command, session):
    assert command("export", "run.json", "-o", "out.csv")[0] == 0
    assert [(int(r["generation"]), r["treatment"], float(r["cover_variance"])) for r in rows_of("out.csv")] == [
        (frame["generation"], frame["treatment"], frame["cover_variance"]) for frame in session["frames"]
    ]


def test_users_text_never_becomes_a_formula(command, session):
    for table in ("niches", "cover"):
        command("export", "run.json", "-o", f"{table}.csv", "--table", table)
    assert {row["id"] for row in rows_of("niches.csv")} == {"'@A\ufffd[31m", "_B"}
    assert {row["group"] for row in rows_of("cover.csv")} == {"' +1;=2", "'-x"}
    assert rows_of("cover.csv")[0]["problem"].startswith("'=HYPERLINK")
    assert '''"' +1;=2"''' in Path("cover.csv").read_text()


def test_users_text_stays_text_in_a_figure(command, session):
    assert command("export", "run.json", "-o", "out.svg")[0] == 0
    text = "".join(ElementTree.parse("out.svg").getroot().itertext())
    assert all(part in text for part in (session["outline"]["name"], "_B", "raw", "Cover variance"))


def test_a_figure_ignores_the_users_matplotlibrc(command, session):
    import matplotlib

    def text_of(name):
        assert command("export", "run.json", "-o", name)[0] == 0
        return [element.text for element in ElementTree.parse(name).iterfind(".//{*}text")]

    with matplotlib.rc_context({"axes.formatter.use_mathtext": True, "text.usetex": True}):
        own = text_of("own.svg")
    assert own == text_of("default.svg") and "4" in own


def test_a_comparison_has_tables_of_runs_groups_and_curves(command, stored, saved_runs):
    for table in ("runs", "groups", "curves"):
        command("export", stored, "-o", f"{table}.csv", "--table", table)
    raw, shared = saved_runs(stored)
    assert [row["solved_at"] for row in rows_of("runs.csv")] == [str(t["solved_at"] or "") for t in raw + shared]
    assert [row["treatment"] for row in rows_of("groups.csv")] == ["raw", "shared"]
    last = rows_of("curves.csv")[-1]
    assert float(last["cover_variance_median"]) == pytest.approx(
        statistics.median(t["cover_variance"][-1] for t in shared)
    )


@pytest.mark.parametrize(("name", "signature"), [("out.png", b"\x89PNG"), ("new folder/é.PDF", b"%PDF")])
def test_a_comparison_becomes_a_figure(command, stored, name, signature):
    assert command("export", stored, "-o", name)[0] == 0
    assert Path(name).read_bytes().startswith(signature)


def test_without_matplotlib_it_says_how_to_install_it(command, stored, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in command("export", stored, "-o", "out.svg")[2]
    assert command("export", stored, "-o", "out.csv")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "mine.csv"], "already exists"),
        (["-o", "out.xlsx"], ".csv, .svg, .png, .pdf"),
        (["-o", "mine.csv/out.csv"], "not a writable folder"),
        (["-o", "out.csv", "--table", "frames"], "runs, groups, curves"),
        (["-o", "out.svg", "--table", "runs"], "--table"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(command, stored, arguments, cause):
    Path("mine.csv").write_text("precious")
    status, _, err = command("export", stored, *arguments)
    assert (status, cause in err) == (2, True)
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


def test_a_session_with_no_frame_yet_is_refused(command):
    with Recorder("run.json"):
        status, _, err = command("export", "run.json", "-o", "out.csv")
    assert (status, "no results yet" in err) == (2, True)


def test_an_animation_uncovers_the_charts_step_by_step(command, session):
    assert command("export", "run.json", "-o", "out.gif")[0] == 0
    with Image.open("out.gif") as film:
        charts = [np.array(frame.convert("L"))[:-60] for frame in ImageSequence.Iterator(film)]
    inked = [int((chart < 240).sum()) for chart in charts]
    assert len(inked) == 5 and all(before < after for before, after in pairwise(inked))


def test_an_animation_shows_each_step_on_the_landscape():
    result = run("himmelblau", treatment="raw", seed=1, generations=3)
    result.export("out.gif")
    with Image.open("out.gif") as film:
        frames = [np.array(frame.convert("L")) for frame in ImageSequence.Iterator(film)]
    width, height = result.plot().get_size_inches()
    assert frames[0].shape[1] == round(width * 130) and len(result.plot().axes) == 4
    panels = [frame[: round(height * 130) // 2, frame.shape[1] // 2 + 30 :] for frame in frames]
    assert len(panels) == 3 and all((before != after).mean() > 0.002 for before, after in pairwise(panels))
