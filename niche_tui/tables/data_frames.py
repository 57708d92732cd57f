"""A pandas DataFrame as a sheet, so that it is read as a file would be."""

from pathlib import Path
from typing import Any

from niche_tui.common.errors import InputError
from niche_tui.tables.cells import number_text, tidy
from niche_tui.tables.sheets import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Row, Sheet, too_large

NAME = Path("DataFrame")


def read_data_frame(frame: Any) -> Sheet:
    """Every row is kept, and only what pandas takes for missing is. The header is line 1."""
    if not (hasattr(frame, "columns") and hasattr(frame, "isna")):
        raise InputError(f"Give a name, a path or a pandas DataFrame, not {type(frame).__name__}.")
    if len(frame) > MAX_ROWS or len(frame.columns) > MAX_COLUMNS or frame.size > MAX_CELLS:
        raise too_large(NAME)
    columns = [list(map(_text, values.tolist(), values.isna().tolist())) for _, values in frame.items()]
    typed = [[str(name) for name in frame.columns], *map(list, zip(*columns, strict=True))]
    sheet = Sheet(NAME, [Row(line, list(map(tidy, row)), row) for line, row in enumerate(typed, 1)], missing=())
    sheet.declared = {place: "category" for place, kind in enumerate(frame.dtypes) if kind.name == "category"}
    sheet.take_header(may_repeat=False)
    return sheet


def _text(value: object, missing: bool) -> str:
    if missing:
        return ""
    return number_text(value) if isinstance(value, float) else str(value)
