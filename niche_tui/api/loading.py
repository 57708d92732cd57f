"""Opening a saved file, from Python."""

import os
from pathlib import Path

from niche_tui.api.comparing import ComparisonResult
from niche_tui.api.running import RunResult
from niche_tui.comparisons.files import read_comparison
from niche_tui.sessions.reading import read_session


def load(path: str | os.PathLike[str]) -> RunResult | ComparisonResult:
    """A session or a comparison, as it stands now. Nothing in it is ever executed."""
    if comparison := read_comparison(Path(path)):
        return ComparisonResult(comparison, Path(path))
    return RunResult.of(read_session(Path(path)))
