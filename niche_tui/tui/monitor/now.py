"""The niches of one generation, against their equilibrium."""

from itertools import chain

import msgspec
from rich.cells import cell_len

from niche_tui.common.records import Frame, Niche
from niche_tui.common.text import percent, power_of_ten
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import treatment_of
from niche_tui.tui.drawing.canvas import Canvas, Span, wrapped
from niche_tui.tui.time_panel import TimePanel


class NowPanel(TimePanel):
    TITLE = "Now"
    GUIDE = (
        "The generation at the cursor: a bar for each niche's share, and a ┃ where the equilibrium would put it; the "
        "two figures are the same pair. The equilibrium is a prediction only for fixed species under shared with "
        "proportionate selection. Anywhere else it is a reference: where sharing alone would take today's niches. "
        "'Not unique' means that other shares would give the same cover."
    )

    def legend(self) -> list[list[Span]]:
        palette = self.niche_app.look.palette
        if not len(self.scene.timeline):
            return []
        frame = self.scene.frame
        role = ("a prediction" if frame.predicted else "a reference") if frame.unique else "shares not unique"
        return [[("┃", palette.text), (" equilibrium", palette.muted)], [(role, palette.muted)]]

    def draw_scene(self, canvas: Canvas) -> None:
        scene, frame, palette = self.scene, self.scene.frame, canvas.palette
        notes = self._notes(canvas, canvas.height - min(len(frame.niches), 8) - 2)
        rows = canvas.height - len(notes) - bool(notes)
        longest = max((cell_len(scene.niche_name(niche)) for niche in frame.niches), default=0)
        own_line = longest > canvas.width // 2  # a long name stands above its bar
        pitch = 2 if own_line or rows >= min(19, 2 * len(frame.niches) + 1) else 1
        pitch = 3 if scene.outline.species and rows >= 3 * len(frame.niches) else pitch
        places = (rows - own_line + pitch - 1) // pitch
        everyone = frame.niche_count <= sum(niche.share > 0 for niche in frame.niches) and len(frame.niches) <= places
        niches = frame.niches if everyone else _most_telling(frame, (rows - 1) // pitch)
        scale = max((max(niche.share, niche.equilibrium) for niche in frame.niches), default=1) or 1
        if scene.outline.species:  # a steady order and scale, so that bars can be seen to move
            niches, scale = sorted(niches, key=scene.niche_name), 1 if len(frame.niches) <= 2 or scale > 0.6 else 0.6
        elif scene.outline.offers.lasting_niches:  # equals would swap places at every generation
            niches = sorted(niches, key=lambda niche: (-round(niche.share * 4 / scale), scene.niche_name(niche)))
        for y, niche in zip(range(0, rows, pitch), niches, strict=False):
            colour, left = self._draw_name(canvas, y, niche)
            left = left if own_line else left + longest + 1
            self._draw_bar(canvas, left, y + own_line, niche, scale, colour)
            if pitch == 3:
                expected = (
                    "" if niche.expected is None or canvas.width < 38 else f" · {percent(niche.expected)} expected"
                )
                members = round(niche.share * frame.population)
                canvas.write(left, y + own_line + 1, f"{members:,} of {frame.population:,}{expected}", palette.muted)
        if not everyone:
            y, others = len(niches) * pitch, frame.niche_count - sum(niche.share > 0 for niche in niches)
            canvas.write(0, y, f"{others:,} others", palette.muted)
            _draw_figures(canvas, y, *(_rest(niches, figure) for figure in ("share", "equilibrium")))
        for y, note in enumerate(notes, canvas.height - len(notes)):
            canvas.write(0, y, *note)

    def _draw_name(self, canvas: Canvas, y: int, niche: Niche) -> tuple[str, int]:
        """Returns the niche's colour, and the column where its name starts. Only what has a line has a symbol."""
        scene, look = self.scene, canvas.look
        style, x = scene.niche_styles(look).get(niche.id, 0), 0
        if not scene.outline.offers.lasting_niches:
            canvas.write(0, y, scene.niche_name(niche), look.palette.text)
            return look.rank(style), 0
        colour = look.series(style) if niche in scene.followed else look.palette.muted
        if scene.outline.has_rules or not look.colour:
            x = canvas.write(0, y, f"{look.symbol(style) if niche in scene.followed else ' '} ", colour)
        canvas.write(x, y, scene.niche_name(niche), colour)
        return colour, x

    def _draw_bar(self, canvas: Canvas, left: int, y: int, niche: Niche, scale: float, colour: str) -> None:
        palette, width = canvas.palette, max(1, canvas.width - left - 12)
        halves = max(round(niche.share / scale * width * 2), niche.share > 0)
        canvas.write(left, y, ("─" if canvas.look.colour else "·") * width, canvas.look.fade(palette.faint, 0.4))
        canvas.write(left, y, "■" * (halves // 2) + "▪" * (halves % 2), colour)
        if niche.equilibrium:
            canvas.write(left + min(int(niche.equilibrium / scale * width), width - 1), y, "┃", palette.text)
        _draw_figures(canvas, y, niche.share, niche.equilibrium)
        if not niche.share:
            canvas.write_right(canvas.width - 6, y, "✕ lost", palette.bad)

    def _notes(self, canvas: Canvas, room: int) -> list[Span]:
        """Whole notes only, as many as fit."""
        scene, frame, palette = self.scene, self.scene.frame, canvas.palette
        notes: list[Span] = []
        if model := frame.two_niches:
            time = f"{'' if model.exact else 'roughly '}{power_of_ten(model.log10_extinction_time)}"
            notes.append((f"A niche is expected to be lost after {time} generations.", palette.text))
            spread = "They only drift." if model.sd is None else f"Two sd: ±{percent(2 * model.sd)}."
            notes.append((spread, palette.text))
        if not scene.outline.outside and frame.treatment in TREATMENTS:
            settings = msgspec.convert(scene.timeline.settings_at(scene.cursor), type(scene.timeline.settings))
            if note := treatment_of(settings, frame.treatment).note():
                notes.append((note, palette.text))
        if canvas.height > 16:
            notes.append((scene.outline.description, palette.muted))
        lines: list[Span] = []
        for text, ink in notes:
            if len(more := wrapped(text, canvas.width, 6)) <= room - len(lines):
                lines += [(line, ink) for line in more]
        return lines


def _most_telling(frame: Frame, count: int) -> list[Niche]:
    """Two of the largest for each of the most favoured, in the frame's order."""
    large, favoured = frame.niches, sorted((n for n in frame.niches if n.equilibrium), key=lambda n: -n.equilibrium)
    turns = chain.from_iterable(large[2 * i : 2 * i + 2] + favoured[i : i + 1] for i in range(len(large)))
    chosen = list(dict.fromkeys(niche.id for niche in turns))[: max(count, 0)]
    return [niche for niche in frame.niches if niche.id in chosen]


def _rest(niches: list[Niche], figure: str) -> float:
    return max(0.0, round(1 - sum(float(getattr(niche, figure)) for niche in niches), 6))


def _draw_figures(canvas: Canvas, y: int, share: float, equilibrium: float) -> None:
    canvas.write_right(canvas.width - 6, y, percent(share), canvas.palette.text)
    canvas.write_right(canvas.width, y, percent(equilibrium), canvas.palette.muted)
