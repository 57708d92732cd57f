"""A landscape with a generation on it, as a panel of a figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke

from niche_tui.charts.landscape import CONTOURS, LandscapeView
from niche_tui.charts.theme import LIGHT, Theme
from niche_tui.common.text import figure, percent

THEME = Theme(LIGHT)
SIDES = {1: (800,), 2: (240, 240)}
LABEL: dict[str, Any] = {
    "textcoords": "offset points",
    "ha": "center",
    "path_effects": [withStroke(linewidth=2.5, foreground="white")],
}


def draw_landscape(axes: Axes, view: LandscapeView) -> None:
    terrain = view.terrain
    ground, (_, across), (_, up) = view.ground(*SIDES[terrain.dimensions]), view.variables[0], view.variables[-1]
    points, peaks = terrain.coordinates(view.points), [terrain.coordinates(each.place) for each in view.summits]
    axes.grid(False)
    if terrain.dimensions == 1:
        x, span = np.linspace(*across, len(ground.heights)), view.top - view.floor
        for basin in np.unique(ground.basins[ground.basins >= 0]).tolist():
            inside = ground.basins == basin
            axes.fill_between(x, view.floor, ground.heights, inside, color=THEME.colour_of(basin), alpha=0.25, lw=0)
        axes.plot(x, ground.heights, color=LIGHT.muted, linewidth=1)
        axes.set(xlim=across, ylim=(view.floor, view.top + 0.3 * span))
        points = np.column_stack([points, terrain.heights(view.points)])
        peaks = [np.append(place, summit.height) for place, summit in zip(peaks, view.summits, strict=True)]
        if view.radius is not None:
            axes.plot(
                [0.98 - min(view.reach, 0.98), 0.98], [0.97] * 2, "|-", color=LIGHT.text, transform=axes.transAxes
            )
    else:
        colours = np.array([to_rgb(colour) for colour in LIGHT.series])[ground.basins % len(LIGHT.series)]
        strength = 0.06 + 0.5 * ground.contours / CONTOURS
        image = np.dstack([colours, np.where(ground.contours < 0, 0, strength)]).swapaxes(0, 1)
        axes.imshow(image, origin="lower", extent=(*across, *up), aspect="auto")
        if view.radius is not None:
            width, height = (2 * view.reach * (high - low) for low, high in (across, up))
            middle = terrain.coordinates(view.highest)
            axes.add_artist(Ellipse((middle[0], middle[1]), width, height, fill=False, ls=":", color=LIGHT.text))
    hues = [THEME.colour_of(basin) for basin in view.point_basins.tolist()]
    axes.scatter(points[:, 0], points[:, 1], s=11, c=hues, edgecolors="white", linewidths=0.3, zorder=3)
    for (left, top), summit in zip(peaks, view.summits, strict=True):
        shares = (summit.niche.share, LIGHT.text, 19), (summit.niche.equilibrium, LIGHT.theory, 8)
        for share, colour, rise in shares:
            axes.annotate(percent(share), (left, top), (0, rise), color=colour, **LABEL)
    theory = "equilibrium, a prediction" if view.predicted else "equilibrium, a reference"
    radius = "" if view.radius is None else f"; radius {figure(view.radius)}"
    axes.annotate(f"amber: {theory}{radius}", (0.5, -0.26), xycoords="axes fraction", ha="center", fontsize=8)
