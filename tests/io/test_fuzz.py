"""Damaged files, addresses and servers, in one child process with limits on memory and time.

WHITECAP_FUZZ_CASES raises the number of cases. `python -m tests.io.fuzz 1 SEED` repeats one.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory needs Linux")
def test_any_input_is_read_or_refused_in_one_clear_line():
    count = os.environ.get("WHITECAP_FUZZ_CASES", "216")
    command = [sys.executable, "-m", "tests.io.fuzz", count]
    child = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert child.stdout == f"{count} of {count} cases passed\n", child.stdout + child.stderr
