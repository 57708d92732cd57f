"""Another file's rows are read as the table's own were."""

import msgspec
import numpy as np
import pandas
import pytest

from niche_tui.common.errors import InputError
from niche_tui.tables.columns import Table
from niche_tui.tables.new_rows import read_new_rows
from niche_tui.tables.options import TableOptions
from niche_tui.tables.reading import read_table

HEADER = "zone;price;class;made;code\n"
ROWS = "NA;1,5 €;a;13/01/1970;01\nEurope;2 €;b;14/01/1970;20\n" * 3


@pytest.fixture
def read(tmp_path):
    def read(new, text=HEADER + ROWS, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        (tmp_path / "new.csv").write_text(new, encoding="utf-8")
        table = read_table(tmp_path / "t.csv", TableOptions(missing=["-"], **options))
        return read_new_rows(tmp_path / "new.csv", msgspec.json.decode(msgspec.json.encode(table), type=Table))

    return read


def test_kinds_spellings_marks_and_missing_words_are_the_stored_ones(read):
    new = read('Made,Code,extra,Price,Zone\n01/02/1970,20,"two\nlines","1,234 €",EUROPE\n-,7,,3,NA\n')
    assert new.names == ["Made", "Code", "extra", "Price", "Zone"]
    assert new.rows == [["01/02/1970", "20", "two\nlines", "1,234 €", "EUROPE"], ["-", "7", "", "3", "NA"]]
    np.testing.assert_array_equal(new.values, [[1, -1], [31, np.nan], [1.234, 3], [0, 1]])  # code, made, price, zone


def test_numbered_categories_are_known_as_numbers_and_new_ones_are_reported(read):
    new = read(HEADER + "NA;1;a;-;1\nNA;1;a;-;20.0\nNA;1;a;-;7\n")
    assert new.values[0].tolist() == [0, 1, -1]
    assert new.notes == ["In code, the table never had '7'"]


@pytest.mark.parametrize("names", [[0, 1], ["a", "b"]])
def test_a_data_frame_keeps_a_row_that_equals_its_names(names):
    frame = pandas.DataFrame([names, names[::-1]] * 2, columns=names)
    table = read_table(frame, TableOptions(str(names[1])))
    assert table.rows == 4
    assert read_new_rows(frame, table).values.tolist() == [[0, 1, 0, 1]]


def test_a_data_frame_may_declare_numbers_to_be_categories():
    floors = [1, 2, 3, 14, 25, 36, 47] * 3
    frame = pandas.DataFrame({"floor": pandas.Categorical(floors), "height": floors, "class": list("aab") * 7})
    floor, height = read_table(frame, TableOptions()).columns
    assert sorted(map(int, floor.categories)) == floors[:7] and not height.categories


def test_rows_with_no_class_are_kept(read):
    assert read(HEADER + "NA;1;;1970-01-03;01\nNA;2;b;1970-01-04;01\n").values[1].tolist() == [2, 3]


@pytest.mark.parametrize("row", ["NA;5;a;02/01/1970;20\n", "NA;5;02/01/1970;20\n"])
def test_columns_are_matched_by_place_where_a_header_is_lacking(read, row):
    assert read(row).values.T.tolist() == [[1, 1, 5, 1]]
    assert read(row, ROWS, target="3").values.T.tolist() == [[1, 5, 1, 1]]
    assert read(row).names[0] == "column 1"


def test_a_file_may_have_a_single_column(read):
    assert read("city\nNew York\nSan Jose\n", "city,class\n" + "New York,a\nRome,b\n" * 3).values.tolist() == [[0, -1]]
    assert read("x\n1,25\n2,5\n", "x;class\n1,5;a\n2;b\n").values.tolist() == [[1.25, 2.5]]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("zone;price;made\nNA;1;-\n", "Unknown column 'code' in .*new.csv"),
        ("a;b;c;d\nNA;1;-;01\n", "Unknown column"),
        ("NA;1\nNA;2\n", "has 2 columns, but the table has 5"),
        (HEADER + "NA;$1;a;-;01\n", "line 2: price holds numbers"),
        (HEADER + "NA;1;a;01/13/1970;01\n", "line 2: made holds dates"),
    ],
)
def test_rows_that_do_not_fit_are_refused(read, new, message):
    with pytest.raises(InputError, match=message):
        read(new)
