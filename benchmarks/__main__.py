"""`python -m benchmarks [SECTION]...` prints a table for each section, by default all. Use a quiet machine."""

import os
import sys
import tempfile
from contextlib import chdir

from benchmarks import ancestry, engine, futures, scaling, screen

SECTIONS = {
    "engine": engine.run,
    "screen": screen.run,
    "frames": scaling.frames,
    "scaling": scaling.run,
    "futures": futures.run,
    "ancestry": ancestry.run,
}

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users have their byte code cached
for name in sys.argv[1:] or SECTIONS:
    print(f"\n| {name.capitalize()} | Measured | Goal |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        SECTIONS[name]()
