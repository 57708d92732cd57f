"""`niche-tui predict`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from niche_tui.common.text import plain


def predict(
    session: Annotated[Path, Argument(metavar="SESSION", help="A run on a table.")],
    table: Annotated[Path, Argument(metavar="TABLE", help="New rows, with or without the target column.")],
) -> None:
    """Apply a session's best answer to new rows, and print them as CSV with a last column, prediction."""
    from niche_tui.cli.resume import load_session
    from niche_tui.export.tidy import write_typed_rows

    found = load_session(session).predictions(table)
    for note in found.notes:
        print(plain(note), file=sys.stderr)
    rows = ([*row, str(value)] for row, value in zip(found.rows, found.values, strict=True))
    write_typed_rows(sys.stdout.buffer, [*found.names, "prediction"], rows)
