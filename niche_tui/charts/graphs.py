"""What a chart shows, apart from how it is drawn: the terminal and exported figures both work from these."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.common.text import figure, fitness_text, percent

if TYPE_CHECKING:
    from niche_tui.charts.landscape import LandscapeView


class Role(Enum):
    """What a colour stands for, where that is neither a niche nor a treatment."""

    OBSERVED = auto()
    SECONDARY = auto()
    THEORY = auto()
    PARENT = auto()
    SOLUTION = auto()
    UNSKILLED = auto()
    OTHERS = auto()
    COVER = auto()


Hue = int | str | Role
"""A number in the palette of niches, a treatment's name, or a role."""
Stroke = Literal["solid", "dashed", "dotted", "beaded", "points"]


class Series(NamedTuple):
    """A line, a band of a stream, or a lane."""

    label: str  # may be empty
    x: Floats
    y: Floats  # NaN leaves a gap
    hue: Hue
    style: Stroke = "solid"
    spread: tuple[Floats, Floats] | None = None  # an area shaded behind a line, or error bars on points
    short_label: str = ""  # for a band with no room for its label
    note: str = ""  # written beside a line
    equilibrium: float | None = None  # of a band, shown at the stream's right edge
    minor: bool = False  # a band that is drawn more faintly
    brightness: Floats | None = None  # along a lane, from 0 to 1; by default its height


class Graph(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    scale: Literal["number", "count", "percent", "log10"] = "number"  # for the last, the values are logarithms
    top: float | None = None  # of the y axis; fitted to the values by default
    marks: Sequence[tuple[int, str]] = ()  # (x, the change made there)
    # A stream stacks its series to 100%, the first at the bottom. Lanes give each series a strip, the first on top.
    form: Literal["lines", "stream", "lanes"] = "lines"
    bottom: float = 0.0  # of the y axis
    span: tuple[float, float] | None = None  # of the x axis; from 0 to the last value by default
    ribbon: Series | None = None  # a thin lane that runs along a stream, from 0 to 1
    smooth: bool = False  # whether a stream may be averaged over neighbouring columns, against flicker
    captions: Sequence[tuple[int, str]] = ()  # (x, what is happening from there on), for an animation
    of_fitness: bool = False  # whether its values need more figures than most
    landscape: "LandscapeView | None" = None  # drawn in place of any series
    path: Series | None = None  # a line through a stream
    stretches: Sequence[tuple[int, int, str]] = ()  # (first x, last x, what sets them apart), tinted in a figure
    height: float | None = None  # in inches; figures whose panels have one set them above one another

    @property
    def x_range(self) -> tuple[float, float]:
        return self.span or (0, max([1.0, *(float(np.max(series.x, initial=0)) for series in self.series)]))

    def text(self, value: float) -> str:
        """One of its values, to be read."""
        if np.isnan(value):
            return "-"
        if self.scale == "percent":
            return percent(value)
        if self.scale == "log10":
            return figure(10**value)
        if self.scale == "count":
            return figure(value)
        if self.of_fitness:
            return fitness_text(value)
        return f"{value:.4f}" if value == 0 or 5e-5 <= abs(value) < 1 else figure(value)


def value_at(series: Series, x: float) -> float:
    """The last value up to this x, or else the first."""
    return float(series.y[max(0, int(np.searchsorted(series.x, x, side="right")) - 1)])


def decade(log10: float) -> str:
    """A tick's label on a logarithmic axis; none between whole powers."""
    if abs(log10 - round(log10)) > 1e-9:
        return ""
    return f"{10 ** round(log10):,}" if abs(log10) < 3.5 else f"1e{round(log10)}"
