"""What a chart shows, apart from how it is drawn: the terminal and exported figures both work from these."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats

Hue = int | str
"""A series' number in the palette, or a treatment's name."""


class Series(NamedTuple):
    label: str  # may be empty
    x: Floats
    y: Floats  # NaN leaves a gap
    hue: Hue
    style: Literal["solid", "dashed", "dotted", "points"] = "solid"
    spread: tuple[Floats, Floats] | None = None  # a band behind a line, or error bars on points


class Graph(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    scale: Literal["number", "percent", "log10"] = "number"  # for the last, the values are already logarithms
    top: float | None = None  # of the y axis, which starts at 0; fitted to the values by default
    marks: Sequence[tuple[int, str]] = ()  # (x, the treatment that starts there)

    @property
    def right(self) -> float:
        return max([1.0, *(float(np.max(series.x, initial=0)) for series in self.series)])


def decade(log10: float) -> str:
    """A tick's label on a logarithmic axis; none between whole powers."""
    if abs(log10 - round(log10)) > 1e-9:
        return ""
    return f"{10 ** round(log10):,}" if log10 < 3.5 else f"1e{round(log10)}"
