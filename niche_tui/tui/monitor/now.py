"""The generation at the cursor: who is there, what they can do, and where sharing would put them."""

import msgspec
from rich.cells import cell_len

from niche_tui.charts.graphs import Role, value_at
from niche_tui.charts.history import Band
from niche_tui.charts.session import shared_word, tightest_name, variety
from niche_tui.charts.theme import symbol
from niche_tui.common.text import percent, power_of_ten
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import treatment_of
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, wrapped
from niche_tui.tui.time_panel import TimePanel

SKILL_GLYPHS = "·▁▁▂▂▃▃▄▅▇"
SHORTEST_BAR = 6
LEAST_NAME = 18  # a guild's name that would be cut shorter is left out, since its strip says the same


def group_marks(groups: list[str]) -> list[str]:
    """A character for each group: the end of its name, where that alone tells them apart, or else its number."""
    ends = [name.removeprefix(shared_word(groups)) for name in groups]
    if all(len(end) == cell_len(end) == 1 for end in ends):
        return ends
    return list("123456789abcdefg"[: len(groups)])


def equilibrium_legend(panel: TimePanel) -> list[list[Span]]:
    """The amber mark and its standing, which a narrow panel has room for only on different edges."""
    palette, standing = panel.theme.palette, panel.scene.standing
    mark: Span = ("┃ equilibrium", palette.theory)
    if panel.size.width < 32:
        return [[mark], *panel.remarks(standing)]
    return [[mark, (f": {standing}", palette.muted)]]


