"""The mechanism of sharing among species: who gets paid, and how much."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

import msgspec
import numpy as np
from rich.cells import cell_len

from niche_tui.charts.session import shared_word
from niche_tui.charts.theme import symbol
from niche_tui.common.arrays import Bools, Floats
from niche_tui.common.errors import InputError
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.time_panel import TimePanel

NARROW_FIGURES = 17  # columns for a resource's worth, users and pay


@runtime_checkable
class Ecology(Protocol):
    def uses(self) -> Bools: ...

    def weights(self, settings: Any) -> Floats: ...


class Pay(NamedTuple):
    """The resources are worth one point an individual in all, so that the mean shared fitness is 1 if all are used."""

    worth: Floats  # (resources,)
    users: Floats  # (resources,)
    each: Floats  # (resources,) NaN where there are no users
    raw: Floats  # (species,)
    shared: Floats  # (species,) NaN for one that has died out


def pay_of(uses: Bools, weights: Floats, members: Floats) -> Pay:
    worth, users = weights / weights.sum() * members.sum(), members @ uses
    each = worth / np.where(users > 0, users, np.nan)
    return Pay(worth, users, each, uses @ worth, np.where(members > 0, uses @ np.nan_to_num(each), np.nan))


class PayPanel(TimePanel):
    TITLE = "Who gets paid"
    GUIDE = (
        "The resources are worth one point for each individual in all. Under sharing, a resource's worth is divided "
        "among its users, and a species' shared fitness is the sum of what it is paid. Raw fitness is the whole worth "
        "of its resources, however crowded they are. ▲ and ▼ mark a fitness above or below the population's mean: that "
        "species would grow or shrink. At equilibrium, all that survive have the same shared fitness."
    )

    def legend(self) -> list[list[Span]]:
        scene, palette = self.scene, self.theme.palette
        settings = scene.timeline.settings_at(scene.cursor)
        items: list[list[Span]] = []
        for keys, name, key in (("[ ]", "ratio", "fitness_ratio"), (", .", "overlap", "overlap")):
            if isinstance(value := settings.get(key), int | float):
                items.append([(f"{name} {value:.3g}", palette.muted)])
                if self.timed.playhead.steerable:
                    items[-1].insert(0, (f"{keys} ", Ink(palette.text, bold=True)))
        hidden = max(scene.outline.cases, len(scene.outline.species)) - (self.size.height - 3)
        return items + self.remarks(f"{hidden:,} more: f fills" if hidden > 0 else "")

    def draw_scene(self, canvas: Canvas) -> None:
        scene, palette = self.scene, canvas.palette
        try:
            problem = self.timed.playhead.feeds[0].problem
            settings = msgspec.convert(scene.timeline.settings_at(scene.cursor), problem.SETTINGS)
            problem.check_settings(settings)
        except (InputError, msgspec.ValidationError) as error:
            canvas.write_wrapped(0, str(error), palette.muted)
            return
        if not isinstance(problem, Ecology):
            return
        shares, species = {band.id: band.share for band in scene.bands}, problem.species()
        members = np.array([shares.get(name, 0) for name in species]) * scene.frame.population
        uses = problem.uses()
        pay = pay_of(uses, problem.weights(settings), members)
        names = [problem.case(index).inputs for index in range(min(len(pay.worth), canvas.height - 1))]
        right = min(max(map(cell_len, species)), max(canvas.width // 8, 6)) + 16
        spare = canvas.width - right - max(map(cell_len, names), default=0) - NARROW_FIGURES - 1
        if spare < 1:
            word = shared_word(names)
            names = [name.removeprefix(word) for name in names]
        self._draw_resources(canvas, canvas.width - right - min(max(spare, 1), 4), names, pay, uses, members)
        self._draw_species(canvas, canvas.width - right, species, pay, members)

    def _draw_resources(
        self, canvas: Canvas, end: int, names: list[str], pay: Pay, uses: Bools, members: Floats
    ) -> None:
        """The bar is a resource's users, by species."""
        palette, theme = canvas.palette, canvas.theme
        figures = f"{'worth':>5}{'users':>6}{'pay':>6}" if end < 36 else f"{'worth':>6} ÷ {'users':>5} = {'pay':>5}"
        left = min(max(map(cell_len, names), default=0) + 1, end - len(figures))
        bar = end - len(figures) - left - 1
        canvas.write_right(end, 0, figures, palette.muted)
        if bar >= 7:
            canvas.write(left, 0, "used by", palette.muted)
        for index, name in enumerate(names):
            y, worth, users = index + 1, _amount(pay.worth[index]), _amount(round(pay.users[index]))
            each = "-" if np.isnan(pay.each[index]) else _amount(pay.each[index], 2)
            row = f"{worth:>5}{users:>6}{each:>6}" if end < 36 else f"{worth:>6} ÷ {users:>5} = {each:>5}"
            canvas.write(0, y, name, palette.muted, left)
            canvas.write_right(end, y, row, palette.text if pay.users[index] else palette.bad)
            x = left
            for hue in np.flatnonzero(uses[:, index] & (members > 0)).tolist() if bar >= 7 else ():
                cells = max(1, round(members[hue] / members.sum() * (bar - 1)))
                x = canvas.write(x, y, symbol(hue) * min(cells, left + bar - x), theme.colour_of(hue))

    def _draw_species(self, canvas: Canvas, left: int, species: list[str], pay: Pay, members: Floats) -> None:
        """The fitness that is in force stands out."""
        palette = canvas.palette
        for hue, name in enumerate(species):
            canvas.write(left, hue + 1, f"{symbol(hue)} {name}", canvas.theme.colour_of(hue), canvas.width - left - 14)
        for end, name, fitness, digits in (
            (canvas.width - 7, "raw", pay.raw, 0),
            (canvas.width, "shared", pay.shared, 2),
        ):
            ink = Ink(palette.text, bold=True) if name == self.scene.frame.treatment else Ink(palette.muted)
            canvas.write_right(end, 0, name, ink)
            mean = np.nan_to_num(fitness) @ members / members.sum()
            for y, (own, count) in enumerate(zip(fitness, members, strict=True), 1):
                trend = " " if abs(own - mean) < mean / 100 else "▲" if own > mean else "▼"
                canvas.write_right(end, y, f"{_amount(own, digits)}{trend}" if count else "- ", ink)


def _amount(value: float, digits: int = 0) -> str:
    """At most five characters, and never 0 for something."""
    if value >= 99_999.5:
        return f"{value / 1000:.0f}k"
    if value >= 100 or (value == round(value) and not digits):
        return f"{value:.0f}"
    return f"{value:.{digits if value >= 1 else 2}f}"
