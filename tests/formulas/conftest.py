import csv
from pathlib import Path

import pytest


@pytest.fixture
def saved():
    """Writes columns, given by name, as a CSV file."""

    def save(columns, name="t.csv"):
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return name

    return save
