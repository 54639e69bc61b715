import pytest

from tests.processes import printed

CHECK = """
import numpy as np, scipy.signal
from whitecap import signal
def check():
    x = np.random.default_rng(0).standard_normal((3, 300_001))
    for axis in (1, 0):
        x = np.ascontiguousarray(np.moveaxis(x, 1, axis))
        assert np.allclose(signal.resample_poly(x, 2, 3, axis), scipy.signal.resample_poly(x, 2, 3, axis))
    print("right", flush=True)
"""


@pytest.mark.parametrize("features", ["", "+avx512f"], ids=["narrow", "wide"])
def test_either_vector_width(features):
    # Only whitecap sees the claimed features, so the code still suits this processor.
    setup = f"""
import numba
numba.config.CPU_FEATURES = {features!r}
from whitecap._backends.cpu import tuning
numba.config.CPU_FEATURES = None
print(tuning.VECTOR_BYTES)
"""
    assert printed(setup + CHECK + "check()") == ["128" if features else "64", "right"]
