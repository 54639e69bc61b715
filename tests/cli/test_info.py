import numpy as np
import scipy

from whitecap._core.settings import cache_directory, cpu_threads
from whitecap._interop import probe


def rows(outcome):
    assert (outcome.status, outcome.err) == (0, "")
    return {line[:10].strip(): line[10:] for line in outcome.out.splitlines()}


def test_info_lists_the_libraries_and_the_device(whitecap, device):
    found = rows(whitecap("info"))
    assert (found["NumPy"], found["SciPy"]) == (np.__version__, scipy.__version__)
    assert found["Cache"] == str(cache_directory())
    assert f", {cpu_threads()} thread" in found["CPU"]
    if device == "cuda":
        assert found["GPU 0"] == probe.gpu_descriptions()[0]
        assert "cupy" in found["CuPy"]
        assert found["Driver"].startswith("supports CUDA")


def test_info_says_why_the_gpu_is_unusable(whitecap, no_gpu):
    assert rows(whitecap("info"))["GPU"] == f"not usable: {no_gpu}"
