"""A figure as an animated GIF, in which the charts are uncovered from left to right."""

import io
import textwrap
from collections.abc import Callable, Container, Sequence
from typing import BinaryIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import Image, ImageChops, ImageDraw, ImageFont

from niche_tui.charts.graphs import Graph
from niche_tui.charts.theme import LIGHT
from niche_tui.common.text import plain
from niche_tui.export.figures import figure_of, redraw

DPI = 130
MOST_STEPS = 80
STEP_MS, LAST_STEP_MS = 100, 3000
CAPTION_SIZE, CAPTION_HEIGHT = 15, 56


def write_animation(
    file: BinaryIO, title: str, graphs: Sequence[Graph], landscape_at: Callable[[int], Graph] | None
) -> None:
    """The charts are drawn with their data and without, and each step joins the two. A landscape is drawn for each."""
    figure = figure_of(title, graphs)
    figure.set_dpi(DPI)
    palette = _picture(figure, figure.axes).quantize(255, Image.Quantize.MAXCOVERAGE)
    figure.set_layout_engine("none")
    charts = {axes: graph for axes, graph in zip(figure.axes, graphs, strict=True) if not graph.landscape}
    landscape = next((axes for axes in figure.axes if axes not in charts), None)
    full = _picture(figure, charts)
    for axes in charts:
        for artist in (*axes.lines, *axes.collections, *axes.texts):
            artist.set_visible(False)
    picture, frames = _picture(figure, charts), []
    steps = int(np.clip(np.ptp(graphs[0].x_range), 2, MOST_STEPS))
    for step in range(1, steps + 1):
        for axes, graph in charts.items():
            left, bottom, _, top = axes.bbox.extents
            right = axes.transData.transform((np.interp(step, (0, steps), graph.x_range), 0))[0]
            # The box reaches above the axes, to take in the labels of changes.
            box = (
                round(left),
                round(figure.bbox.height - top - DPI / 6),
                round(right),
                round(figure.bbox.height - bottom),
            )
            picture.paste(full.crop(box), box)
        frame = (full if step == steps else picture).copy()
        reached = np.interp(step, (0, steps), graphs[0].x_range)
        if landscape and landscape_at:
            redraw(landscape, landscape_at(round(reached)))
            frame = ImageChops.darker(frame, _picture(figure, [landscape]))
        if passed := [text for x, text in graphs[0].captions if x <= reached]:
            _caption(frame, passed[-1])
        frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [STEP_MS] * (steps - 1) + [LAST_STEP_MS]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _picture(figure: Figure, shown: Container[Axes]) -> Image.Image:
    """Of these panels alone, with room for a caption below."""
    for axes in figure.axes:
        axes.set_visible(axes in shown)
    figure.savefig(encoded := io.BytesIO(), format="png", dpi=DPI)
    drawn = Image.open(encoded)
    picture = Image.new("RGB", (drawn.width, drawn.height + CAPTION_HEIGHT), "white")
    picture.paste(drawn)
    return picture


def _caption(picture: Image.Image, text: str) -> None:
    font = ImageFont.truetype(findfont("DejaVu Sans"), CAPTION_SIZE)
    lines = "\n".join(textwrap.wrap(plain(text), picture.width * 5 // (3 * CAPTION_SIZE), max_lines=2))
    middle = (picture.width / 2, picture.height - CAPTION_HEIGHT / 2)
    ImageDraw.Draw(picture).multiline_text(middle, lines, LIGHT.text, font, anchor="mm", align="center")
