"""SciPy's own tests, read from the installed package and run in processes of their own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import kinds

# The modules that reach our functions, and in how many cases at least.
MODULES = {
    "signaltools": 1900,
    "upfirdn": 290,
    "short_time_fft": 90,
    "czt": 150,
    "spectral": 120,
    "splines": 30,
    "peak_finding": 35,
    "waveforms": 20,
    "bsplines": 24,
    "savitzky_golay": 5,
    "result_type": 1,
}


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("module", MODULES)
def test_scipys_own_tests_pass(kind, module, tmp_path):
    search_path = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    environment = os.environ | {"SUITE_KIND": kind.name, "PYTHONPATH": search_path}
    environment.pop("SCIPY_ARRAY_API", None)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "tests.scipy_suite.plugin",
        "-p",
        "no:cacheprovider",
    ]
    command += ["--tb=short", "-m", "not slow", "--pyargs", f"scipy.signal.tests.test_{module}"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    print(*done.stdout.splitlines()[-2:])
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert int(re.search(r"passed on whitecap: (\d+)", done.stdout)[1]) >= MODULES[module]
