"""`niche-tui list`"""

from collections.abc import Iterable

from niche_tui.common.text import plain
from niche_tui.treatments import TREATMENTS


def listing() -> None:
    """Show the bundled problems, the treatments and the saved sessions."""
    from niche_tui.catalogue import glance
    from niche_tui.problems.bundle import bundled
    from niche_tui.problems.files import load_problem
    from niche_tui.sessions.paths import FOLDER, saved_sessions

    _section("Problems", ((name, load_problem(name).description) for name in bundled()))
    _section("\nTreatments", ((name, kind.SUMMARY) for name, kind in TREATMENTS.items()))
    sessions = [
        (str(entry.path), " · ".join(filter(None, [entry.problem, entry.treatments, entry.outcome])))
        for entry in map(glance, saved_sessions())
    ]
    _section("\nSessions", sessions or [(f"none yet in {FOLDER}/", "")])


def _section(title: str, rows: Iterable[tuple[str, str]]) -> None:
    from rich.padding import Padding
    from rich.table import Column, Table

    from niche_tui.cli.reports import console

    table = Table.grid(Column(style="cyan", no_wrap=True, overflow="fold"), Column(overflow="fold"), padding=(0, 2))
    for row in rows:
        table.add_row(*map(plain, row))
    shell = console()
    shell.width = shell.width if shell.is_terminal else 1000  # a line a row, for grep
    shell.print(title, style="bold")
    shell.print(Padding(table, (0, 0, 0, 2), expand=False))
