"""Graphs as a figure for print."""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, pairwise
from typing import Any, BinaryIO

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from niche_tui.charts.graphs import Graph, Hue, Series
from niche_tui.charts.look import LIGHT, Look
from niche_tui.common.text import plain

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.fonttype": "none",  # text stays editable
    "text.parse_math": False,  # users' dollar signs stay text
    "figure.constrained_layout.hspace": 0.06,
    "figure.constrained_layout.wspace": 0.05,
}
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_BANDS = 5
MOST_LABELS = 24


class StyledFigure(Figure):
    """Keeps our style whenever it is drawn, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png", dpi=100)
        return picture.getvalue()


def write_figure(file: BinaryIO, form: str, title: str, graphs: Sequence[Graph]) -> None:
    figure_of(title, graphs).savefig(file, format=form, dpi=300)


def figure_of(title: str, graphs: Sequence[Graph]) -> Figure:
    columns = 2 if len(graphs) == 4 else min(3, len(graphs))
    rows = -(-len(graphs) // columns)
    with _styled():
        figure = StyledFigure(figsize=(4.3 * columns, 3.5 * rows + 0.3), layout="constrained")
        figure.suptitle(_fitted(title, 40 * columns), fontweight="bold")
        for place, graph in enumerate(graphs, 1):
            _draw(figure.add_subplot(rows, columns, place), graph, Look(LIGHT).of_hue)
    return figure


@contextmanager
def _styled() -> Iterator[None]:
    """Starting from the defaults keeps the user's matplotlibrc out: ticks in mathtext would print as source."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _draw(axes: Axes, graph: Graph, colour: Callable[[Hue], str]) -> None:
    banded = sum(series.spread is not None for series in graph.series) <= MOST_BANDS
    labelled: list[tuple[Artist, str]] = []
    # Shapes along the lines keep them apart in grey print.
    several = sum(series.style == "solid" for series in graph.series) > 1
    shapes = cycle("s^Dv<>PX" if several else [""])
    for series in graph.series:
        artist = _draw_series(axes, series, colour(series.hue), banded, next(shapes) if series.style == "solid" else "")
        if series.label and len(labelled) < MOST_LABELS:
            labelled.append((artist, _fitted(series.label, 44)))
    for (x, treatment), (following, _) in pairwise([*graph.marks, (math.inf, "")]):
        axes.axvline(x, color=colour(treatment), linestyle="dotted", linewidth=1)
        label = _fitted(treatment, 16)
        if following - x > graph.right * len(label) / 55:  # about that many letters fit across
            axes.text(x, 1.01, label, transform=axes.get_xaxis_transform(), color=colour(treatment), fontsize=8)
    top = graph.top or axes.get_ylim()[1]
    axes.set_title(graph.title, pad=15 if graph.marks else None)
    axes.set(xlabel=graph.x_label, ylabel=graph.y_label)
    axes.set(xlim=(0, graph.right * 1.02), ylim=(-0.02 * top, 1.02 * top))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=graph.scale == "log10"))
    if graph.scale == "percent":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top >= 0.07 else None))
    elif graph.scale == "log10":
        axes.yaxis.set_major_formatter(FuncFormatter(lambda power, _: "10" + str(round(power)).translate(SUPERSCRIPTS)))
    if labelled:
        handles, labels = zip(*labelled, strict=True)
        columns = max(1, min(4, 56 // (max(map(len, labels)) + 7)))
        columns = math.ceil(len(labels) / math.ceil(len(labels) / columns))  # as even as can be
        axes.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=columns, columnspacing=1)


def _draw_series(axes: Axes, series: Series, colour: str, banded: bool, shape: str) -> Artist | Any:
    x, y, spread = series.x, series.y, series.spread
    if series.style == "points":
        bars = np.abs(np.array(spread) - y) if spread else None
        return axes.errorbar(x, y, bars, fmt="o", color=colour, markersize=4, markerfacecolor="white", elinewidth=1)
    if spread and banded:
        axes.fill_between(x, *spread, color=colour, alpha=0.15, linewidth=0)
    every: Any = (0.07, 0.14) if len(x) > 1 else None  # evenly along the line
    shape = shape or ("o" if len(x) == 1 else "")
    return axes.plot(x, y, color=colour, linestyle=series.style, marker=shape, markevery=every, markersize=3.5)[0]


def _fitted(text: str, width: int) -> str:
    text = plain(text)
    return text if len(text) <= width else text[: width - 1] + "…"
