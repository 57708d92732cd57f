"""The monitor's head line."""

from niche_tui.charts.look import Look
from niche_tui.common.records import Values
from niche_tui.common.text import counted, percent
from niche_tui.sessions.tally import progress_text
from niche_tui.treatments import TREATMENTS
from niche_tui.tui.bars import Fact
from niche_tui.tui.drawing.canvas import Ink, Span, shorten
from niche_tui.tui.scene import Scene


def run_facts(scene: Scene, position: list[Fact], pending: Values, look: Look) -> list[Fact]:
    palette, timeline = look.palette, scene.timeline
    treatment = scene.frame.treatment if len(timeline) else str(timeline.header.settings.get("treatment", ""))
    rule: list[Span] = [(shorten(treatment, 16), Ink(look.treatment(treatment), bold=True))]
    if (coming := str(pending.get("treatment", treatment))) != treatment:
        rule += [(" → ", palette.muted), (coming, Ink(look.treatment(coming), bold=True))]
    facts = [Fact([(shorten(scene.outline.name, 24), Ink(palette.text, bold=True))], 2), Fact(rule), *position]
    if not len(timeline):
        return facts
    frame, lost = scene.frame, scene.frame.lost_cases
    facts.append(
        Fact(
            [
                ("uncovered " if scene.outline.species else "best ", palette.muted),
                (percent(frame.best_error), palette.text),
            ],
            4,
        )
    )
    facts.append(Fact([(f"{counted(lost, 'case')} lost", palette.bad if lost else palette.muted)], 1 if lost else 3))
    if frame.invalid:
        facts.append(Fact([(f"{frame.invalid:,} invalid", palette.bad)], 1))
    facts.append(Fact([outcome_so_far(scene, look)]))
    settings = timeline.settings_at(scene.cursor)
    if not scene.outline.outside:
        scheme = f"tournaments of {settings.get('tournament_size')}"
        scheme = scheme if settings.get("selection") == "tournament" else "proportionate"
        drawn = treatment in TREATMENTS and "selection" in TREATMENTS[treatment].used_settings(timeline.settings)
        scheme = f", {scheme}" if drawn else ""
        facts.append(Fact([(f"population {frame.population:,}{scheme}", palette.muted)], 6))
    if parent := timeline.header.parent:
        facts.append(Fact([(f"branched at {parent.generation:,}", palette.muted)], 5))
    return facts


def outcome_so_far(scene: Scene, look: Look) -> Span:
    """Fitted and solved, or for species the extinctions, as of the cursor."""
    palette = look.palette
    outcome = scene.timeline.tally.outcome.as_of(scene.cursor)
    passed = outcome.milestones
    if not scene.outline.species:
        ink = (
            Ink(palette.text if passed else palette.muted)
            if outcome.solved_at is None
            else Ink(palette.good, bold=True)
        )
        return progress_text(outcome.fitted_at, outcome.solved_at), ink
    if not passed:
        return "no species extinct", palette.muted
    others = scene.timeline[0].niche_count - scene.frame.niche_count - 1
    more = f" (+{others:,})" if others else ""
    return f"{shorten(passed[-1].species, 12)} extinct at {passed[-1].generation:,}{more}", Ink(palette.bad, bold=True)
