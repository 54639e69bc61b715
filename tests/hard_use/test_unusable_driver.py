"""A driver that loads but does not work, as after an upgrade with no restart."""

import subprocess
import sys

import pytest

from tests import emulator
from tests.processes import python

_DRIVER = """
extern "C" int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
extern "C" int cuInit(unsigned) { return 803; }  // the library and the kernel module do not match
"""
_PROGRAM = """
import numpy as np, whitecap as wc, whitecap.compat.cusignal as cusignal
from whitecap.cli import _main

x = np.exp(0.25j * np.arange(100))
for needs_a_gpu in (lambda: wc.convert(x, "cupy"), lambda: wc.signal.ricker(5, 1, device="cuda")):
    try:
        needs_a_gpu()
    except RuntimeError as error:
        print("refused:", error)
with wc.offload():
    offloaded = wc.signal.fm_demod(x)
for result in (offloaded, wc.signal.fm_demod(x), cusignal.fm_demod(x), wc.numpy.full(99, 0.25)):
    assert type(result) is np.ndarray and np.allclose(result, 0.25)
_main()
"""


@pytest.mark.skipif(sys.platform != "linux" or not emulator.COMPILER, reason="needs Linux and a C++ compiler")
@pytest.mark.parametrize(
    ("version", "cause"), [(11040, "supports only CUDA 11.4"), (13000, "needs a restart")]
)
def test_the_cause_is_named_and_the_cpu_works(tmp_path, version, cause):
    pytest.importorskip("cupy", reason="without CuPy, that is the cause")
    build = [emulator.COMPILER, f"-DVERSION={version}", "-shared", "-fPIC", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run([*build, "-x", "c++", "-"], input=_DRIVER, text=True, check=True)
    done = python("-c", _PROGRAM, "info", LD_LIBRARY_PATH=str(tmp_path))
    assert done.returncode == 0, done.stderr
    naming_it = [line.split()[0] for line in done.stdout.splitlines() if cause in line]
    assert naming_it == ["refused:", "refused:", "GPU"], done.stdout
