"""Films the first minute of `make run` for the README: `make picture`.

The app runs without a terminal, and its cells are drawn here, so that blocks and braille are exact and the file small.
"""

import asyncio
import contextlib
import sys
import tempfile
from functools import cache
from pathlib import Path

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

from niche_tui.engine.messages import Start
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import header_for, settle
from niche_tui.tui.app import NicheApp
from niche_tui.tui.engine_link import EngineLink
from niche_tui.tui.monitor import MonitorScreen

SETTINGS = {"treatment": "raw", "seed": 6548, "generations": 500}  # as in `make run`
COLUMNS, ROWS = 120, 34
WIDTH, HEIGHT, FONT_SIZE = 8, 16, 13  # of a cell, in pixels
GENERATIONS_A_PICTURE = 9
WAIT_BEFORE_SWITCH = 12  # generations
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def font(bold):
    return ImageFont.truetype(findfont("DejaVu Sans Mono:bold" if bold else "DejaVu Sans Mono"), FONT_SIZE)


@cache
def cell(glyph, colour, background, bold):
    picture = Image.new("RGB", (WIDTH * max(1, cell_len(glyph)), HEIGHT), background)
    pen = ImageDraw.Draw(picture)
    if "▁" <= glyph <= "█":
        pen.rectangle((0, HEIGHT - (ord(glyph) - ord("▁") + 1) * HEIGHT // 8, WIDTH, HEIGHT), colour)
    elif "\u2800" <= glyph <= "\u28ff":
        for bit, (x, y) in enumerate(BRAILLE_DOTS):
            if ord(glyph) >> bit & 1:
                pen.rectangle((1 + 4 * x, 1 + 4 * y, 2 + 4 * x, 2 + 4 * y), colour)
    else:
        pen.text((0, 12), glyph, colour, font(bold), anchor="ls")
    return picture


def photograph(app):
    picture = Image.new("RGB", (app.size.width * WIDTH, app.size.height * HEIGHT))
    for y, strip in enumerate(app.screen._compositor.render_strips()):
        x = 0
        for text, style, _ in strip:
            colour = tuple(style.color.get_truecolor()) if style.color else "white"
            background = tuple(style.bgcolor.get_truecolor(foreground=False)) if style.bgcolor else "black"
            for glyph in text:
                picture.paste(cell(glyph, colour, background, bool(style.bold)), (x * WIDTH, y * HEIGHT))
                x += cell_len(glyph)
    return picture


async def film():
    """Pictures, each with its time in milliseconds. It presses 2 soon after the narrator invites that."""
    problem, engine = load_problem("mux11"), EngineLink()
    order = Start(header_for(problem, settle(problem, SETTINGS)))
    app = NicheApp(lambda: MonitorScreen(engine.open(order), 0.01), engine)
    shots, invited, solved = [], 0, 0
    with contextlib.closing(engine):
        async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
            screen, playhead = app.screen, app.screen.playhead
            while screen.feed.live and solved < 30:
                count = len(screen.feed.timeline)
                if count:
                    playhead.step(1)
                while len(screen.feed.timeline) == count and screen.feed.live:
                    await asyncio.sleep(0.01)
                # Stepping pauses the run, but the film shows it as it plays.
                playhead.playing, playhead.speed = True, screen.feed.timeline.settings.speed
                screen.redraw()
                scene = screen.scenes[0]
                invited += scene.note.advice == "shared"
                solved += scene.frame.solved
                switching = invited == WAIT_BEFORE_SWITCH and scene.frame.treatment == "raw"
                if switching or count % GENERATIONS_A_PICTURE == 1:
                    await pilot.pause()
                    shots.append((photograph(app), 3000 if switching else 450))
                if switching:
                    screen.action_switch("shared")
    return shots


def main(output):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        pictures, times = zip(*asyncio.run(film()), strict=True)
    sheet = Image.new("RGB", (pictures[0].width, pictures[0].height * len(pictures)))
    for place, picture in enumerate(pictures):
        sheet.paste(picture, (0, place * picture.height))
    palette = sheet.quantize(47, Image.Quantize.FASTOCTREE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(output, save_all=True, append_images=rest, duration=[*times[:-1], 4000], loop=0, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
