"""What the result of a run and of a comparison both have."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from niche_tui.charts.graphs import Graph
from niche_tui.common.checking import named_path
from niche_tui.common.errors import InputError, MissingLibrary, unknown
from niche_tui.common.spelling import option
from niche_tui.export.files import check_export, need_matplotlib, write_export
from niche_tui.export.tidy import Rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Result(ABC):
    path: Path | None
    """Where it is saved, if it is."""

    @property
    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def _tables(self) -> dict[str, Rows]:
        """By name, the default first. Raises InputError if there is nothing to show."""

    @abstractmethod
    def _figure(self) -> tuple[str, Sequence[Graph]]:
        """A title and the panels."""

    def _landscape_at(self, generation: int) -> Graph:
        """Only a result whose figure has a landscape is asked."""
        raise NotImplementedError

    def table(self, name: str | None = None) -> "DataFrame":
        """One of the tables that `export` writes."""
        rows = self._rows(name)
        if not find_spec("pandas"):
            raise MissingLibrary("A table", "pandas")
        import pandas

        return pandas.DataFrame(list(rows))

    def plot(self) -> "Figure":
        need_matplotlib()
        from niche_tui.export.figures import figure_of

        self._tables()
        return figure_of(*self._figure())

    def export(self, output: str | os.PathLike[str], table: str | None = None) -> None:
        """Write a table or the figure, as the name's ending asks. No file is overwritten."""
        path = named_path(output)
        as_table = check_export(path) == ".csv"
        if table and not as_table:
            raise InputError(f"{option('table')} chooses what goes into a .csv file; a figure shows all its panels.")
        rows = self._rows(table)
        title, graphs = ("", []) if as_table else self._figure()
        write_export(path, title, graphs, rows, self._landscape_at)

    def _rows(self, name: str | None) -> Rows:
        tables = self._tables()
        if (name := str(name or next(iter(tables))).lower()) not in tables:
            raise unknown("table", name, tables)
        return tables[name]
