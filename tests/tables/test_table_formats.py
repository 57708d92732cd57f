"""ARFF, .xlsx and delimited text are told apart, and other files are refused."""

import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from niche_tui.common.errors import InputError
from niche_tui.problems.files import load_problem
from niche_tui.tables import workbooks
from niche_tui.tables.options import TableOptions
from niche_tui.tables.reading import read_table

ARFF = """% a comment, with commas
@RELATION\t'lamp tests'

@attribute 'lamp no' {1, 2, 10}
@ATTRIBUTE\t"it's"\t{'Deep red' , 'deep red', NA}  % a remark
@attribute note string
@attribute hours integer
@attribute made date "dd/MM/yyyy"
@attribute seen date
@attribute state{lit,dark}
@data
1,'Deep red','a, b',1.5,01/02/2024,2024-03-01T12:00:00,lit
% between rows
10, NA, '7', ?, ?, ?, dark
2,'deep red',?,3,02/02/2024,2024-03-02T00:00:00,dark
"""


@pytest.fixture
def read(tmp_path):
    def read(contents, name="t.dat", **options):
        if isinstance(contents, openpyxl.Workbook):
            contents.save(tmp_path / name)
        else:
            (tmp_path / name).write_text(contents)
        return read_table(tmp_path / name, TableOptions(**options))

    return read


def cells(table):
    return {c.name: [c.text(value) for value in c.values(table.rows)] for c in [*table.columns, table.target]}


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_arff_is_read_as_it_declares(read):
    table = read(ARFF)
    assert cells(table) == {
        "lamp no": ["1", "10", "2"],
        "it's": ["Deep red", "NA", "deep red"],
        "note": ["a, b", "7", "?"],
        "hours": ["1.5", "?", "3"],
        "made": ["2024-02-01", "?", "2024-02-02"],
        "seen": ["2024-03-01 12:00:00", "?", "2024-03-02"],
        "state": ["lit", "dark", "dark"],
    }
    assert "Target state, 2 classes" in table.account
    assert "Numbers: hours. Dates: made, seen. Categories: it's, lamp no, note" in table.account
    assert "Numbers: hours, lamp no" in read(ARFF, kinds={"lamp no": "number"}).account


def test_arff_keeps_escaped_names_long_lists_and_a_row_that_equals_its_names(read):
    many = ",".join(f"v{i}" for i in range(200))
    declarations = f"@attribute 'it\\'s' {{{many},\"it's\",'{many} more'}}\n@attribute c {{c,d}}\n"
    table = read(f'@relation r\n{declarations}@data\n"it\'s",c\nv7,d\n')
    assert cells(table) == {"it's": ["it's", "v7"], "c": ["c", "d"]}


def test_sparse_arff(read):
    table = read("@relation r\n@attribute n real\n@attribute c {1,0}\n@data\n{0 2.5}\n{1 0}\n")
    assert cells(table) == {"n": ["2.5", "0"], "c": ["1", "0"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",lit\n", ",50%\n", "50% not found in nominal declaration, at line 12"),
        (",lit\n", "\n", "line 12"),
        ("1.5", "many", "line 12: hours holds numbers, but 'many'"),
        ("02/02/2024", "2024", "line 15"),
        ("note string", "note relational", "line 6"),
        ("{lit,dark}", "{" + "a," * 100, "line 10"),
        ("@data", "", "not valid ARFF"),
    ],
    ids=range(7),
)
def test_faulty_arff_is_refused_with_the_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(ARFF.replace(old, new))


def test_a_workbook_is_read_as_it_is_shown(read):
    book = workbook([["Read the next sheet."]])
    page = book.create_sheet("Data")
    page.append([None, "Lamps"])
    page.append([None, "zip", "made", "ok", "weight", "class"])
    page.append([None, 2305, date(2024, 2, 1), True, 1.234, 1])
    page.append([None, 10001, datetime(2024, 2, 2, 6), False, None, 2])
    page["B3"].number_format = page["B4"].number_format = "00000"
    table = read(book)
    assert cells(table) == {
        "zip": ["02305", "10001"],
        "made": ["2024-02-01", "2024-02-02 06:00:00"],
        "ok": ["TRUE", "FALSE"],
        "weight": ["1.234", "?"],
        "class": ["1", "2"],
    }
    assert "sheet 'Data', 1 line above the table skipped" in table.account


def test_a_remark_beside_the_table_costs_no_rows(read):
    book = workbook([["x", "class"], *([n, n % 2] for n in range(20))])
    book.active["K15"] = "check this"
    assert read(book).rows == 20


def test_a_workbook_past_a_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.delattr(workbooks.openpyxl, "load_workbook")
    for piece, times in ((b" " * 10**6, 101), (b"<row><c><v>1</v></c></row>" * 1000, 501)):
        with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("xl/worksheets/sheet1.xml", piece * times)
        with pytest.raises(InputError, match="too large"):
            read_table(tmp_path / "t.xlsx", TableOptions())


def test_a_far_cell_or_sparse_rows_cannot_pass_the_limits(read):
    book = workbook([["x", "class"], [1, 2]])
    book.active["XFD9"] = 1
    names = "".join(f"@attribute a{i} real\n" for i in range(1000))
    for contents in (book, f"@relation r\n{names}@data\n" + "{}\n" * 10_001):
        with pytest.raises(InputError, match="too large"):
            read(contents)


def test_another_zip_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("notes.txt", "hello")
    with pytest.raises(InputError, match=r"not a workbook.*ARFF and \.xlsx"):
        read_table(tmp_path / "t.xlsx", TableOptions())


@pytest.mark.parametrize(
    "text",
    [
        "# majority\n.i 2\n.o 1\n11 1\n.e\n",
        "<t> ::= <t> and <t> | <v>\n<v> ::= p | q\n",
        '{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n',
        '<?xml version="1.0"?>\n<a b="c"/>\n',
        "Dear reader,\nthis is a letter and\nnot a table at all, sorry.\nYours truly\n",
        "one\ntwo\n",
    ],
)
def test_other_files_are_refused_with_the_kinds_that_are_read(read, text):
    with pytest.raises(InputError, match=r"delimited text .*, ARFF and \.xlsx"):
        read(text)


@pytest.mark.parametrize("name", ["t.arff", "t.xlsx", "t.pla", "t"])
def test_delimited_text_is_read_under_any_name(read, name):
    assert cells(read("x,class\n1,a\n2,b\n", name)) == {"x": ["1", "2"], "class": ["a", "b"]}


def test_quoted_cells_may_hold_most_of_the_lines(read):
    table = read("x,note,class\n" + '1,"seen twice\nby the nurse\non a monday\nat noon",a\n2,no note,b\n' * 20)
    assert (table.rows, table.columns[0].categories) == (40, ["no note", "seen twice by the nurse on a monday at noon"])


def test_a_truth_table_may_be_arff_or_a_workbook(tmp_path):
    names = "".join(f"@attribute {name} {{0,1}}\n" for name in "abq")
    (tmp_path / "t.arff").write_text(f"@relation xor\n{names}@data\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    workbook([["a", "b", "output"], *([a, b, a != b] for a in (0, 1) for b in (0, 1))]).save(tmp_path / "t.xlsx")
    for name in ("t.arff", "t.xlsx"):
        (tmp_path / "p.toml").write_text(f'kind = "rules"\ntruth_table = "{name}"\n[settings]\nspecified = 2\n')
        assert load_problem(str(tmp_path / "p.toml")).outputs == "0110"
