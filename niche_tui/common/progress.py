"""A progress bar on stderr, in a terminal or a notebook, for work that turns out to be long."""

import sys
import threading

from tqdm import tqdm

from niche_tui.common.text import plain

QUIET_SECONDS = 0.5


class Progress(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # no thread of its own
    _lock = threading.RLock()  # the default is shared between processes, and starts one more to watch over it

    def __init__(self, title: str, total: int, shown: bool | None = None) -> None:
        """By default it is shown wherever someone is likely to be watching."""
        if shown is None:
            shown = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        form = "{desc} {bar} {n:,}/{total:,} {remaining}"
        options = {"delay": QUIET_SECONDS, "miniters": 0, "leave": False, "disable": not shown, "bar_format": form}
        super().__init__(desc=plain(title), total=total, **options)  # type: ignore[call-overload]

    def reach(self, done: int, title: str | None = None) -> None:
        if title is not None:
            self.set_description_str(plain(title), refresh=False)
        self.update(done - self.n)
