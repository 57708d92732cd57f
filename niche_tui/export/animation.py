"""A figure as an animated GIF, in which the charts are uncovered from left to right."""

import io
import textwrap
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from niche_tui.charts.graphs import Graph
from niche_tui.charts.theme import LIGHT
from niche_tui.common.text import plain
from niche_tui.export.figures import figure_of

DPI = 130
MOST_STEPS = 80
STEP_MS, LAST_STEP_MS = 100, 3000
CAPTION_SIZE, CAPTION_HEIGHT = 15, 56


def write_animation(file: BinaryIO, title: str, graphs: Sequence[Graph]) -> None:
    """The figure is drawn just twice, with its data and without, and each step joins the two."""
    graphs = [graph for graph in graphs if not graph.landscape]  # which shows only the last generation
    figure = figure_of(title, graphs)
    figure.set_dpi(DPI)
    full = _picture(figure)
    figure.set_layout_engine("none")
    for axes in figure.axes:
        for artist in (*axes.lines, *axes.collections, *axes.texts):
            artist.set_visible(False)
    picture, captions = _picture(figure), graphs[0].captions
    steps = int(np.clip(np.ptp(graphs[0].x_range), 2, MOST_STEPS))
    palette, frames = full.quantize(255, Image.Quantize.MAXCOVERAGE), []
    for step in range(1, steps + 1):
        for axes, graph in zip(figure.axes, graphs, strict=True):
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
        if passed := [text for x, text in captions if x <= reached]:
            _caption(frame, passed[-1])
        frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [STEP_MS] * (steps - 1) + [LAST_STEP_MS]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _picture(figure: Figure) -> Image.Image:
    """With room for a caption below."""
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
