"""Weka's ARFF files, read by liac-arff.

It refuses date attributes and tabs in declarations, and it truncates what is declared an integer. So it is given
plainer declarations, in which all but nominal attributes are strings, and their names and kinds are kept here.
"""

import csv
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path

import arff

from niche_tui.common.errors import InputError
from niche_tui.tables.sheets import MAX_CELLS, MAX_ROWS, Sheet, gather, too_large

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"\S+\s+({QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|([a-zA-Z]+)(.*))")
NOMINAL_VALUE = re.compile(rf"""{QUOTED}|[^\s,'"]+""")
KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}
# The letters of a Java date format as strptime has them. A run of letters that is not here counts as one letter.
DATE_FIELDS = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "E": "%a", "EEEE": "%A", "'": ""},
    **{"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "X": "%z", "Z": "%z"},
}


class _PlainFile:
    """The lines that liac-arff is given, and what was declared in those that it has taken."""

    def __init__(self, text: str) -> None:
        self.lines = [line.strip() for line in text.split("\n")]
        self.taken = 0
        self.names: list[str] = []
        self.kinds: dict[int, str] = {}
        self.date_formats: dict[int, str] = {}

    def __iter__(self) -> Iterator[str]:
        in_data = False
        for line in self.lines:
            self.taken += 1
            if in_data:
                yield line
            elif line.lower().startswith("@relation"):
                yield "@relation table"
            elif line.lower().startswith("@attribute"):
                yield f"@attribute line{self.taken} {self._declare(line)}"
            else:
                in_data = line.lower().startswith("@data")
                yield line

    def _declare(self, line: str) -> str:
        if not (found := ATTRIBUTE.match(line)):
            raise arff.BadAttributeFormat
        name, values, kind, rest = found.groups()
        column = len(self.names)
        if name.startswith(("'", '"')):  # names are quoted as values are
            name = arff.loads(f"@relation r\n@attribute name string\n@data\n{name}")["data"][0][0]
        self.names.append(name)
        if values is not None:
            self.kinds[column] = "category"
            # Without the spaces and a plain last value, the library's check of a list can take exponential time.
            return "{" + ", ".join([*NOMINAL_VALUE.findall(values), "?"]) + "}"
        if kind.lower() not in KINDS:
            raise arff.BadAttributeType
        self.kinds[column] = KINDS[kind.lower()]
        if kind.lower() == "date" and (form := rest.partition("%")[0].strip().strip("\"'")):
            self.date_formats[column] = _strptime_format(form)
        return "string"


def read_arff(path: Path, text: str) -> Sheet:
    file = _PlainFile(text)
    try:
        rows = gather(path, _numbered_rows(path, file))
    except arff.ArffException as error:
        # The library builds its message with %, which a % in the quoted value would upset.
        raise InputError(f"{path} is not valid ARFF. {error.message.replace('%d', str(file.taken))}") from None
    except InputError:
        raise
    except (ValueError, csv.Error, re.error) as error:
        raise InputError(f"{path}, line {file.taken}, is not valid ARFF: {error}.") from None
    sheet = Sheet(path, rows, remarks=["ARFF"], declared=file.kinds, is_arff=True, missing=["?"])
    sheet.take_header(may_repeat=False)
    return sheet


def _numbered_rows(path: Path, file: _PlainFile) -> Iterator[tuple[int, list[str]]]:
    """The names, then the data, with dates in ISO form."""
    data = arff.load(file, return_type=arff.DENSE_GEN)["data"]
    data_lines = sum(1 for line in file.lines[file.taken :] if line and not line.startswith("%"))
    if data_lines * len(file.names) > MAX_CELLS or data_lines > MAX_ROWS:
        raise too_large(path)
    yield file.taken, file.names
    for values in data:
        cells = ["?" if value is None else value for value in values]
        for i, form in file.date_formats.items():
            if cells[i] != "?":
                cells[i] = datetime.strptime(cells[i], form).isoformat(" ")
        yield file.taken, cells


def _strptime_format(java: str) -> str:
    runs = ("".join(letters) for _, letters in groupby(java))
    return "".join(DATE_FIELDS.get(run, DATE_FIELDS.get(run[0], run)) for run in runs)
