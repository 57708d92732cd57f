"""The best answer so far, as lines of text."""

from rich.cells import cell_len

from niche_tui.charts.scene import Scene
from niche_tui.charts.theme import Palette
from niche_tui.common.records import Champion, Rule
from niche_tui.common.text import fitness_text, percent, recall_text
from niche_tui.sessions.timeline import Timeline
from niche_tui.tui.drawing.canvas import Ink, Span, span_width, wrapped
from niche_tui.tui.program_layout import highlighted, is_program, laid_out

Line = list[Span]


def answer_lines(scene: Scene, palette: Palette, width: int, room: int) -> list[Line]:
    """How good it is, and then as much of it as fits in `room` lines."""
    found = scene.timeline.champion_at(scene.cursor)
    if not found or room <= 0:
        return []
    generation, champion = found
    scores = _scores(scene, champion, generation, width)
    lines: list[Line] = [[(line, palette.muted)] for line in scores]
    left = room - len(lines)
    if left <= 0:
        return lines[:room]
    if champion.rules:
        lines += _rule_lines(champion.rules, palette, width, left)
    else:
        lines += _text_lines(champion.text, palette, width, left)
    return lines[:room]


def _scores(scene: Scene, champion: Champion, generation: int, width: int) -> list[str]:
    facts, recall = [f"best so far: {scene.error_text(champion.error)} error"], []
    if champion.fitness is not None:
        facts = [f"best so far: {fitness_text(champion.fitness)}"]
    if accuracy := champion.accuracy:
        rows, share = ("training", accuracy.training) if accuracy.test is None else ("held-out", accuracy.test)
        facts = [f"{rows} accuracy {percent(share)}", f"baseline {percent(accuracy.baseline)}"]
        recall = wrapped(f"recall {recall_text(accuracy.recall)}", width, 2)
    elif champion.check_error is not None:
        rows = "held-out" if scene.outline.offers.held_out else "check"
        facts.append(f"{rows} error {scene.error_text(champion.check_error)}")
    first = _first_as_good(scene.timeline, champion, generation)
    if len(line := " · ".join([*facts, f"gen {first:,}"])) <= width:
        smaller = [f"a smaller one in gen {generation:,}"] if first < generation else []
        return [line, *smaller, *recall]
    for line in (" · ".join(facts), ", ".join(facts)):
        if len(line) <= width:
            return [line, *recall]
    return facts + recall


def _first_as_good(timeline: Timeline, champion: Champion, generation: int) -> int:
    """The generation of the first best answer that differs from this one only in being larger."""
    while found := timeline.champion_at(generation - 1):
        earlier = found[1]
        tied = earlier.error == champion.error if champion.fitness is None else earlier.fitness == champion.fitness
        if not tied or earlier.check_error != champion.check_error or earlier.size <= champion.size:
            break
        generation = found[0]
    return generation


def _text_lines(text: str, palette: Palette, width: int, room: int) -> list[Line]:
    lines = laid_out(text, width) if len(text) < width * room else []
    if not 0 < len(lines) <= room:
        lines = wrapped(text, width, room)
    if is_program(text):
        return [highlighted(line, palette) for line in lines]
    return [[(line, palette.text)] for line in lines]


def _rule_lines(rules: list[Rule], palette: Palette, width: int, room: int) -> list[Line]:
    """A rule's record stands at the right of its last line."""
    lines: list[Line] = []
    for shown, rule in enumerate(rules):
        record = f"{rule.right:,} of {rule.covers:,} right" if rule.covers else ""
        clauses = _clauses(rule, palette, default=shown == len(rules) - 1, alone=len(rules) == 1)
        own = _broken(clauses, width, cell_len(record) + 1)
        if record:
            if span_width(own[-1]) + cell_len(record) >= width:
                own.append([])
            own[-1].append((record.rjust(width - span_width(own[-1])), palette.muted))
        more = len(rules) - shown
        if len(lines) + len(own) + (1 if more > 1 else 0) > room:
            return [*lines, [(f"… {more} more; f fills", palette.muted)]]
        lines += own
    return lines


def _clauses(rule: Rule, palette: Palette, *, default: bool, alone: bool) -> list[Line]:
    from niche_tui.tables.rule_lists import condition_text

    outcome: Span = (rule.outcome, Ink(palette.text, bold=True))
    if default:
        return [[("ALWAYS " if alone else "ELSE ", palette.muted), outcome]]
    texts = [condition_text(condition) for condition in rule.conditions] or ["anything"]
    clauses: list[Line] = [
        [("AND " if place else "IF ", palette.muted), (text, palette.text)] for place, text in enumerate(texts)
    ]
    return [*clauses, [("THEN ", palette.muted), outcome]]


def _broken(clauses: list[Line], width: int, spare: int) -> list[Line]:
    """Lines break between clauses, and all but the first are indented. The last clause wants `spare` cells after it."""
    lines = [clauses[0]]
    for clause in clauses[1:]:
        ink, room = clause[0][1], width - spare if clause is clauses[-1] else width
        if span_width(lines[-1]) + 1 + span_width(clause) <= room:
            lines[-1] += [(" ", ink), *clause]
        else:
            lines.append([("  ", ink), *clause])
    return lines
