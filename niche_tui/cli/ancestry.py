"""`niche-tui ancestry`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from niche_tui.cli import options
from niche_tui.cli.export import report_saved
from niche_tui.cli.resume import load_session
from niche_tui.cli.signals import stop_requests
from niche_tui.cli.user_code import printing_to_stderr
from niche_tui.common.text import plain as as_text

if TYPE_CHECKING:
    from niche_tui.charts.ancestry import Descent

PLOT_ROWS, MOST_STEPS = 20, 60
AT_HELP = "The generation whose best is traced. The last by default."
OUTPUT_HELP = "Also write a figure (.svg, .png, .pdf or .gif), or the ancestors as .csv. Never overwrites."


def ancestry(
    file: Annotated[Path, Argument(metavar="SESSION", help="It is run again, and is not changed.")],
    at: Annotated[int | None, Option(metavar="GEN", help=AT_HELP)] = None,
    problem: options.Code = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FIGURE", help=OUTPUT_HELP)] = None,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Show where the best individual came from: a run's clades, and the line of descent through them."""
    with printing_to_stderr():
        from niche_tui.cli.printing import print_json
        from niche_tui.export.files import check_export

        if output:
            check_export(output)
        run = load_session(file)
        with stop_requests() as stop:
            result = run.ancestry(at, problem=problem, stop=stop)
    if json:
        print_json(result.summary)
    else:
        _print_descent(result.descent, light=light, plain=plain)
    if output:
        result.export(output)
        report_saved(output)


def _print_descent(descent: "Descent", *, light: bool, plain: bool) -> None:
    from niche_tui.cli.reports import console, print_canvas, print_notes, shell_canvas
    from niche_tui.sessions.descent import score_name, score_text
    from niche_tui.tui.drawing.muller import draw_descent, legend

    shell, outline = console(), descent.outline
    shell.print(as_text(descent.title), style="bold", soft_wrap=True)
    canvas, key = (
        shell_canvas(PLOT_ROWS + len(outline.groups), light=light, plain=plain),
        shell_canvas(1, light=light, plain=plain),
    )
    draw_descent(canvas, descent)
    key.write_spans(0, 0, [span for item in legend(key.theme, descent) for span in (*item, ("  ", key.palette.text))])
    print_canvas(canvas)
    print_canvas(key)
    shell.print(f"\n{'gen':>7}{score_name(outline):>10}{'median':>10}", style="cyan")
    skipped = range(MOST_STEPS // 2, len(descent.steps) - MOST_STEPS // 2)
    for place, (ancestor, _, text) in enumerate(descent.steps):
        if place in skipped:
            if place == skipped.start:
                print_notes([f"{'…':>7}  {len(skipped):,} more, which --json lists"])
            continue
        score = score_text(outline, ancestor.error, ancestor.fitness)
        median = score_text(outline, ancestor.median_error, ancestor.median_fitness)
        worse = " (worse than the median)" if ancestor.worse_than_median else ""
        shell.print(f"{ancestor.generation:>7,}{score:>10}{median:>10}  {as_text(text)}{worse}", soft_wrap=True)
    shell.print()
    print_notes(descent.notes)
