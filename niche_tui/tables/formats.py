"""Telling a table's format by its contents, since files go by many names."""

import gzip
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from niche_tui.common.checking import named_path
from niche_tui.common.errors import InputError
from niche_tui.tables.cells import tidy
from niche_tui.tables.data_frames import read_data_frame
from niche_tui.tables.delimited import read_delimited
from niche_tui.tables.options import Source
from niche_tui.tables.sheets import KINDS_READ, MAX_BYTES, MAX_ROWS, Sheet, too_large

# How files start that can pass for tables, because their lines happen to split evenly.
OTHER_FORMATS = {
    "a PLA file": r"\.(i|o|type|model)\s+\w+$",
    "a BNF grammar": r"\S+\s*::=",
    "JSON": r'[\[{]$|\[?\s*\{\s*"|\[\s*\[',
    "XML or HTML": r"<(\?xml|!doctype|html|table)",
}


def read_sheet(source: Source, missing: Sequence[str] | None = None, lone_name: str = "") -> Sheet:
    """`missing` replaces the format's words for a missing value. A file headed `lone_name` has only that column."""
    sheet = _sheet(named_path(source), lone_name) if isinstance(source, str | os.PathLike) else read_data_frame(source)
    if missing is not None:
        sheet.missing = [tidy(word).lower() for word in missing]
        if sheet.is_arff:
            sheet.missing.append("?")  # part of ARFF's syntax
    return sheet


def _sheet(path: Path, lone_name: str) -> Sheet:
    if os.path.isfile(path) and zipfile.is_zipfile(path):  # noqa: PTH113 - never raises, so open names the fault
        from niche_tui.tables.workbooks import read_workbook

        return read_workbook(path)
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. {KINDS_READ}") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(text) > MAX_BYTES or text.count("\n") > 2 * MAX_ROWS:
        raise too_large(path)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}, has a NUL character, so it is not plain text. {KINDS_READ}")
    text = unicodedata.normalize("NFC", text)

    lines = (line.strip() for line in text.split("\n"))
    opening = next((line for line in lines if line and not line.startswith(("%", "#"))), "")[:200].lower()
    if opening.split()[:1] == ["@relation"]:
        from niche_tui.tables.arff_files import read_arff

        return read_arff(path, text)
    for name, start in OTHER_FORMATS.items():
        if re.match(start, opening):
            raise InputError(f"{path} looks like {name}, not a table. {KINDS_READ}")
    return read_delimited(path, text, lone_name)
