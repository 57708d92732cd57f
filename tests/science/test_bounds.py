import os
import subprocess
import sys

import pytest
from running import ROOT

KERNEL_TESTS = ["science/test_hits.py", "science/test_treatments.py", "science/test_programs.py", "rules"]


@pytest.mark.slow
def test_the_kernel_tests_pass_with_bounds_checks_on():
    """The checked kernels get a cache of their own, so that no run ever loads them by mistake."""
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(ROOT / ".bounds_cache")}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *(f"tests/{t}" for t in KERNEL_TESTS)]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
