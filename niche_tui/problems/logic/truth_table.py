"""Reading a Boolean function from a table with a row for each case."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from niche_tui.common.checking import checked
from niche_tui.common.errors import InputError
from niche_tui.problems.logic.function import check_inputs
from niche_tui.problems.problem import Name
from niche_tui.tables.cells import folded, numbers_in
from niche_tui.tables.formats import read_sheet
from niche_tui.tables.sheets import Sheet

WORDS = {word: bit for bit, words in enumerate(("0 false f no n", "1 true t yes y")) for word in words.split()}


class _Keys(Struct):
    truth_table: str
    inputs: list[Name] = []
    target: str | int = ""  # here the name or number of a column


def with_truth_table(contents: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A problem file's contents, with the `inputs` and `outputs` of the truth table that it names, if any."""
    if "truth_table" not in contents:
        return contents
    keys = checked(contents, _Keys)
    sheet = read_sheet(folder / keys.truth_table)
    if not sheet.header and any(_bit(cell) is None for cell in sheet.rows[0].cells):
        sheet.take_header()
    if not sheet.header and len(keys.inputs) != len(sheet.names) - 1:
        raise InputError(f"{sheet.path} has no header. Add one, or name all but its last column in inputs.")
    places = [sheet.column(name) if sheet.header else i for i, name in enumerate(keys.inputs)]
    others = [i for i in range(len(sheet.names)) if i not in places]
    goal = others[0] if len(others) == 1 and not keys.target else sheet.target(str(keys.target), 'target = "..."')
    if goal in places:
        raise InputError(f"The target, {sheet.names[goal]}, cannot also be an input.")
    places = places or [i for i in others if i != goal]
    inputs = keys.inputs or [sheet.names[i].replace(" ", "_") for i in places]
    check_inputs(inputs)
    return contents | {"inputs": inputs, "target": "", "outputs": _outputs(sheet, inputs, places, goal)}


@lru_cache
def _bit(cell: str) -> int | None:
    number = numbers_in([cell], "," if "," in cell else ".").get(cell)
    return int(number == 1) if number in (0, 1) else WORDS.get(folded(cell))


def _outputs(sheet: Sheet, inputs: list[str], places: list[int], goal: int) -> str:
    def bit(row: int, column: int) -> int:
        if (value := _bit(cell := sheet.rows[row].cells[column])) is None:
            raise InputError(f"{sheet.place(row)}: {sheet.names[column]} must be 0 or 1, not '{cell}'.")
        return value

    row_of: dict[int, int] = {}
    for row in range(len(sheet.rows)):
        case = sum(bit(row, column) << shift for shift, column in enumerate(reversed(places)))
        if bit(row, goal) != bit(earlier := row_of.setdefault(case, row), goal):
            line = sheet.rows[earlier].line
            raise InputError(f"{sheet.place(row)}, has the inputs of line {line} but another output.")
    cases = range(1 << len(inputs))
    if (absent := next((case for case in cases if case not in row_of), None)) is not None:
        example = " ".join(f"{name}={digit}" for name, digit in zip(inputs, f"{absent:0{len(inputs)}b}", strict=True))
        raise InputError(f"{sheet.path} has {len(row_of):,} of the {len(cases):,} cases. Add a row for {example}.")
    return "".join(str(bit(row_of[case], goal)) for case in cases)
