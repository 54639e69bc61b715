"""A kernel as the callback of `generic_filter`, against SciPy with the undecorated function."""

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

from tests.kinds import on
from whitecap import kernel, ndimage

rng = np.random.default_rng(2)
EVERY_KIND = on("numpy", "emulated", "cupy", "torch", "torch_cuda", "dask", "dask_cupy")
FOOTPRINT = np.array([[1, 0, 0, 1], [0, 1, 1, 0], [1, 1, 0, 0]], bool)


@kernel
def ramp(values, slope=1.0, shift=0.0):
    """It tells each place of the window from the others, and overwrites them as SciPy allows."""
    total = shift
    for k, value in enumerate(values):
        total += (1 + slope * k) * value
        values[k] = 0
    return total


def compare(kind, x, function=ramp, **options):
    found = kind.call(ndimage.generic_filter, x, function, **options)
    assert_array_equal(found, scipy.ndimage.generic_filter(x, function.__wrapped__, **options), strict=True)


@EVERY_KIND
@pytest.mark.parametrize("mode", ["reflect", "constant", "nearest", "mirror", "wrap"])
def test_modes_origins_and_extra_arguments(kind, mode):
    x = rng.normal(size=(13, 17))
    options = {"mode": mode, "cval": 2.5, "extra_arguments": (0.5,), "extra_keywords": {"shift": 3.0}}
    compare(kind, x, footprint=FOOTPRINT, origin=(1, -2), **options)
    compare(kind, x[::-1, ::2].T, size=6, axes=(0,), **options)
    compare(kind, x[:2, :1].copy(), footprint=FOOTPRINT, **options)


@pytest.mark.parametrize("size", [(9, 8), (23, 23)])
def test_large_windows(kind, size):
    compare(kind, rng.normal(size=(19, 30)), size=size)


def test_integers_are_cut_off_and_wrap_as_in_scipy(kind):
    compare(kind, rng.integers(0, 256, (4, 5, 6), np.uint8), size=(1, 2, 2), extra_arguments=(-0.7,))


def test_output_may_be_the_input(kind):
    x = rng.normal(size=(13, 17))
    target, options = kind.wrap(x.copy()), {"footprint": FOOTPRINT}
    assert ndimage.generic_filter(target, ramp, output=target, **options) is target
    assert_array_equal(kind.unwrap(target), scipy.ndimage.generic_filter(x, ramp.__wrapped__, **options))


def test_empty_images(kind):
    assert kind.call(ndimage.generic_filter, np.ones((0, 4)), ramp, footprint=FOOTPRINT).shape == (0, 4)


@kernel
def statistics(v):
    return (
        *(v.sum(), v.max() - v.min(), np.mean(v), v.std(ddof=1), np.median(v), np.nanmedian(v), np.nanmax(v)),
        *(np.nanmean(v), v.argmax(), np.dot(v, v), v.prod(), v.all(), max(v), v.reshape(-1, 2)[1, 0], len(v)),
    )


@pytest.mark.parametrize(
    "values", [[3, -1, 4, 1, 5, 9], [2, 2, 0, 2], [1, 7, np.nan, 0.5], range(100, 0, -1)]
)
def test_reductions(kind, values):
    values = np.array(values, float)
    found = [kind.unwrap(each) for each in statistics(kind.wrap(values))]
    assert_allclose(found, statistics.__wrapped__(values), rtol=1e-14)


def test_scipy_takes_the_same_kernel():
    x, first = rng.normal(size=(5, 6)), kernel(lambda values: values[0])
    assert_array_equal(scipy.ndimage.generic_filter(x, first, 3, mode="wrap"), np.roll(x, (1, 1), (0, 1)))


def test_a_checked_callback(kind):
    @kernel(checked=True)
    def fourth(values):
        return values[3]

    with pytest.raises(IndexError, match=r"(?s)kernel fourth: index 3 .* size 3.*return values\[3\]"):
        ndimage.generic_filter(kind.wrap(np.ones(5)), fourth, 3)


@on("numpy", "emulated", "cupy")
def test_a_callback_that_cannot_compile(kind):
    @kernel
    def positives(values):
        return values[values > 0].size

    with pytest.raises(TypeError, match=r"(?s)kernel positives .* write a loop.*values\[values > 0\]"):
        ndimage.generic_filter(kind.wrap(np.ones(5)), positives, 3)
