import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.strip import Strip

from niche_tui.charts.theme import Theme
from niche_tui.common.text import figure, fitness_text, percent, power_of_ten, r2_text
from niche_tui.tui.drawing.canvas import Canvas
from niche_tui.tui.drawing.chart import Chart
from niche_tui.tui.drawing.scales import resample, round_top
from niche_tui.tui.program_layout import laid_out


@given(st.lists(st.tuples(st.integers(-3, 14), st.text("a漢é\u0301\x1b\n😀", max_size=9)), max_size=5))
def test_a_row_keeps_its_width_whatever_is_written(writes):
    canvas = Canvas(12, 1, Theme())
    for x, text in writes:
        canvas.write(x, 0, text, "#ffffff")
    row = Strip(canvas.rows()[0]).text
    assert cell_len(row) == 12 and row.isprintable()


@given(st.floats(0.01, 1e6), st.integers(6, 60), st.booleans())
def test_a_level_line_runs_beside_its_tick(highest, height, braille):
    canvas = Canvas(40, height, Theme(braille=braille))
    chart = Chart(canvas, (0, 10), (0, round_top(np.array([highest]), floor=0)))
    rows = [Strip(row).text for row in canvas.rows()]
    ticks = {y: float(row.partition("┤")[0].replace(",", "")) for y, row in enumerate(rows) if "┤" in row}
    assert len(ticks) >= 2 and len(set(np.diff(list(ticks)))) == 1
    for value in ticks.values():
        chart.line(np.array([0.0, 10.0]), np.full(2, value), "#ffffff")
    assert [y for y in range(chart.area.height) if canvas.glyphs[y][-1] != " "] == list(ticks)


def test_resampling_takes_means_joins_points_and_keeps_gaps():
    x = np.arange(5.0)
    assert resample(x, np.array([0, 2, 4, 6, 8.0]), 0, 4, 2).tolist() == [2, 7]
    assert resample(x[:2], np.array([0, 4.0]), 0, 2, 5) == pytest.approx([0, 2, 4, np.nan, np.nan], nan_ok=True)
    assert np.isnan(resample(x, np.array([1, 1, np.nan, 1, 1]), 0, 4, 5)).tolist() == [False, False, True, False, False]


def test_a_program_is_laid_out_by_its_structure():
    assert laid_out("(if a0 (and d1 (not d2)) d3)", 20) == ["(if", "  a0", "  (and d1 (not d2))", "  d3)"]


def test_numbers_never_round_to_none_or_all():
    assert [percent(v) for v in (0, 1e-5, 0.047, 0.5, 0.997, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "4.7%",
        "50%",
        "99.7%",
        ">99.9%",
        "100%",
    ]
    assert [power_of_ten(v) for v in (1, 3, 15.92184, 400.9999)] == ["10.0", "1,000", "8.4e15", "1.0e401"]


def test_numbers_that_round_up_or_to_zero_are_written_plainly():
    assert (figure(999.7), fitness_text(99_999.7), r2_text(-1e-4)) == ("1,000", "100,000", "0.000")
