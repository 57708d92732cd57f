"""A place for what a user's own code prints."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from niche_tui.common.processes import LOG_VARIABLE
from niche_tui.common.text import plain
from niche_tui.sessions.paths import FOLDER


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """So that stdout holds nothing but the result."""
    results = os.dup(1)
    sys.stdout.flush()
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


@contextmanager
def printing_to_log(saved: list[Path]) -> Iterator[None]:
    """For the processes started within this. If they print anything, it is kept beside the first of `saved`."""
    with tempfile.NamedTemporaryFile(prefix="niche-tui-", suffix=".log") as log:
        os.environ[LOG_VARIABLE] = log.name
        try:
            yield
        finally:
            del os.environ[LOG_VARIABLE]
            if os.fstat(log.fileno()).st_size:
                path = saved[0].with_suffix(".log") if saved else FOLDER / Path(log.name).name
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("ab") as kept:
                        shutil.copyfileobj(log, kept)
                    print(f"Printed     {plain(str(path))}")
