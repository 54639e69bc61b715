"""SciPy's own tests, read from the installed package and run in processes of their own."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import kinds

# The modules that reach our functions, and in how many cases at least.
MODULES = {
    "signal.signaltools": 1900,
    "signal.upfirdn": 290,
    "signal.short_time_fft": 90,
    "signal.czt": 150,
    "signal.spectral": 120,
    "signal.splines": 30,
    "signal.peak_finding": 35,
    "signal.waveforms": 20,
    "signal.bsplines": 24,
    "signal.savitzky_golay": 5,
    "signal.result_type": 1,
    "signal.whittaker": 30,
    "ndimage.filters": 2400,
    "ndimage.morphology": 1600,
    "ndimage.interpolation": 950,
    "ndimage.measurements": 110,
    "ndimage.fourier": 70,
    "ndimage.splines": 18,
    "ndimage.c_api": 3,
    "ndimage.datatypes": 1,
}


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("module", MODULES)
def test_scipys_own_tests_pass(kind, module, tmp_path):
    tests = "scipy." + module.replace(".", ".tests.test_")
    if module == "signal.whittaker" and not importlib.util.find_spec(tests):
        pytest.skip("these tests came with SciPy 1.18")
    search_path = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    environment = os.environ | {"SUITE_KIND": kind.name, "PYTHONPATH": search_path}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # other packages' plugins take seconds to load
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
    command += ["--tb=short", "-m", "not slow", "--pyargs", tests]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    print(*done.stdout.splitlines()[-2:])
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert int(re.search(r"passed on whitecap: (\d+)", done.stdout)[1]) >= MODULES[module]
