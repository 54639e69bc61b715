"""Random functions over every dtype and odd layouts give NumPy's answer."""

import numpy as np
import pytest

import whitecap

from .devices import on
from .random_functions import RandomFunction, quietly

_ROUNDINGS = 8


def check(device, seed, length):
    function = RandomFunction(seed, length)
    theirs, ours = [x.copy() for x in function.buffers], [device.put(x) for x in function.buffers]
    with quietly():
        expected = function(*function.arguments(theirs))
        result = whitecap.fuse(function)(*function.arguments(ours))
    try:
        device.assert_same(result, expected, _ROUNDINGS)
        device.assert_same(ours, theirs)
        for x, y in zip(result, expected, strict=True) if not device.is_gpu else ():
            if isinstance(y, np.ndarray):
                assert (x.flags.c_contiguous, x.flags.writeable) == (y.flags.c_contiguous, y.flags.writeable)
                assert [np.shares_memory(x, each) for each in ours] == [
                    np.shares_memory(y, z) for z in theirs
                ]
    except AssertionError as error:
        error.add_note("\n".join(map(str, [f"seed {seed}", *function.statements])))
        raise


@on("numpy-interpreted", "numpy-once", "emulated-interpreted")
@pytest.mark.parametrize("batch", range(3))
def test_plans(device, batch, request):
    first = 1000 * request.node.callspec.indices["device"] + 50 * batch
    for seed in range(first, first + 50):
        check(device, seed, length=16)


@on("numpy")
@pytest.mark.parametrize("seed", range(30))
def test_cpu_kernels(device, seed):
    check(device, seed, length=8)


@on("emulated")
@pytest.mark.parametrize("seed", range(1, 4))
def test_emulated_kernels(device, seed):
    check(device, seed, length=6)


@on("cupy")
@pytest.mark.parametrize("seed", range(60))
def test_gpu_kernels(device, seed):
    check(device, seed, length=12)
