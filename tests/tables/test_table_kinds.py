"""Which kind of values a table's column is taken to hold, and how the user overrules that."""

import random
from datetime import date, datetime, timedelta

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from niche_tui.cli.options import table_options
from niche_tui.common.errors import InputError
from niche_tui.problems.files import load_problem
from niche_tui.tables.columns import Column, Table
from niche_tui.tables.dates import date_text, dates_in
from niche_tui.tables.options import TableOptions
from niche_tui.tables.reading import read_table

DAYS = [date(2021, 1, 5) + timedelta(days=23 * i) for i in range(30)]
AMOUNTS = [i * 313.25 - 2500 for i in range(20)]
SCATTERED = random.Random(0).sample(range(10_000, 99_999), 40)


@pytest.fixture
def read(tmp_path):
    def read(cells, name="x", **options):
        rows = (f'"{cell}",{"pq"[i % 2]},{"ab"[i % 2]}\n' for i, cell in enumerate(cells))
        (tmp_path / "t.csv").write_text(f"{name},zone,class\n" + "".join(rows), encoding="utf-8")
        return read_table(tmp_path / "t.csv", TableOptions(**options))

    return read


def shown(table):
    return [table.columns[0].text(value) for value in table.values[0]]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y"]
)
def test_dates_are_days_since_1970(read, form):
    table = read([day.strftime(form) for day in DAYS])
    assert table.values[0].tolist() == [(day - date(1970, 1, 1)).days for day in DAYS]
    assert shown(table) == list(map(str, DAYS))
    assert "Dates: x" in table.account


def test_times_of_day_and_zones(read):
    table = read(["2024-03-01T06:00:00", "2024-03-01 08:30+02:00", "3/14/2024 6:05 PM", "3/1/2024 18:05:09", "NA"])
    assert shown(table) == [
        *(f"2024-03-{end}" for end in ("01 06:00:00", "01 06:30:00", "14 18:05:00", "01 18:05:09")),
        "?",
    ]
    assert "the month comes first" in table.account


@given(st.datetimes(max_value=datetime(9999, 12, 31)))
def test_a_date_is_printed_as_it_was_read(moment):
    text = moment.isoformat(timespec="milliseconds")
    assert datetime.fromisoformat(date_text(dates_in([text], "")[text])) == datetime.fromisoformat(text)


@pytest.mark.parametrize("kinds", [{}, {"x": "date"}])
def test_a_date_with_two_readings_is_refused(read, kinds):
    with pytest.raises(InputError, match=r"line 3: '01/02/2024' in x may be 2024-02-01 or 2024-01-02.*--as x=category"):
        read([f"01/{month:02}/2024" for month in range(1, 13)], kinds=kinds)


@pytest.mark.parametrize("slip", ["31/02/2022", "02/25/2022", "14/03/55", "soon"])
def test_a_slip_among_dates_is_named(read, slip):
    with pytest.raises(InputError, match=f"line 32: x holds dates, but '{slip}'"):
        read([*(day.strftime("%d/%m/%Y") for day in DAYS), slip])


@pytest.mark.parametrize(
    ("positive", "negative"),
    [("${}", "-${}"), ("${}", "$-{}"), ("${}", "(${})"), ("£ {}", "£ ({})"), ("{} €", "−{} €"), ("{}", "({})")],
)
def test_negative_money(read, positive, negative):
    cells = [(negative if amount < 0 else positive).format(f"{abs(amount):,.2f}") for amount in AMOUNTS]
    assert read(cells).values[0].tolist() == AMOUNTS


@pytest.mark.parametrize(("unit", "slip"), [("$", "€5"), ("$", "$1O"), ("%", "0.5")])
def test_a_slip_among_amounts_is_named(read, unit, slip):
    with pytest.raises(InputError, match="line 22: x holds numbers"):
        read([*(f"{amount}{unit}" for amount in AMOUNTS), slip])


def test_any_finite_number_is_read(read):
    cells = ["3.98e-135", "1E+300", "5e-324", "-.5e-007", "1.", "00.5", "7"]
    assert read(cells).values[0].tolist() == list(map(float, cells))
    with pytest.raises(InputError, match="'1e999' is not one"):
        read([*cells, "1e999"])


