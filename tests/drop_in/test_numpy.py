"""`whitecap.numpy` on the CPU, and the choice of device."""

import numpy as np
import pytest

from tests.processes import python
from whitecap._interop import gpu
from whitecap.numpy import _device, asnumpy

ON_THE_CPU = """
import importlib, sys
import whitecap.numpy
assert "cupy" not in sys.modules and "numba" not in sys.modules
import whitecap.numpy.linalg, whitecap.numpy.lib.stride_tricks as tricks, whitecap.numpy.polynomial.chebyshev
from whitecap.numpy.fft import rfft
from whitecap.numpy.typing import NDArray
from whitecap.numpy import testing, ma
import numpy, whitecap
assert rfft is numpy.fft.rfft and tricks is numpy.lib.stride_tricks and NDArray is numpy.typing.NDArray
assert testing is numpy.testing and ma is numpy.ma and whitecap.numpy.__version__ == numpy.__version__
for name in ("numpy", "numpy.linalg", "numpy.fft", "numpy.random"):
    theirs, ours = importlib.import_module(name), importlib.import_module(f"whitecap.{name}")
    exec(f"from whitecap.{name} import *", starred := {})
    assert all(starred[each] is getattr(ours, each) is getattr(theirs, each) for each in theirs.__all__)
    assert theirs.__name__ == theirs.__spec__.name == name
assert set(dir(whitecap.numpy)) - set(dir(numpy)) <= {"asnumpy", *numpy.__all__}
assert not hasattr(whitecap.numpy, "nonsense")
try:
    import whitecap.numpy.nonsense
except ModuleNotFoundError as error:
    print(error)
"""


def test_on_the_cpu_every_name_and_import_gives_numpys_own():
    process = python("-W", "error", "-c", ON_THE_CPU, WHITECAP_DEVICE="cpu")
    assert (process.stderr, process.stdout) == ("", "No module named 'whitecap.numpy.nonsense'\n")


def test_asnumpy_copies_nothing_on_the_host():
    x = np.arange(3)
    assert asnumpy(x) is x
    np.testing.assert_array_equal(asnumpy([x, x]), np.stack([x, x]), strict=True)
    assert type(asnumpy(2.5)) is np.ndarray


def reason_for_cpu(monkeypatch, variable, problem):
    monkeypatch.setenv("WHITECAP_DEVICE", variable)
    monkeypatch.setattr(gpu, "problem", lambda: problem)
    return _device.reason_for_cpu.__wrapped__()


@pytest.mark.parametrize(
    ("variable", "problem", "reason"),
    [
        ("", None, None),
        ("auto", "no driver", "no driver"),
        ("CUDA", None, None),
        ("cpu", None, "WHITECAP_DEVICE is cpu"),
    ],
)
def test_the_best_device_is_taken_unless_one_is_named(monkeypatch, variable, problem, reason):
    assert reason_for_cpu(monkeypatch, variable, problem) == reason


def test_a_device_that_cannot_be_had_is_an_error(monkeypatch):
    with pytest.raises(ValueError, match="WHITECAP_DEVICE must be auto, cpu or cuda, not 'gpu'"):
        reason_for_cpu(monkeypatch, "gpu", None)
    with pytest.raises(RuntimeError, match="WHITECAP_DEVICE is cuda, but the GPU cannot be used: no driver"):
        reason_for_cpu(monkeypatch, "cuda", "no driver")
