"""Weka's ARFF files, read by liac-arff."""

import csv
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path

import arff

from niche_tui.common.errors import InputError
from niche_tui.tables.sheets import MAX_CELLS, MAX_ROWS, Sheet, gather, too_large

ATTRIBUTE = re.compile(r"""\S+\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(?:\{(.*)\}|([a-zA-Z]+)(.*))""")
KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}
# The letters of a Java date format as strptime has them. A run of letters that is not here counts as one letter.
DATE_FIELDS = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "E": "%a", "EEEE": "%A", "'": ""},
    **{"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "X": "%z", "Z": "%z"},
}


class _Decoder(arff.ArffDecoder):  # type: ignore[misc]
    """liac-arff refuses date attributes and tabs in declarations, and it truncates what is declared an integer.

    So it is told that all but nominal attributes are strings, and their declared kinds are kept here.
    """

    def __init__(self) -> None:
        super().__init__()
        self.kinds: list[str] = []
        self.date_formats: dict[int, str] = {}

    @property
    def line(self) -> int:
        return int(self._current_line)

    def _decode_relation(self, line: str) -> str:
        return ""

    def _decode_attribute(self, line: str) -> tuple[str, str | list[str]]:
        if not (found := ATTRIBUTE.match(line)):
            raise arff.BadAttributeFormat
        quoted_name, values, kind, rest = found.groups()
        name = arff._unquote(quoted_name) or ""
        if values is not None:
            self.kinds.append("category")
            return name, arff._parse_values(values.strip()) or [""]
        if kind.lower() not in KINDS:
            raise arff.BadAttributeType
        if kind.lower() == "date" and (form := rest.partition("%")[0].strip().strip("\"'")):
            self.date_formats[len(self.kinds)] = _strptime_format(form)
        self.kinds.append(KINDS[kind.lower()])
        return name, "STRING"


def read_arff(path: Path, text: str) -> Sheet:
    decoder = _Decoder()
    try:
        rows = gather(path, _numbered_rows(path, text, decoder))
    except arff.ArffException as error:
        error.line = decoder.line
        # The library builds its message with %, which a % in the quoted value would upset.
        raise InputError(f"{path} is not valid ARFF. {error.message.replace('%d', str(error.line))}") from None
    except InputError:
        raise
    except (ValueError, csv.Error, re.error) as error:
        raise InputError(f"{path}, line {decoder.line}, is not valid ARFF: {error}.") from None
    sheet = Sheet(path, rows, remarks=["ARFF"], declared=decoder.kinds, missing=["?"])
    sheet.take_header()
    return sheet


def _numbered_rows(path: Path, text: str, decoder: _Decoder) -> Iterator[tuple[int, list[str]]]:
    """The names, then the data, with dates in ISO form."""
    lines = [line.strip() for line in text.split("\n")]
    contents = decoder.decode(lines, return_type=arff.DENSE_GEN)
    data_lines = sum(1 for line in lines[decoder.line :] if line and not line.startswith("%"))
    if data_lines * len(decoder.kinds) > MAX_CELLS or data_lines > MAX_ROWS:
        raise too_large(path)
    yield decoder.line, [name for name, _ in contents["attributes"]]
    for values in contents["data"]:
        cells = ["?" if value is None else value for value in values]
        for i, form in decoder.date_formats.items():
            if cells[i] != "?":
                cells[i] = datetime.strptime(cells[i], form).isoformat(" ")
        yield decoder.line, cells


def _strptime_format(java: str) -> str:
    runs = ("".join(letters) for _, letters in groupby(java))
    return "".join(DATE_FIELDS.get(run, DATE_FIELDS.get(run[0], run)) for run in runs)
