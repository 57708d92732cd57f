"""The niches of one generation, against their equilibrium."""

from itertools import chain

from rich.cells import cell_len

from niche_tui.records import Frame, Niche
from niche_tui.text import percent, power_of_ten
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, wrapped
from niche_tui.tui.time_panel import TimePanel

PARTS = " ▏▎▍▌▋▊▉"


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
        spare = canvas.height - len(frame.niches) - 2
        notes = [line for note in self._notes(canvas) for line in wrapped(note, canvas.width, 6)][: max(0, spare)]
        rows = canvas.height - len(notes) - bool(notes)
        everyone = frame.niche_count <= sum(niche.share > 0 for niche in frame.niches) and len(frame.niches) <= rows
        niches = frame.niches if everyone else _most_telling(frame, rows - 1)
        pitch = 2 if 2 * (len(niches) + (not everyone)) - 1 <= rows else 1
        names = [scene.niche_name(niche) for niche in niches]
        indent = 0 if canvas.look.colour else 2
        left = min(max(map(cell_len, names), default=0), canvas.width // 2) + indent + 1
        scale = max((max(niche.share, niche.equilibrium) for niche in frame.niches), default=1) or 1
        if scene.outline.individuals == "species":
            scale = (
                1 if len(frame.niches) <= 2 or scale > 0.6 else 0.6
            )  # a steady scale, so that bars can be seen to move
        styles = scene.niche_styles(canvas.look)
        for y, niche, name in zip(range(0, rows, pitch), niches, names, strict=False):
            style, by_rank = styles[niche.id], scene.outline.individuals == "programs"
            colour = canvas.look.rank(style) if by_rank else canvas.look.series(style)
            if indent and not by_rank:
                canvas.write(0, y, canvas.look.key(style), colour)
            canvas.write(indent, y, name, palette.text if by_rank else colour, left - indent - 1)
            self._draw_bar(canvas, left, y, niche, scale, colour)
        if not everyone:
            y, others = len(niches) * pitch, frame.niche_count - sum(niche.share > 0 for niche in niches)
            canvas.write(0, y, f"{others:,} others", palette.muted)
            _draw_figures(canvas, y, *(_rest(niches, figure) for figure in ("share", "equilibrium")))
        for y, note in enumerate(notes, canvas.height - len(notes)):
            canvas.write(0, y, note, palette.muted)

    def _draw_bar(self, canvas: Canvas, left: int, y: int, niche: Niche, scale: float, colour: str) -> None:
        palette, width = canvas.palette, max(1, canvas.width - left - 12)
        eighths = max(round(niche.share / scale * width * 8), niche.share > 0)
        canvas.write(left, y, " " * width, Ink(colour, palette.surface))
        canvas.write(left, y, "█" * (eighths // 8) + PARTS[eighths % 8].strip(), Ink(colour, palette.surface))
        if not niche.share:
            canvas.write(left, y, "✕ extinct", Ink(palette.bad, palette.surface), width)
        if niche.equilibrium:
            place = min(int(niche.equilibrium / scale * width), width - 1)
            covered = place * 8 + 4 <= eighths
            ink = Ink(palette.background, colour) if covered else Ink(palette.text, palette.surface)
            canvas.write(left + (place if niche.share else max(place, min(9, width - 1))), y, "┃", ink)
        _draw_figures(canvas, y, niche.share, niche.equilibrium)

    def _notes(self, canvas: Canvas) -> list[str]:
        frame, notes = self.scene.frame, []
        if model := frame.two_niches:
            about = "" if model.exact else "roughly "
            notes.append(
                f"Expected time to lose a niche: {about}{power_of_ten(model.log10_extinction_time)} generations."
            )
            notes.append(
                "No equilibrium: they only drift." if model.sd is None else f"Two sd: ±{percent(2 * model.sd)}."
            )
        settings = self.scene.timeline.settings_at(self.scene.cursor)
        if frame.treatment == "ramped" and settings.get("ramp_end") is not None:
            notes.append(f"Shared until {settings['ramp_start']:g}, raw from {settings['ramp_end']:g}.")
        if canvas.height > 12 and self.scene.outline.description:
            notes.append(self.scene.outline.description)
        return notes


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
