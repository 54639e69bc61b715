"""Eight threads call every function at once, each in a CUDA stream of its own."""

import contextlib
import functools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import whitecap
from benchmarks.checking import arrays_in
from benchmarks.namesakes import Data, package_of
from benchmarks.rows import NAMESAKES, OF_ONE_SIZE
from tests import every_function, kinds

_THREADS = 8
_SIZES = (40_000, 41_000)  # so that callers both share a cached plan and displace it


@pytest.fixture
def restless():
    """Threads take turns between almost any two lines."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def _own_stream(kind):
    return (
        sys.modules["cupy"].cuda.Stream(non_blocking=True)
        if kind.name == "cupy"
        else contextlib.nullcontext()
    )


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("name", sorted(NAMESAKES.keys() - OF_ONE_SIZE))
def test_callers_do_not_disturb_each_other(kind, name, restless):
    function = functools.partial(NAMESAKES[name], getattr(whitecap, package_of(name)))
    together = threading.Barrier(_THREADS, timeout=300)

    def results(size, wait=lambda: None):
        with _own_stream(kind):
            data = Data(kind.wrap, size, fixed=np.asarray)
            wait()
            found = arrays_in(function(data))
            return [whitecap.convert(each, "numpy") if hasattr(each, "get") else each for each in found]

    sizes = _SIZES * (_THREADS // len(_SIZES))
    with ThreadPoolExecutor(_THREADS) as callers:
        found = list(callers.map(functools.partial(results, wait=together.wait), sizes))
    alone = {size: results(size) for size in _SIZES}
    for size, each in zip(sizes, found, strict=True):
        every_function.assert_alike(each, alone[size])
