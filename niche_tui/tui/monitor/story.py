"""The words above the monitor's panels: the head line, what the problem is, and what is happening."""

from functools import cached_property

import msgspec
from rich.cells import cell_len
from textual.geometry import Size

from niche_tui.charts.scene import Scene
from niche_tui.charts.theme import Theme
from niche_tui.common.records import Values
from niche_tui.common.text import counted, fitness_text, peaks_text, r2_text
from niche_tui.problems.bundle import bundled
from niche_tui.sessions.narrator import Note
from niche_tui.sessions.tally import progress_text
from niche_tui.treatments import TREATMENTS
from niche_tui.tui.bars import Fact
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, shorten, wrapped
from niche_tui.tui.feeds import Feed
from niche_tui.tui.time_panel import TimeDrawing
from niche_tui.tui.treatment_keys import treatment_keys

TONE_GLYPHS = {"good": "▲", "bad": "▼", "neutral": "•"}
ROOMY_HEIGHT = 30


class Story(TimeDrawing):
    """On a low screen, the line about the problem gives way to a note that needs both rows."""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        if viewport.height < 16:
            return 1
        return 3 if width < 180 and (viewport.height >= ROOMY_HEIGHT or self._reading) else 2

    @cached_property
    def _reading(self) -> str:
        """How the user's own file was read. A bundled problem has its description instead."""
        outline = self.timed.scenes[0].outline
        return "" if outline.description and outline.name in bundled() else outline.reading

    def draw(self, canvas: Canvas) -> None:
        scene, palette = self.timed.scenes[0], canvas.palette
        lines: list[list[Span]] = []
        if len(scene.timeline):
            rows = canvas.height - 1 if canvas.height == 3 or canvas.width >= 180 else canvas.height
            offer = invitation(scene.note, self.timed.playhead.feeds[0], self.timed.playhead.following)
            lines = _narration(scene.note, offer, canvas.theme, canvas.width - 4, max(rows, 1))
        about = wrapped(self._reading or _problem(scene), canvas.width - 2, canvas.height - len(lines))
        lines[:0] = [[(line, palette.muted)] for line in about]
        for y, line in enumerate(lines):
            canvas.write_spans(1, y, line)


def _problem(scene: Scene) -> str:
    outline = scene.outline
    if outline.description:
        return outline.description
    cases = f", judged on {counted(outline.cases, 'case')}" if outline.cases else ""
    return f"{'Another program’s' if outline.outside else 'A population of'} {outline.individuals}{cases}."


def invitation(note: Note, feed: Feed, at_present: bool) -> str:
    """The keys that answer a note, as far as this run takes any."""
    outline = feed.timeline.header.outline
    if outline.outside:
        return ""
    key = treatment_keys(outline).get(note.advice or "")
    if feed.steerable and at_present:
        if note.setting:
            change = ", ".join(f"{name.replace('_', ' ')} = {value}" for name, value in note.setting.items())
            return f"Press y to set {change}."
        if key:
            return f"Press {key} for {note.advice}, or v to race."
    elif key:
        return f"Press {'b ' if feed.live else ''}{key} to branch under {note.advice}, or v to race."
    return ""


def _narration(note: Note, offer: str, theme: Theme, width: int, rows: int) -> list[list[Span]]:
    """The offer is never cut short or broken; the note is, if they do not both fit."""
    texts = wrapped(note.text, width, rows) or [""]
    if offer and cell_len(texts[-1]) + 1 + len(offer) > width:
        if len(texts) < rows:
            texts.append("")
        else:
            texts[-1] = shorten(texts[-1], width - len(offer) - 1)
    colour, text = theme.tone(note.tone), theme.palette.text
    lines: list[list[Span]] = [[("  ", text), (line, text)] for line in texts]
    lead, colon, rest = texts[0].partition(":")
    lines[0] = [(f"{TONE_GLYPHS[note.tone]} {lead}{colon}", Ink(colour, bold=True)), (rest, text)]
    if offer:
        lines[-1] += [(" " if texts[-1] else "", text), (offer, Ink(text, bold=True))]
    return lines


