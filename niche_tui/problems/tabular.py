"""What the kinds of problem that learn from a user's table have in common."""

import os
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import msgspec
from msgspec import Meta, Struct, field

from niche_tui.common.arrays import Ints
from niche_tui.common.checking import checked
from niche_tui.common.errors import InputError
from niche_tui.common.records import Count
from niche_tui.common.text import counted
from niche_tui.problems import KINDS
from niche_tui.problems.problem import Problem
from niche_tui.tables import data_frames
from niche_tui.tables.columns import Table
from niche_tui.tables.options import Source, TableOptions
from niche_tui.tables.reading import read_table
from niche_tui.tables.splitting import split_rows

HeldOut = Annotated[float, Meta(ge=0, le=0.9)]


class Split(Struct, forbid_unknown_fields=True, frozen=True):
    seed: Count
    held_out: HeldOut


class TabularProblem(Problem, kw_only=True):
    """Its settings include `held_out`."""

    KIND: ClassVar[str]
    TARGET: ClassVar[str]  # the kind of column that it predicts

    table: str = ""
    target: str | int = ""
    ignore: list[str | int] = field(default_factory=list)
    test: str = ""
    no_header: bool = False
    kinds: dict[str, str] = field(default_factory=dict, name="as")
    missing: list[str] | None = None
    # The program fills in these two: what the files held, and how a run divided it.
    data: Table | None = None
    split: Split | None = None

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        keys = checked(contents, cls)
        if not keys.table:
            raise InputError('The key table is missing. Name the file of data, as in table = "data.csv".')
        test = folder / keys.test if keys.test else None
        ignore = list(map(str, keys.ignore))
        options = TableOptions(str(keys.target), ignore, test, keys.no_header, keys.kinds, keys.missing)
        return contents | {"data": msgspec.to_builtins(read_table(folder / keys.table, options, cls.TARGET))}

    @classmethod
    def of_file(cls, source: Source, options: TableOptions, data: Table | None = None) -> Self:
        """`data` is what the file holds, if it has been read already."""
        data, path = data or read_table(source, options, cls.TARGET), _path_of(source)
        test = "" if options.test is None else _path_of(options.test).name
        return cls(kind=cls.KIND, name=path.stem[:200], table=path.name, test=test, data=data)

    def for_run(self, settings: Any) -> Self:
        split = Split(settings.seed or 0, settings.held_out)
        return self if split == self.split else msgspec.structs.replace(self, split=split)

    def examples(self) -> Table:
        if not self.data:
            raise InputError("The table's data is missing.")
        return self.data

    @cached_property
    def divided(self) -> tuple[Ints, Ints]:
        """The training rows and the held-out rows."""
        split = self.split or Split(0, 0.0)
        return split_rows(self.examples(), split.held_out, split.seed)

    def remarks(self) -> tuple[str, str]:
        """What the kind adds to the account of the training rows, and of the held-out rows."""
        raise NotImplementedError

    def reading(self) -> str:
        """What was read and, once that is known, which rows are held out."""
        table = self.examples()
        if not table.test_rows and not self.split:
            return table.account
        (training, held_out), (on_training, on_held_out) = self.divided, self.remarks()
        words = f"{table.account} Training on {counted(len(training), 'row')}{on_training}; "
        if not len(held_out):
            return words + "none held out."
        source = f" of {Path(self.test).name}" if table.test_rows else " held out"
        return words + f"testing on {len(held_out):,}{source}{on_held_out}."


def open_table(source: Source, options: TableOptions) -> Problem:
    """As the kind of problem that predicts the table's target."""
    data = read_table(source, options)
    wanted = "category" if data.target.categories else "number"
    forms = (KINDS[name].form_for({"table": ""}) for name in KINDS)
    form = next(form for form in forms if issubclass(form, TabularProblem) and wanted == form.TARGET)
    return form.of_file(source, options, data)


def _path_of(source: Source) -> Path:
    return Path(source) if isinstance(source, str | os.PathLike) else data_frames.NAME
