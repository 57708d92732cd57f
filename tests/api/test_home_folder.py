"""`~` in a name, which no shell has expanded."""

from pathlib import Path

import niche_tui


def test_a_tilde_is_the_home_folder_and_makes_no_folder_of_its_own(monkeypatch):
    home = Path("home").absolute()
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    (home / "table.csv").write_text("size,class\n" + "1,a\n2,b\n" * 10)
    niche_tui.run("~/table.csv", population=10, generations=2, output="~/run.json")
    run = niche_tui.load("~/run.json")
    assert len(run.predict("~/table.csv")) == 20
    run.save("~/copy.json")
    run.export("~/run.csv")
    with niche_tui.Recorder("~/outside.json") as recorder:
        recorder.log([[1, 0]])
    assert {path.name for path in home.iterdir()} == {"table.csv", "run.json", "copy.json", "run.csv", "outside.json"}
    assert not Path("~").exists()
