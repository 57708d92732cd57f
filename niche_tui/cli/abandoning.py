"""What is left to do once a command has been ended in mid-work: `python -m niche_tui.cli.abandoning FORM FILE...`"""

import sys
from pathlib import Path

from niche_tui.cli.printing import print_summary
from niche_tui.common.errors import Failure
from niche_tui.common.text import plain
from niche_tui.sessions.abandoned import finish_abandoned, is_abandoned
from niche_tui.sessions.paths import shown_path


def finish_files(paths: list[Path], as_json: bool) -> int:
    """Finish the files that the command made, and say what there is. Gives the exit status."""
    try:
        for path in filter(Path.exists, paths):
            from niche_tui.comparisons.files import finish_abandoned_comparison

            finish_abandoned_comparison(path)
        stopped = [finish_abandoned(shown_path(path)) for path in paths if is_abandoned(path)]
    except Failure as failure:
        print(f"niche-tui: {plain(str(failure))}", file=sys.stderr)
        return 1
    if runs := list(filter(None, stopped)):
        for run in runs:
            print_summary(run.header, run.summary(), run.path, as_json)
    elif kept := ", ".join(str(shown_path(path)) for path in paths if path.exists()):
        print(plain(f"niche-tui: Stopped. What was recorded is in {kept}."), file=sys.stderr)
    else:
        print("niche-tui: Stopped before there was a result, so nothing was saved.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(finish_files(list(map(Path, sys.argv[2:])), sys.argv[1] == "json"))
