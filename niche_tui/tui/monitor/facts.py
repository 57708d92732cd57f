"""The monitor's head line."""

from msgspec.structs import replace

from niche_tui.records import Values
from niche_tui.session.tally import outcome
from niche_tui.text import counted, percent
from niche_tui.tui.bars import Fact
from niche_tui.tui.drawing.canvas import Ink, Span, shorten
from niche_tui.tui.drawing.look import Look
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
                ("uncovered " if scene.outline.individuals == "species" else "best ", palette.muted),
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
    if scene.outline.tunable:
        scheme = f"tournaments of {settings.get('tournament_size')}"
        scheme = scheme if settings.get("selection") == "tournament" else "proportionate"
        scheme = "" if treatment == "lexicase" else f", {scheme}"
        facts.append(Fact([(f"population {frame.population:,}{scheme}", palette.muted)], 6))
    if parent := timeline.header.parent:
        facts.append(Fact([(f"branched at {parent.generation:,}", palette.muted)], 5))
    return facts


def outcome_so_far(scene: Scene, look: Look) -> Span:
    """Fitted and solved, or for species the extinctions, as of the cursor."""
    palette = look.palette
    passed = [milestone for milestone in scene.timeline.tally.milestones if milestone.generation <= scene.cursor]
    if scene.outline.individuals != "species":
        reached = {milestone.kind: milestone.generation for milestone in passed}
        ink = Ink(palette.good, bold=True) if "solved" in reached else Ink(palette.text if reached else palette.muted)
        so_far = replace(scene.timeline.summary(), fitted_at=reached.get("fitted"), solved_at=reached.get("solved"))
        return outcome(so_far), ink
    if not passed:
        return "no species extinct", palette.muted
    others = scene.timeline[0].niche_count - scene.frame.niche_count - 1
    more = f" (+{others:,})" if others else ""
    return f"{shorten(passed[-1].species, 12)} extinct at {passed[-1].generation:,}{more}", Ink(palette.bad, bold=True)
