"""`run`, `compare` and `load`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from running import ROOT, shell, stored

import niche_tui
from niche_tui.common import progress
from niche_tui.engine import checkpoints
from niche_tui.engine.evolution import Evolution

SMALL = {"population": 60, "generations": 20, "seed": 3}


def test_a_run_is_the_commands_run_and_writes_no_file():
    run = niche_tui.run("mux6", treatment="raw", switches={10: "shared"}, **SMALL)
    assert not list(Path().iterdir())
    printed = json.loads(
        shell(
            *["run", "mux6", "-t", "raw", "--switch", "10:shared", "-p", "60", "-g", "20", "--seed", "3", "--json"]
        ).stdout
    )
    assert run.summary == printed | {"session": None}
    assert stored(run.save("mine.json")) == stored(printed["session"])
    assert niche_tui.load("mine.json").summary == run.summary == printed | {"session": "mine.json"}


def test_tables_hold_what_export_writes():
    import pandas

    run = niche_tui.run("five-niche", output="run.json", **SMALL)
    for name in ("frames", "niches", "cover"):
        run.export(f"{name}.csv", name)
        exported, table = pandas.read_csv(f"{name}.csv"), run.table(name)
        assert list(exported) == list(table)
        assert exported.select_dtypes("number").dropna(axis=1).to_numpy() == pytest.approx(
            table.select_dtypes("number").dropna(axis=1).to_numpy()
        )
    assert run.table()["best_error"].tolist() == [frame["best_error"] for frame in stored("run.json")["frames"]]


def test_a_plot_is_a_figure_that_a_notebook_can_show():
    figure = niche_tui.run("two-niche", **SMALL).plot()
    assert "two-niche" in figure.get_suptitle() and figure._repr_png_().startswith(b"\x89PNG")


def test_a_branch_starts_from_a_checkpoint_and_equals_the_switch(monkeypatch):
    monkeypatch.setattr(checkpoints, "FIRST_SPACING", 0)
    run, straight = (
        niche_tui.run("mux11", switches=plan, **SMALL) for plan in ({4: "ramped"}, {4: "ramped", 15: "raw"})
    )
    steps, step = [], Evolution.step
    monkeypatch.setattr(Evolution, "step", lambda self: (steps.append(self.generation), step(self)))
    assert run.branch(at=15, treatment="raw").table().equals(straight.table())
    assert steps == [15, 16, 17, 18, 19]
    assert run.branch(at=15).table().equals(run.table())
    assert not list(Path().iterdir())


def test_a_comparison_is_saved_only_when_asked_and_loads_again():
    result = niche_tui.compare("mux6", treatments=["raw", "shared"], runs=3, jobs=1, **SMALL)
    assert not list(Path().iterdir())
    assert result.table("groups")[["treatment", "runs"]].to_numpy().tolist() == [["raw", 3], ["shared", 3]]
    loaded = niche_tui.load(result.save("both.json"))
    assert loaded.summary == result.summary and "shared" in repr(loaded)
    assert len(loaded.plot().axes) >= 3


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_may_call_from_spawned_workers():
    Path("bare.py").write_text(
        "import niche_tui\nprint(niche_tui.compare('mux6', runs=2, generations=2).summary['status'])"
    )
    Path("pool.py").write_text("""
import multiprocessing, niche_tui

def work(seed):
    return niche_tui.run("two-niche", seed=seed).summary["status"], repr(niche_tui.compare("two-niche", runs=2))[:17]

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*pool.apply(work, [1]))
""")
    for script, printed in (("bare.py", "finished\n"), ("pool.py", "finished two-niche: 4 runs\n")):
        done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
        assert (done.stdout, done.stderr) == (printed, "")


def test_long_work_shows_progress_in_a_notebook_and_nowhere_else(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    niche_tui.run("two-niche", **SMALL)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    niche_tui.run("two-niche", **SMALL)
    assert "/20" in capsys.readouterr().err


def test_an_interrupted_run_is_saved_and_the_interrupt_goes_on(monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Evolution, "step", interrupt)
    with pytest.raises(KeyboardInterrupt):
        niche_tui.run("two-niche", output="run.json")
    assert stored("run.json")["summary"]["status"] == "stopped"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: niche_tui.run("mux6", populaton=5), "Did you mean 'population'"),
        (lambda: niche_tui.run("mux6", target="x"), "target= describes a table"),
        (lambda: niche_tui.run(ROOT / "problems/seedlings.csv"), "with target="),
        (lambda: niche_tui.run(ROOT / "problems/seedlings.csv", target="outcome", kinds=["a"]), "kinds= needs a dict"),
        (lambda: niche_tui.run(42), "a name, a path or a pandas DataFrame, not int"),
        (lambda: niche_tui.run("mux6", switches={900: "raw"}), "switches= names generation 900"),
        (lambda: niche_tui.run("mux6", switches=["5:raw"]), "switches= needs a dict"),
        (lambda: niche_tui.run("two-niche", **SMALL).branch(), "generations=.*at="),
        (lambda: niche_tui.run("two-niche", **SMALL).branch(at="x"), "at= needs a whole number"),
        (lambda: niche_tui.run("two-niche", **SMALL).table("nices"), "Did you mean 'niches'"),
        (lambda: niche_tui.compare("mux6", runs=0), "runs= must be"),
        (lambda: niche_tui.compare("mux6", jobs=1, scheduler="x"), "jobs=.*scheduler="),
    ],
)
def test_an_error_names_the_argument(call, message):
    with pytest.raises(ValueError, match=message) as error:
        call()
    assert not re.search(r" --?[a-z]", str(error.value))


def test_a_setting_without_effect_is_reported_at_the_callers_line():
    with pytest.warns(UserWarning, match="radius has no effect under shared") as caught:
        niche_tui.run("two-niche", radius=0.1, generations=1)
    assert caught[0].filename == __file__


def test_pandas_and_matplotlib_are_needed_only_for_tables_and_plots():
    code = """
import sys
sys.modules.update(pandas=None, matplotlib=None)
import niche_tui
run = niche_tui.run("two-niche", generations=2)
for wanted in (run.table, run.plot):
    try:
        wanted()
    except ImportError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert re.findall("pip install (.*)", done.stdout) == ["pandas", "matplotlib"]


@pytest.mark.parametrize("path", sorted((ROOT / "tests/fixtures").glob("*-format-*.json")), ids=lambda path: path.stem)
def test_every_stored_format_loads(path):
    assert len(niche_tui.load(path).table()) > 1


def test_a_format_1_session_with_every_kind_of_setting_resumes():
    run = niche_tui.load(ROOT / "tests/fixtures/programs-format-1.json")
    assert run.branch(at=2).summary["generations"] == 12
    assert run.branch(generations=14).table()["best_error"][:13].equals(run.table()["best_error"])
