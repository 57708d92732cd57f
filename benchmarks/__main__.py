"""`python -m benchmarks [engine] [screen] [scaling]` prints a Markdown table for each. Run it on a quiet machine."""

import os
import sys
import tempfile
from contextlib import chdir

from benchmarks import engine, scaling, screen

SECTIONS = {"engine": engine.run, "screen": screen.run, "scaling": scaling.run}

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users have their byte code cached
for name in sys.argv[1:] or SECTIONS:
    print(f"\n| {name.capitalize()} | Measured | Goal |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        SECTIONS[name]()