class NowPanel(TimePanel):
    TITLE = "Now"
    GUIDE = (
        "The generation at the cursor. Each guild has a strip of its skill in every group of cases, from a dot at "
        "chance to a full, coloured block for mastery, so a column of dots is a group that nobody can do. The bar is "
        "its share, and the amber ┃ the equilibrium: the share that sharing would give it. That is a prediction only "
        "for fixed species under shared with proportionate selection. Anywhere else it is a reference: where sharing "
        "alone would take today's individuals. 'Not unique' means that other shares would give the same cover. "
        "'Approximate' means that too many niches coexist for the equilibrium to be found exactly in each generation."
    )

    def legend(self) -> list[list[Span]]:
        if not len(self.scene.timeline):
            return []
        return equilibrium_legend(self)

    def draw_scene(self, canvas: Canvas) -> None:
        scene, frame = self.scene, self.scene.frame
        top = 1 if frame.guilds else 0
        notes = self._notes(
            canvas,
            canvas.height
            - top
            - min(len(scene.bands), 8 if scene.outline.species else 12)
            - (0 if scene.outline.species else 1),
        )
        rows = canvas.height - top - len(notes)
        bands = self._chosen(rows)
        # The widths come from the whole stream, so that the columns keep still as rows come and go.
        longest = max((cell_len(self._caption(band)) for band in [*bands, *(b for b, _ in scene.stream)]), default=0)
        figures = 12 if scene.outline.offers.lasting_niches and canvas.width >= 28 else 6
        groups = len(scene.outline.groups) if frame.guilds else 0
        room = canvas.width - 2 - figures
        pitch = 2 if room - 2 * groups - 1 >= SHORTEST_BAR + min(longest + 1, LEAST_NAME) else 1
        strip = groups * pitch + 1 if groups else 0
        bar = SHORTEST_BAR if not scene.outline.has_rules or room > longest + SHORTEST_BAR else 0
        name = min(max(longest, 6) + 1, max(0, room - strip - bar))
        if groups and name < min(longest + 1, LEAST_NAME):
            name = 0
        scale = max([0.01, *(max(band.share, band.equilibrium) for band in bands)]) if scene.outline.has_rules else 1
        step = 2 if rows >= 2 * max(len(bands), 1 if scene.outline.species else 13) else 1
        if groups:
            self._draw_headings(canvas, 2 + name, pitch)
        for y, band in zip(range(top, top + rows, step), bands, strict=False):
            hue = scene.hue(band.id)
            colour = canvas.palette.muted if hue == Role.OTHERS else canvas.theme.colour_of(hue)
            canvas.write(0, y, self._key(band), colour)
            width = name - 1 if band.id else name + strip - 1
            canvas.write(2, y, self._caption(band), canvas.palette.text if band.id else canvas.palette.muted, width)
            _draw_skills(canvas, 2 + name, y, band.skills, pitch, colour)
            draw_bar(canvas, 2 + name + strip, y, room - name - strip, band, scale, colour)
            self._draw_figures(canvas, y, band, figures)
        for y, note in enumerate(notes, canvas.height - len(notes)):
            canvas.write(0, y, note, canvas.palette.muted)

    def _chosen(self, rows: int) -> list[Band]:
        """The largest that fit, in the stream's order, and last the rest together, as a band with no id."""
        scene = self.scene
        bands = scene.bands
        if len(bands) > rows or _rest(bands).share > 0:
            weighted = 1 if scene.outline.offers.lasting_niches else 0
            bands = sorted(
                bands,
                key=lambda band: (scene.hue(band.id) != Role.SOLUTION, -max(band.share, weighted * band.equilibrium)),
            )
            bands = bands[: max(rows - 1, 1)]
            return [*sorted(bands, key=scene.history.place), _rest(bands)]
        return sorted(bands, key=scene.history.place)

    def _caption(self, band: Band) -> str:
        """In a narrow panel, the heading stands for the word that all groups share."""
        if band.skills and self.size.width < 70:
            return tightest_name(band.name, self.scene.outline.groups)
        return band.name

    def _key(self, band: Band) -> str:
        hue, outline = self.scene.hue(band.id), self.scene.outline
        if hue == Role.OTHERS:
            return "·"
        if outline.offers.lasting_niches and (self.theme.colour or len(outline.species) in (1, 2, 3)):
            return symbol(hue)
        return "■" if self.theme.colour else self.theme.fill(hue)

    def _draw_headings(self, canvas: Canvas, left: int, pitch: int) -> None:
        groups, muted = self.scene.outline.groups, canvas.palette.muted
        if left > 2:
            canvas.write(2, 0, "has mastered" if left > 14 else "mastered", muted)
        canvas.write(left, 0, "".join(mark.ljust(pitch) for mark in group_marks(groups)), muted)
        word = "target" if self.scene.outline.has_formula else shared_word(groups).strip() or "group"
        free = canvas.width - left - len(groups) * pitch - 7
        if free >= len(word) + 2:
            canvas.write(left + len(groups) * pitch + 1, 0, f"◂ {word}", muted)
        canvas.write_right(canvas.width, 0, "share", muted)

    def _draw_figures(self, canvas: Canvas, y: int, band: Band, width: int) -> None:
        palette, end = canvas.palette, canvas.width - width + 6
        if band.share or not self.scene.outline.species:
            canvas.write_right(end, y, percent(band.share), Ink(palette.text, bold=True))
        else:
            canvas.write_right(end, y, "lost", Ink(palette.bad, bold=True))
        if width > 6:
            canvas.write_right(canvas.width, y, percent(band.equilibrium), palette.theory)

    def _notes(self, canvas: Canvas, room: int) -> list[str]:
        """Whole notes only, as many as fit."""
        scene, frame = self.scene, self.scene.frame
        notes = []
        if frame.guilds and (ribbon := variety(scene)):
            level, largest = value_at(ribbon, scene.cursor), max((niche.share for niche in frame.niches), default=0)
            amount = "no less than" if level == 1 else f"{level:.0%} of what it was"
            notes.append(f"Variety is {amount} at the start. The commonest behaviour holds {percent(largest)}.")
        if model := frame.two_niches:
            time = f"{'' if model.exact else 'roughly '}{power_of_ten(model.log10_extinction_time)}"
            notes.append(f"A niche is expected to be lost after {time} generations.")
            notes.append("They only drift." if model.sd is None else f"95% of runs: ±{percent(2 * model.sd)}.")
        if not scene.outline.outside and frame.treatment in TREATMENTS:
            settings = msgspec.convert(scene.timeline.settings_at(scene.cursor), type(scene.timeline.settings))
            notes.append(treatment_of(settings, frame.treatment).note())
        lines: list[str] = []
        for note in notes:
            if len(more := wrapped(note, canvas.width, 6)) <= room - len(lines):
                lines += more
        return lines


def _rest(bands: list[Band]) -> Band:
    share, equilibrium = 1 - sum(band.share for band in bands), 1 - sum(band.equilibrium for band in bands)
    return Band("", "rest", max(0.0, round(share, 4)), max(0.0, round(equilibrium, 3)))


def _draw_skills(canvas: Canvas, left: int, y: int, skills: str, pitch: int, colour: str) -> None:
    for place, digit in enumerate(skills):
        level = int(digit) if digit in "0123456789" else 0
        shade = colour if level == 9 else canvas.theme.brightness(0.2)
        canvas.write(left + place * pitch, y, SKILL_GLYPHS[level], shade)


def draw_bar(canvas: Canvas, left: int, y: int, width: int, band: Band, scale: float, colour: str) -> None:
    if width < 3:
        return
    halves = min(round(band.share / scale * width * 2), 2 * width)
    if band.share:
        halves = max(halves, 1)
    canvas.write(left, y, ("─" if canvas.theme.colour else "·") * width, canvas.theme.fade(canvas.palette.faint, 0.5))
    canvas.write(left, y, "■" * (halves // 2) + ("▪" if halves % 2 else ""), colour)
    if band.equilibrium >= 0.005:
        canvas.write(left + min(int(band.equilibrium / scale * width), width - 1), y, "┃", canvas.palette.theory)
