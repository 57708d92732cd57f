"""Applying a session's rules to new rows."""

import csv
import io
from pathlib import Path

import pandas
import pytest
from running import ROOT, shell

import niche_tui

SEEDLINGS = pandas.read_csv(ROOT / "problems/seedlings.csv")
QUICK = {"seed": 1, "generations": 10, "population": 100}


def test_it_reproduces_the_reported_accuracy():
    training, test = SEEDLINGS[:300], SEEDLINGS[300:]
    training.to_csv("training.csv", index=False)
    test[test.columns[::-1]].to_csv("test.csv", index=False, sep=";")
    run = niche_tui.run("training.csv", target="outcome", test="test.csv", output="run.json", **QUICK)
    Path("training.csv").unlink()

    printed = pandas.read_csv(io.StringIO(shell("predict", "run.json", "test.csv").stdout))
    assert list(printed) == [*test.columns[::-1], "prediction"]
    assert (printed["prediction"] == printed["outcome"]).mean() == run.summary["test_accuracy"] < 1
    assert run.predict(test.drop(columns="outcome")) == printed["prediction"].tolist()
    assert (run.predict(training) == training["outcome"]).mean() == run.summary["training_accuracy"]


def test_the_rules_as_data_give_the_predictions():
    run = niche_tui.run(SEEDLINGS, target="outcome", **QUICK)
    wanted = pandas.Series(None, SEEDLINGS.index, object)
    for rule in reversed(run.rules):
        tests = [
            f"{c['column']}.notna() and {c['column']} {'==' if c['relation'] == '=' else c['relation']} {c['value']!r}"
            for c in rule["conditions"]
        ]
        wanted[SEEDLINGS.query(" and ".join(tests)).index if tests else SEEDLINGS.index] = rule["outcome"]
    assert run.predict(SEEDLINGS) == wanted.tolist()
    assert sum(rule["covers"] for rule in run.rules) == round(0.7 * len(SEEDLINGS))


def test_a_data_frame_is_read_as_its_file_is():
    from_file = niche_tui.run(ROOT / "problems/seedlings.csv", target="outcome", **QUICK)
    assert niche_tui.run(SEEDLINGS, target="outcome", **QUICK).rules == from_file.rules


def test_new_rows_are_read_as_the_table_was_and_stay_text():
    Path("t.csv").write_text("region,weight,class\n" + "NA,7,truck\nEU,7,ship\nSA,2,ship\n" * 10)
    niche_tui.run("t.csv", missing=[""], output="run.json", **QUICK)
    Path("new.csv").write_text('Weight,region,note\n-3,NA,=1+1\n8,Mars,\x1b[2J\n,EU,"two\nlines"\n')
    assert list(csv.reader(io.StringIO(shell("predict", "run.json", "new.csv").stdout))) == [
        ["Weight", "region", "note", "prediction"],
        ["-3", "NA", "'=1+1", "truck"],
        ["8", "Mars", "\ufffd[2J", "ship"],
        ["", "EU", "two\nlines", "ship"],
    ]


@pytest.mark.parametrize(
    ("session", "message"),
    [
        ("tests/fixtures/table-format-1.json", "Run the table again"),
        ("tests/fixtures/outside-format-1.json", "outside program"),
        ("sessions/sample-mux11.json", "not learnt from a table"),
    ],
)
def test_a_session_with_nothing_to_apply_says_so(session, message):
    with pytest.raises(ValueError, match=message):
        niche_tui.load(ROOT / session).predict(SEEDLINGS)


def test_a_column_that_is_lacking_is_named():
    with pytest.raises(ValueError, match="Unknown column 'soil'"):
        niche_tui.run(SEEDLINGS, target="outcome", **QUICK).predict(SEEDLINGS.drop(columns="soil"))
