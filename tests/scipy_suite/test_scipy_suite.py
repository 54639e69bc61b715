"""SciPy's own tests, read from the installed package and run in a process of their own."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests import kinds

MODULES = ["scipy.signal.tests.test_upfirdn", "scipy.signal.tests.test_signaltools"]
SELECTION = "test_upfirdn or TestResample or resample_poly or TestDecimate"


@kinds.on("numpy", "emulated", "cupy", "torch", "torch_cuda")
def test_scipys_own_tests_pass(kind, tmp_path):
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
    command += ["-k", SELECTION, "--pyargs", *MODULES]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert int(re.search(r"passed on whitecap: (\d+)", done.stdout)[1]) > 300