def run_facts(scene: Scene, position: list[Fact], pending: Values, theme: Theme) -> list[Fact]:
    palette, timeline, strong = theme.palette, scene.timeline, Ink(theme.palette.text, bold=True)
    treatment = scene.frame.treatment if len(timeline) else str(timeline.header.settings.get("treatment", ""))
    rule = shorten(treatment, 16)
    if (coming := str(pending.get("treatment", treatment))) != treatment:
        rule += f" → {coming}"
    chip = (f" {rule} ", Ink(palette.background, palette.text, bold=True)) if theme.colour else (rule, strong)
    facts = [Fact([(shorten(scene.outline.name, 24), strong)], 2), Fact([chip]), *position]
    if not len(timeline):
        return facts
    frame = scene.frame
    error: list[Span] = [
        ("unused " if scene.outline.species else "error ", palette.muted),
        (scene.error_text(frame.best_error), strong),
    ]
    if not scene.outline.offers.cases:
        error = [("fitness ", palette.muted), (fitness_text(frame.best_fitness), strong)]
    facts.append(Fact(error, 5 if scene.outline.species else 3))
    if scene.note.headline and not scene.outline.species and not scene.note.headline.startswith("solution"):
        facts.append(Fact([(scene.note.headline, palette.bad if scene.note.tone == "bad" else palette.text)], 4))
    elif frame.lost_cases:
        facts.append(Fact([(f"{counted(frame.lost_cases, 'case')} lost", palette.bad)], 4))
    if frame.invalid:
        facts.append(Fact([(f"{frame.invalid:,} invalid", palette.bad)]))
    reached = timeline.tally.outcome.as_of(scene.cursor).milestones
    if reached or scene.outline.landscape or scene.outline.has_formula:
        facts.append(Fact([outcome_so_far(scene, theme)]))
    elif scene.outline.offers.cases:  # with one fitness there may be no goal to meet
        facts.append(Fact([outcome_so_far(scene, theme)], 6))
    if parent := timeline.header.parent:
        facts.append(Fact([(f"branched at {parent.generation:,}", palette.muted)], 5))
    if not scene.outline.outside:
        facts += _selection(scene, palette.muted)
    return [*facts, Fact([(f"population {frame.population:,}", palette.muted)], 9)]


def _selection(scene: Scene, colour: str) -> list[Fact]:
    """Tournaments stay on the line wherever they may be why a species is lost."""
    settings = msgspec.convert(scene.timeline.settings_at(scene.cursor), type(scene.timeline.settings))
    treatment = scene.frame.treatment
    if treatment not in TREATMENTS or "selection" not in TREATMENTS[treatment].used_settings(settings):
        return []
    if not settings.in_tournaments:
        return [Fact([(f"{settings.selection} selection", colour)], 8)]
    name = "tournaments" if settings.selection == "tournament" else f"{settings.selection} tournaments"
    explains = scene.outline.species or scene.note.setting
    return [Fact([(f"{name} of {settings.tournament_size}", colour)], 0 if explains else 7)]


def outcome_so_far(scene: Scene, theme: Theme) -> Span:
    """Fitted and solved, or for species the extinctions, as of the cursor."""
    palette = theme.palette
    outcome = scene.timeline.tally.outcome.as_of(scene.cursor)
    passed = outcome.milestones
    if scene.outline.landscape:
        held, peaks = scene.frame.peaks_held or 0, len(scene.outline.landscape.peaks)
        return f"{peaks_text(held, peaks)} held", Ink(palette.good if held == peaks else palette.text, bold=True)
    if outcome.fitted_at is None and (found := scene.timeline.champion_at(scene.cursor)):
        fit = found[1].fit
        if fit and fit.test_r2 is not None:
            return f"held-out R² {r2_text(fit.test_r2)}", palette.text
    if not scene.outline.species:
        text = progress_text(outcome.fitted_at, outcome.solved_at)
        if outcome.solved_at is None:
            return text, palette.text if passed else palette.muted
        if scene.frame.solved:
            return text, Ink(palette.good, bold=True)
        return f"solution of gen {outcome.solved_at:,} lost", Ink(palette.bad, bold=True)
    if not passed:
        return "no species extinct", palette.muted
    others = scene.timeline[0].niche_count - scene.frame.niche_count - 1
    more = f" (+{others:,})" if others else ""
    return f"{shorten(passed[-1].species, 12)} extinct at {passed[-1].generation:,}{more}", Ink(palette.bad, bold=True)
