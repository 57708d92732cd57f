"""Best and mean error, and the best answer so far."""

import re

from textual.geometry import Region

from niche_tui.common.text import counted, percent, recall_text
from niche_tui.tui.drawing.canvas import Canvas, Ink, wrapped
from niche_tui.tui.drawing.chart import as_percent
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.drawing.scales import round_top
from niche_tui.tui.program_layout import highlighted, laid_out
from niche_tui.tui.time_panel import TimePanel


class ErrorPanel(TimePanel):
    TITLE = "Error"
    GUIDE = (
        "Error is the share of all cases that an individual gets wrong, whatever the treatment. 'Best' is the best "
        "program, or the rule set. Species are judged as a team, by the resources that nobody uses. "
        "A run is fitted when a "
        "program gets right all that selection sees, which may be only a sample, and solved only when one is right "
        "on every case, including check cases that selection never sees."
    )

    def draw_scene(self, canvas: Canvas) -> None:
        scene, palette = self.scene, canvas.palette
        lines = {
            "team" if scene.outline.species else "best": ("best_error", palette.good),
            "mean": ("mean_error", palette.series[3]),
        }
        has_answer, rules = bool(scene.timeline.tally.champions), scene.outline.has_rules
        if canvas.height >= 18:
            top = min(1.0, round_top(scene.samples["best_error"], scene.samples["mean_error"], floor=0.1))
            used = (canvas.height * 2 // 5 if rules else canvas.height * 3 // 5) if has_answer else canvas.height - 3
            x, chart = 0, self.chart(canvas, top, y_format=as_percent, area=Region(0, 1, canvas.width, used - 1))
            self.trace_parent(chart, "best_error")
            for marker, (name, (figure, colour)) in enumerate(lines.items()):
                chart.line(scene.x, scene.samples[figure], colour, marker=marker)
                value = percent(getattr(scene.frame, figure)), Ink(colour, bold=True)
                x = canvas.write_spans(x, 0, [(f"{canvas.look.key(marker)} {name} ", colour), value]) + 3
            self.mark_time(chart)
        else:
            height = max(1, canvas.height // (8 if rules else 4) if has_answer else (canvas.height - 2) // 2)
            for place, (name, (figure, colour)) in enumerate(lines.items()):
                self._draw_sparkline(canvas, Region(0, place * height, canvas.width, height), name, figure, colour)
            used = 2 * height
        self._draw_answer(canvas, used + (canvas.height >= 12))

    def _draw_sparkline(self, canvas: Canvas, area: Region, name: str, figure: str, colour: str) -> None:
        scene, left = self.scene, 6 if area.height > 1 else 11
        top = round_top(scene.samples[figure], *([scene.parent.samples[figure]] if scene.parent else []), floor=0.1)
        canvas.write(0, area.bottom - min(area.height, 2), name, canvas.palette.muted)
        canvas.write(left - 6, area.bottom - 1, percent(getattr(scene.frame, figure)), Ink(colour, bold=True))
        plot = Plot(canvas, Region(left, area.y, area.width - left, area.height), scene.view, (0, top), self.now)
        canvas.write(left, area.bottom - 1, "▁" * plot.area.width, canvas.palette.surface)
        plot.stack(scene.x, [scene.samples[figure]], [canvas.look.fade(colour, 0.25)])
        self.trace_parent(plot, figure)
        self.mark_time(plot)

    def _draw_answer(self, canvas: Canvas, y: int) -> None:
        scene, palette = self.scene, canvas.palette
        if scene.outline.species:
            canvas.write_wrapped(
                y, f"{scene.frame.niche_count} of {len(scene.outline.species)} species survive.", palette.muted
            )
        if not (found := scene.timeline.champion_at(scene.cursor)):
            return
        generation, champion = found
        rules = scene.outline.has_rules
        facts = [f"best so far {percent(champion.error)}"]
        if accuracy := champion.accuracy:
            rows, share = ("training", accuracy.training) if accuracy.test is None else ("held-out", accuracy.test)
            facts = [f"{rows} accuracy {percent(share)}", f"baseline {percent(accuracy.baseline)}"]
        elif champion.check_error is not None:
            facts.append(f"{'held-out error' if rules else 'check'} {percent(champion.check_error)}")
        needed = len(facts)
        facts += [
            f"gen {generation:,}",
            *[counted(champion.size, scene.outline.size_unit)] * (champion.size > 0),
        ]
        while len(facts) > needed and len(" · ".join(facts)) > canvas.width:
            facts.pop()
        y = canvas.write_wrapped(
            y, (" · " if len(" · ".join(facts)) <= canvas.width else "\n").join(facts), palette.muted
        )
        for line in wrapped(f"recall {recall_text(accuracy.recall)}", canvas.width, 2) if accuracy else ():
            y = canvas.write_wrapped(y, line, palette.muted)
        room = canvas.height - y
        text = champion.text
        if rules and len(laid_out(text, canvas.width)) > room:
            text = re.sub(r"  \(covers .*", "", text)  # more of the rules matter more than their records
        lines = laid_out(text, canvas.width) if len(text) < canvas.width * room else []
        for row, line in enumerate(lines if 0 < len(lines) <= room else wrapped(text, canvas.width, room), y):
            canvas.write_spans(0, row, highlighted(line, palette))
