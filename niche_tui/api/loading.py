"""Opening a saved file, from Python."""

import os

from niche_tui.api.comparing import ComparisonResult
from niche_tui.api.running import RunResult
from niche_tui.common.checking import named_path
from niche_tui.comparisons.files import read_comparison
from niche_tui.sessions.reading import read_session


def load(path: str | os.PathLike[str]) -> RunResult | ComparisonResult:
    """A session or a comparison, as it stands now. Nothing in it is ever executed."""
    path = named_path(path)
    if comparison := read_comparison(path):
        return ComparisonResult(comparison, path)
    return RunResult.of(read_session(path))
