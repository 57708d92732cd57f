import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it; before numpy loads

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Sessions are saved under the working folder, so each test gets its own."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "NICHE_TUI_LIGHT", "NICHE_TUI_PLAIN"):
        monkeypatch.delenv(name, raising=False)
