import ctypes

import numpy as np
import pytest
import scipy.ndimage
from scipy import LowLevelCallable
from scipy.ndimage import _ctest

from tests import kinds
from tests.ndimage.comparing import MODES, assert_matches, check
from tests.oracle import noise
from whitecap import ndimage
from whitecap._interop import library_of
from whitecap.ndimage._callbacks import generic

FOOTPRINT = np.array([[1, 0, 1, 1], [0, 1, 0, 1]], bool)


def weighted(samples, scale=1.0, *, offset=0.0):
    """Tells the samples' order."""
    return samples @ np.arange(len(samples)) * scale + offset


def ends_of_line(line, out, scale=1.0):
    out[:] = line[: len(out)] - scale * line[-len(out) :]


def summed(windows, axis):
    return library_of(windows).xp.sum(windows, axis=axis)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_python_functions_serve_every_kind(kind, dtype):
    x = noise((6, 7), dtype)
    check(
        kind,
        "generic_filter",
        x,
        weighted,
        footprint=FOOTPRINT,
        extra_arguments=(0.3,),
        extra_keywords={"offset": -9},
    )
    check(kind, "generic_filter1d", x, ends_of_line, 4, 0, extra_arguments=(0.5,))
    check(kind, "vectorized_filter", x.astype("f8"), summed, footprint=FOOTPRINT)


@kinds.on("numpy")
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("block", [1, 40, 2**16])
def test_blocks_leave_no_seams(kind, mode, block, monkeypatch):
    monkeypatch.setattr(generic, "_BLOCK_SAMPLES", block)
    x, options = (
        noise((4, 3, 9), "i2").swapaxes(0, 1),
        {"mode": mode, "cval": 2.5, "origin": -1, "output": "f8"},
    )
    check(kind, "generic_filter", x, weighted, size=(2, 6, 3), **options)
    check(kind, "generic_filter", x, weighted, footprint=FOOTPRINT, axes=(0, 2), **options)
    check(
        kind,
        "generic_filter",
        x,
        _ctest.filter2d([1.0, 2, 3, 4, 5]),
        footprint=FOOTPRINT,
        axes=(0, 2),
        **options,
    )
    for axis in range(3):
        check(kind, "generic_filter1d", x, ends_of_line, 8, axis, **options)
        check(kind, "generic_filter1d", x, _ctest.filter1d(3), 3, axis, **options)


@kinds.on("numpy", "cupy", "torch")
def test_output_may_be_the_input(kind):
    x = noise((5, 6))
    for name, function in [("generic_filter", weighted), ("vectorized_filter", summed)]:
        wrapped = kind.wrap(x.copy())
        assert getattr(ndimage, name)(wrapped, function, size=3, output=wrapped) is wrapped
        assert_matches(kind.unwrap(wrapped), getattr(scipy.ndimage, name)(x, function, size=3))


@kinds.on("numpy")
def test_a_function_may_overwrite_or_keep_its_samples(kind):
    x, kept = noise((3, 4)), []
    check(kind, "generic_filter", x, lambda samples: samples.fill(1) or 0, 1)
    check(kind, "generic_filter1d", x, lambda line, out: line.fill(1) or out.fill(2), 1)
    ndimage.generic_filter(x, lambda samples: kept.append(samples) or 0, 1)
    assert_matches(np.ravel(kept), x.ravel())


@kinds.on("numpy")
def test_empty_images_and_footprints(kind):
    check(kind, "generic_filter", np.zeros((0, 3)), weighted, 2)
    check(kind, "generic_filter1d", np.zeros((3, 0)), ends_of_line, 2)
    check(kind, "generic_filter", np.array(2.0), np.sum, 1)
    check(kind, "generic_filter", np.array(2.0), _ctest.filter2d([3.0]), 1)
    check(kind, "generic_filter", np.ones(3), len, footprint=[0, 0])


def test_failures_leave_the_output_alone():
    doubles = ctypes.POINTER(ctypes.c_double)
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, doubles, ctypes.c_ssize_t, doubles, ctypes.c_void_p)
    out = np.zeros(3)
    for function, error in [
        (LowLevelCallable(prototype(lambda *arguments: 0)), RuntimeError),
        (LowLevelCallable(ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 1)), ValueError),
        (lambda samples: None, TypeError),
        (lambda samples: 1 // 0, ZeroDivisionError),
    ]:
        with pytest.raises(error):
            ndimage.generic_filter(np.ones(3), function, 2, output=out)
    assert not out.any()


def test_an_exception_from_c_reaches_the_caller():
    # This function of Python's own sets a TypeError and returns 0, whatever its arguments.
    doubles = ctypes.POINTER(ctypes.c_double)
    prototype = ctypes.PYFUNCTYPE(ctypes.c_int, doubles, ctypes.c_ssize_t, doubles, ctypes.c_void_p)
    with pytest.raises(TypeError, match="bad argument"):
        ndimage.generic_filter(
            np.ones(3), LowLevelCallable(prototype(("PyErr_BadArgument", ctypes.pythonapi))), 2
        )


@kinds.on(*kinds.LEAVES, "torch", "torch_cuda")
@pytest.mark.parametrize("mode", [*MODES, "valid"])
def test_vectorized_batches_are_bounded_and_of_the_callers_kind(kind, mode):
    x = noise((5, 6, 7))
    options = {"size": (4, 3), "axes": (2, 0), "mode": mode, "origin": None if mode == "valid" else (1, -1)}
    options["cval"] = 1.5 if mode == "constant" else None
    expected = scipy.ndimage.vectorized_filter(x, summed, **options)
    for most in (200, 5000, np.inf):

        def function(windows, axis, most=most):
            assert type(windows) is type(kind.wrap(x))
            assert np.prod(windows.shape) * 8 <= most
            return summed(windows, axis)

        assert_matches(
            kind.call(ndimage.vectorized_filter, x, function, batch_memory=most, **options), expected
        )


@kinds.on("numpy")
def test_vectorized_results_are_never_views_of_the_input(kind):
    x = noise((4, 5))
    for options in ({"size": 1}, {"size": 2, "mode": "valid"}, {"size": 3}):
        result = ndimage.vectorized_filter(x, lambda windows, axis: windows[..., 0, 0], **options)
        assert result.flags.writeable
        assert not np.shares_memory(result, x)


@kinds.on("numpy")
def test_vectorized_modes_mean_what_they_do_in_other_filters(kind):
    x = noise(9)
    assert_matches(
        ndimage.vectorized_filter(x, np.max, size=5, mode="grid-mirror", origin=2),
        scipy.ndimage.maximum_filter(x, 5, mode="grid-mirror", origin=2),
    )


@kinds.on("torch")
def test_only_vectorized_filter_carries_a_gradient(kind):
    import torch

    x = kind.wrap(noise((3, 4))).requires_grad_()
    assert torch.autograd.gradcheck(
        lambda x: ndimage.vectorized_filter(x, summed, size=2, batch_memory=100), x
    )
    with pytest.raises(NotImplementedError, match="gradient"):
        ndimage.generic_filter(x, weighted, 2)