@pytest.mark.parametrize("codes", [["02305", "10001", "04777"], ["(1)", "(2)"], ["1.2.10", "1.13.10"], ["A -", "( )"]])
def test_codes_are_categories_as_typed(read, codes):
    table = read(codes * 5)
    assert (table.columns[0].categories, shown(table)) == (sorted(codes), codes * 5)


def test_numbers_mixed_with_codes_are_ignored_but_slips_are_named(read):
    table = read([*SCATTERED, "K/217", "PC 175", "A5"])
    assert [column.name for column in table.columns] == ["zone"]
    assert "Ignored: x (whole numbers mixed with codes" in table.account
    assert "--as x=category" in table.account
    for slips in (["I2345"], ["about 5", "about 6", "about 7"], ["<5", "<6", "<7"]):
        with pytest.raises(InputError, match="line 42: x holds numbers"):
            read([*SCATTERED, *slips])


@pytest.mark.parametrize(
    ("name", "cells", "ignored"),
    [
        ("id", SCATTERED, True),
        ("PassengerId", range(1, 41), True),
        ("No.", range(1, 41), True),
        ("Unnamed: 0", SCATTERED, True),
        ("NO", SCATTERED, False),
        ("NO", AMOUNTS, False),
        ("index", SCATTERED, False),
        ("pipe_ID", [n / 100 for n in SCATTERED], False),
        ("store_id", [1, 2, 3] * 10, False),
    ],
)
def test_an_id_is_ignored_and_a_measurement_is_not(read, name, cells, ignored):
    assert (name not in [column.name for column in read(cells, name).columns]) == ignored


def test_a_kind_that_is_given_overrules_the_guess(read):
    assert read(SCATTERED, "id", kinds={"ID": "number"}).values[0].tolist() == SCATTERED
    assert read(["01", "12"] * 3, kinds={"1": "number"}).values[0].tolist() == [1, 12] * 3
    assert read([3, 1, 2] * 3, kinds={"x": "Category"}).columns[0].categories == ["1", "2", "3"]
    assert shown(read([20240229, 20231201], kinds={"x": "date"})) == ["2024-02-29", "2023-12-01"]


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        (["x"], "needs COLUMN=KIND"),
        (["x=numbr"], "Did you mean 'number'"),
        (["y=number"], "Unknown column 'y'"),
        (["x=number", "x=date"], "two kinds"),
        (["x=number", "1=date"], "both a number and a date"),
        (["class=date"], "cannot be a date"),
        (["zone=number"], "line 2: zone holds numbers, but 'p'"),
    ],
)
def test_a_wrong_kind_is_refused(read, kinds, message):
    with pytest.raises(InputError, match=message):
        read(AMOUNTS, kinds=table_options(None, None, None, False, kinds, None).kinds)


def test_the_words_for_missing_can_be_replaced(read):
    regions = ["NA", "EU", "", "none"] * 2
    assert "--missing decides whether 'NA'" in read(regions).account
    assert read(regions).columns[0].categories == ["EU", "none"]
    assert read(regions, missing=[""]).columns[0].categories == ["EU", "NA", "none"]
    assert read(regions, missing=["None"]).columns[0].categories == ["EU", "NA"]
    assert read(regions, target="x", missing=[""]).target.categories == ["EU", "NA", "none"]
    assert shown(read(["-999", "-999.0", "2.5"], missing=["-999"])) == ["?", "?", "2.5"]


def test_a_problem_file_has_the_same_keys(tmp_path):
    (tmp_path / "t.csv").write_text("floor,region,class\n" + "1,NA,a\n2,EU,b\n" * 3)
    (tmp_path / "p.toml").write_text('kind = "rules"\ntable = "t.csv"\nmissing = []\nas = { floor = "category" }\n')
    columns = load_problem(str(tmp_path / "p.toml")).examples().columns
    assert [column.categories for column in columns] == [["1", "2"], ["EU", "NA"]]


def test_a_table_stored_with_only_the_first_keys_opens():
    cells = Column.of("", np.array([0.0, 1.0]), []).cells
    target = {"name": "class", "cells": cells, "categories": ["a", "b"]}
    table = msgspec.convert({"columns": [{"name": "x", "cells": cells}], "target": target, "rows": 2}, Table)
    assert shown(table) == ["0", "1"]


def test_a_stored_date_outside_the_calendar_is_damage():
    with pytest.raises(InputError, match="damaged"):
        Column.of("x", np.array([1e9]), [], dates=True).values(1)
