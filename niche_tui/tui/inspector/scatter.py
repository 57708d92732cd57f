"""Predicted against actual, for individuals that predict a number."""

from typing import TYPE_CHECKING

import numpy as np

from niche_tui.charts.graphs import Hue, Role
from niche_tui.charts.session import HELD_OUT
from niche_tui.common.arrays import Floats
from niche_tui.common.errors import InputError
from niche_tui.tui.drawing.canvas import Canvas, Span
from niche_tui.tui.drawing.chart import Chart
from niche_tui.tui.inspector.panels import InspectorPanel

if TYPE_CHECKING:
    from niche_tui.problems.problem import Scatter


class ScatterPanel(InspectorPanel):
    _power = 0  # of ten, that both axes are in

    def legend(self) -> list[list[Span]]:
        return self.remarks(f"in 1e{self._power}" if self._power else "", "predicted ↑ actual →")

    def draw(self, canvas: Canvas) -> None:
        try:
            scatters = self.subject.scatters
        except InputError as error:
            canvas.write_wrapped(0, str(error), canvas.palette.bad)
            return
        if scatters and (clouds := self.clouds(*scatters)):
            self._draw_clouds(canvas, clouds)
        else:
            canvas.write_wrapped(0, self.subject.lack, canvas.palette.muted)

    def clouds(self, cases: "Scatter", held_out: "Scatter") -> list[tuple[Floats, Floats, Hue]]:
        """Each has the actual values, the predicted ones and a colour."""
        raise NotImplementedError

    def _draw_clouds(self, canvas: Canvas, clouds: list[tuple[Floats, Floats, Hue]]) -> None:
        """Both axes span the actual values, so a prediction beyond them lies on the edge."""
        ends = np.array([extreme(np.concatenate([cloud[0] for cloud in clouds])) for extreme in (np.min, np.max)])
        size = np.abs(ends).max()
        self._power = 0 if 1e-3 <= size < 1e6 else int(np.floor(np.log10(size)))
        unit = 10.0**self._power
        low, high = (ends / unit).tolist()
        chart = Chart(canvas, (low, high), (low, high))
        chart.line(ends / unit, ends / unit, Role.THEORY, "dotted")
        chart.scatter([(actual / unit, predicted / unit, hue) for actual, predicted, hue in clouds])


class NicheScatter(ScatterPanel):
    TITLE = "This niche"
    GUIDE = "The selected niche's prediction for each case, against the actual value. A perfect fit lies on the line."

    def clouds(self, cases: "Scatter", held_out: "Scatter") -> list[tuple[Floats, Floats, Hue]]:
        about = self.subject.about(self.subject.niche)
        return [(cases.actual, np.array(about.predicted, float), Role.OBSERVED)] if about and about.predicted else []


class BestScatter(ScatterPanel):
    TITLE = "Best so far"
    GUIDE = (
        "The same for the run's best answer up to this generation: grey on the cases, and in colour on held-out rows. "
        "If those stray further from the line, it has fitted noise."
    )

    def legend(self) -> list[list[Span]]:
        held_out: list[list[Span]] = []
        if self.subject.champion and self.subject.champion.fit and self.subject.champion.fit.test_rows:
            held_out = [[("• held out", self.theme.colour_of(HELD_OUT))]]
        return held_out + super().legend()

    def clouds(self, cases: "Scatter", held_out: "Scatter") -> list[tuple[Floats, Floats, Hue]]:
        return [(*cases, Role.SECONDARY), (*held_out, HELD_OUT)]
