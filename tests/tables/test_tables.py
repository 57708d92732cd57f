"""Reading users' tables."""

import csv
import gzip
import random
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from niche_tui.common.errors import InputError
from niche_tui.tables import sheets
from niche_tui.tables.cells import numbers_in
from niche_tui.tables.formats import read_sheet
from niche_tui.tables.options import TableOptions
from niche_tui.tables.reading import read_table

COLOURS = ["red", "green", "blue"]
ROWS = [[COLOURS[i % 3], f"{i * 250 - 499.5}", "yes" if i % 4 else "no"] for i in range(24)]
HEADER = ["colour", "size", "class"]
DATA = Path(__file__).parents[3] / "shared" / "data"


def text_of(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def with_sizes(write):
    return [HEADER, *([colour, write(float(size)), kind] for colour, size, kind in ROWS)]


CLEAN = text_of([HEADER, *ROWS])


@pytest.fixture
def read(tmp_path):
    def read(text, target="", test=None, **options):
        (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        if test:
            (tmp_path / "test.csv").write_text(test)
        return read_table(tmp_path / "t.csv", TableOptions(target, test=test and tmp_path / "test.csv", **options))

    return read


def cells(table):
    columns = [*zip(table.columns, table.values, strict=True), (table.target, table.classes)]
    return {column.name.lower(): [column.text(value) for value in values] for column, values in columns}


SAVED_AS = {
    "clean": CLEAN,
    "decimal commas": text_of([HEADER, *ROWS], ";").replace(".", ","),
    "tabs": text_of([HEADER, *ROWS], "\t"),
    "bars": text_of([HEADER, *ROWS], "|"),
    "aligned with spaces": text_of([[f"{cell:>9}" for cell in row] for row in [HEADER, *ROWS]], " "),
    "byte-order mark and CRLF": "\ufeff" + text_of([HEADER, *ROWS], end="\r\n"),
    "blank rows": "\n" + text_of([HEADER, *ROWS], end="\n  \n") + ",,\n",
    "stray spaces": text_of([HEADER, *ROWS], " , ", " \n"),
    "quotes": text_of([[f'"{cell}"' for cell in row] for row in [HEADER, *ROWS]]),
    "title": "Sizes of things\n\n" + CLEAN,
    "padded title": "Sizes, by colour;;\n;;\n" + text_of([HEADER, *ROWS], ";"),
    "trailing separator": text_of([HEADER, *ROWS], end=",\n"),
    "letter case": CLEAN.replace("class", "CLASS").replace("yes", "Yes", 1).replace("red", "RED", 1),
    "columns reversed": text_of([row[::-1] for row in [HEADER, *ROWS]]),
    "units and totals": text_of([HEADER, ["", "cm", ""], *ROWS, ["Total", "57012", ""]]),
    "two files joined": text_of([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]),
    "thousands commas": text_of(with_sizes(lambda size: f'"{size:,}"')),
    "thousands points": text_of(with_sizes(lambda size: f"{size:_}".replace(".", ",").replace("_", ".")), ";"),
    "a unit in each cell": text_of(with_sizes(lambda size: f"{size} cm")),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    table = read(SAVED_AS[way])
    assert cells(table) == dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))
    assert [bool(column.categories) for column in table.columns] == [True, False]


def test_gzip(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert read_table(tmp_path / "t.csv.gz", TableOptions()).rows == 24


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("colour,size,class\n", {}, "a header but no rows"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (CLEAN.replace("red", "r\0d", 1), {}, "line 2, has a NUL"),
        (CLEAN.replace("size", "si,ze"), {}, "line 1, has 4 fields, but most lines have 3"),
        (CLEAN.replace("yes", '"yes', 1), {}, "line 3, has a quotation mark that is never closed"),
        (CLEAN + "\nred,5\n", {}, "line 27, has 2 fields"),
        (CLEAN.replace("0.5", "about 1", 1), {}, "line 4: size holds numbers, but 'about 1'"),
        (CLEAN.replace("class", "kind"), {}, "--target. The columns are: 1 colour, 2 size, 3 kind"),
        (CLEAN.replace("colour", "label"), {}, "Which column"),
        (CLEAN.replace("size", "colour"), {}, "2 columns are called 'colour'"),
        (CLEAN, {"target": "color"}, "Did you mean 'colour'"),
        (CLEAN, {"target": "4"}, "a number, 1 to 3"),
        (CLEAN, {"ignore": ["class"]}, "cannot also be ignored"),
        (CLEAN, {"ignore": ["colour,2"]}, "no column to predict class from"),
        (text_of([["pink", "7", "no"], *ROWS]), {"target": "3"}, "line 1 may be a header or data"),
        (CLEAN, {"test": "colour,class\nred,no\n"}, "Unknown column 'size' in .*test.csv"),
        (CLEAN, {"test": "colour,size,class\nred,1,no\nred,2,no\nred,big,no\n"}, "test.csv, line 4: size holds"),
        ("x,class\n" + "".join(f"{i % 2},c{i}\n" for i in range(600)), {}, "600 different values"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fault_is_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_table_past_a_limit_is_refused(read):
    with pytest.raises(InputError, match="too large"):
        read("a,class\n" + "1,2\n" * (2 * sheets.MAX_ROWS + 1))
    with pytest.raises(InputError, match="too large"):
        read(("1," * sheets.MAX_COLUMNS + "1\n") * 2)


def test_a_header_is_noticed_or_denied(read):
    assert "24 rows, 3 columns, no header" in read(text_of(ROWS), "3").account
    assert read(text_of([["pink", "7", "no"], *ROWS]), "3", no_header=True).rows == 25
    assert read(CLEAN.replace("size", "2024")).rows == 24
    assert read(CLEAN, "1").target.name == "colour"


def test_the_account_tells_what_was_read_and_left_out(read):
    rows = [[str(i), f"person {chr(65 + i)}", "x", *row] for i, row in enumerate(ROWS)]
    rows[0][3], rows[1][5] = "?", ""
    account = read(text_of([["Title"], ["user_id", "name", "note", *HEADER], *rows]), ignore=["NOTE"]).account
    for fact in (
        "24 rows, 6 columns, a header, 1 line above the table skipped",
        "Target class, 2 classes: yes (17), no (6)",
        "Numbers: size. Categories: colour",
        "Ignored: user_id (an id), name (text that hardly repeats), note (as asked)",
        "no target: line 4",
        "1 missing value",
    ):
        assert fact in account


def test_row_numbers_are_ignored_unless_they_have_a_name_of_their_own(read):
    numbered = text_of([str(i), *row] for i, row in enumerate(ROWS))
    assert "column 1 (row numbers)" in read(",colour,size,class\n" + numbered).account
    assert "day" in cells(read("day,colour,size,class\n" + numbered))


def test_short_codes_keep_their_letter_case(read):
    table = read("gene,class\n" + "AA,1\nAa,1.0\naa,0\n" * 3)
    assert (table.columns[0].categories, table.target.categories) == (["AA", "Aa", "aa"], ["0", "1"])


def test_classes_that_are_merged_as_equal_numbers_are_reported(read):
    assert "one class: '1' and '1.0'" in read("a,class\n" + "x,1\ny,1.0\nz,2.0\n" * 3).account
    assert "one class" not in read("a,class\n" + "x,1\nz,2.0\n" * 3).account


@pytest.mark.parametrize(
    ("separator", "other", "value"), [("\t", "0.5", 1234), ("\t", "0,5", 1.234), (";", "5", 1.234)]
)
def test_a_number_with_two_readings_is_reported(read, separator, other, value):
    table = read(text_of([["a", "b", "class"], ["1,234", other, "x"], *[["7", other, "x"]] * 3], separator))
    assert table.values[0, 0] == value
    assert f"'1,234' is read as {value}" in table.account


@pytest.mark.parametrize("separator", ",;\t|")
def test_cells_may_hold_the_other_separators(separator):
    rng = random.Random(1)
    pairs = [("87,50 €", "9,25 €"), ("Lee, Kim", "it's so, I think"), ("a;b", "a;b;c"), ("War|Drama", "War|Drama|Epic")]
    for first, second in permutations(pairs, 2):
        rows = [["a", "b"], *([rng.choice(first), rng.choice(second)] for _ in range(20))]
        with Path("t.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        assert [row.cells for row in read_sheet("t.csv").rows] == rows


@pytest.mark.parametrize(("line", "row"), [("1,5 €\t2,5", ["1,5 €", "2,5"]), ('1,"a;b"', ["1", "a;b"])])
def test_the_separator_is_found_without_a_header(line, row):
    Path("t.csv").write_text(f"{line}\n" * 5, encoding="utf-8")
    assert read_sheet("t.csv").rows[0].cells == row


@pytest.mark.parametrize(("between", "end"), [(",\t", ""), (";\t", ""), (",", "\t"), (",", ";")])
def test_a_mark_that_only_pads_cells_or_ends_lines_is_not_the_separator(between, end):
    Path("t.csv").write_text("".join(between.join(row) + end + "\n" for row in ["abc", "123", "456"]), encoding="utf-8")
    assert [row.cells[:2] for row in read_sheet("t.csv").rows] == [["a", "b"], ["1", "2"], ["4", "5"]]


@pytest.mark.parametrize(("line", "cells"), [("1,2,A|B,yes", 4), ("Lee, Kim|3|a|b", 4), ("1,5;2,5;3,5", 3)])
def test_the_separator_is_found_where_no_header_settles_it(line, cells):
    Path("t.csv").write_text(f"{line}\n" * 4, encoding="utf-8")
    assert len(read_sheet("t.csv").rows[0].cells) == cells


def test_a_row_like_a_header_of_numbers_is_data(read):
    assert read("0,1,2\n" + "0,1,2\n1,0,1\n" * 3, "2").rows == 6


@pytest.mark.parametrize("labels", [["Total"], ["SUM:", "Average"]])
def test_totals_are_no_part_of_a_numeric_target(read, labels):
    text = "name,hours,mark\n" + "".join(f"pupil {chr(65 + i)},{i},{i + 0.5}\n" for i in range(12))
    table = read(text + "".join(f"{label},66,72\n" for label in labels), "mark")
    assert table.numbers.tolist() == [i + 0.5 for i in range(12)]
    assert "as totals: line 14" in table.account


@pytest.mark.parametrize(
    "text",
    [
        "skill,y\n" + "poor,1.5\naverage,2.5\n" * 3 + "Average,3.5\n",
        "skill,y\n" + "poor,0\ngood,1\n" * 3 + "average,1\n",
        "@relation r\n@attribute skill {poor,average}\n@attribute y real\n@data\n" + "poor,1.5\n" * 6 + "average,2\n",
    ],
)
def test_a_last_row_that_only_looks_like_a_total_is_kept(read, text):
    assert read(text, "y").rows == 7


def test_a_category_that_is_called_average_is_no_total(read):
    rows = "poor,1.5\naverage,2.5\n"
    table = read("skill,mark\n" + rows * 6, "mark", test="skill,mark\n" + rows)
    assert (table.rows, table.test_rows) == (12, 2)


@pytest.mark.parametrize("values", [("0.5", "1.5"), ("0.0", "1.0")])
def test_a_target_is_missing_however_its_number_is_written(read, values):
    table = read("x,y\n1,{}\n2,{}\n3,-999.0\n".format(*values), "y", missing=["-999"])
    assert table.rows == 2
    assert "no target: line 4" in table.account


def test_a_test_file_may_write_numbered_categories_as_numbers(read):
    table = read("zip,class\n" + "02305,a\n10001,b\n" * 3, test="zip,class\n2305,a\n10001.0,b\n7,b\n")
    assert cells(table)["zip"][6:] == ["02305", "10001", "7"]


def test_a_test_file_is_matched_by_name_and_changes_no_training_cell(read):
    table = read(CLEAN, test="class,size,colour\nNO,5,Red\nno,?,Red\nmaybe,6,pink\n")
    assert (table.rows, table.test_rows) == (24, 3)
    assert {name: column[:24] for name, column in cells(table).items()} == cells(read(CLEAN))
    assert [column[24:] for column in cells(table).values()] == [
        ["red", "red", "pink"],
        ["5", "?", "6"],
        ["no", "no", "maybe"],
    ]


@given(st.floats(-1e12, 1e12))
def test_numbers_read_back_in_either_convention(value):
    english = f"{value:,.4f}"
    german = english.translate(str.maketrans(",.", ".,"))
    assert numbers_in([english], ".")[english] == numbers_in([german], ",")[german] == round(value, 4)


def test_a_mangled_table_is_read_or_refused_but_never_crashes(read):
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        text = list(CLEAN[: rng.choice([5, 20, 60, 200])])
        for _ in range(rng.randrange(5)):
            text[rng.randrange(len(text))] = rng.choice([*',;\t"\n ?\\\x1b', "", "1e99", "\r"])
        try:
            outcomes.add(np.isin(read("".join(text)).classes, range(30)).all())
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.skipif(not DATA.is_dir(), reason="the public tables are not here")
@pytest.mark.parametrize(
    ("file", "target", "rows", "columns", "classes"),
    [
        ("agaricus-lepiota.data", "1", 8124, 22, 2),
        ("breast-cancer-wisconsin.data", "11", 699, 10, 2),
        ("car.data", "deal", 1728, 6, 4),
        ("house-votes-84.data", "1", 435, 16, 2),
        ("iris.data", "5", 150, 4, 3),
        ("monks-1.test", "1", 432, 6, 2),
        ("monks-1.train", "1", 124, 6, 2),
        ("mux6.tsv.gz", "", 128, 6, 2),
        ("parity4.csv", "", 16, 4, 2),
        ("tic-tac-toe.data", "10", 958, 9, 2),
    ],
)
def test_public_tables_load_unedited(file, target, rows, columns, classes):
    table = read_table(DATA / file, TableOptions(target))
    assert (table.rows, len(table.columns), len(table.target.categories)) == (rows, columns, classes)
