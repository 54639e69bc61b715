"""What no emulator can show: streams, huge arrays, and exchange between GPU libraries."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, check_resample_poly, noise
from whitecap import ndimage, signal

_SPIN = 'extern "C" __global__ void spin(long long n) { for (long long t = clock64(); clock64() - t < n;); }'
_BUSY_CYCLES = 400_000_000


@kinds.on("cupy")
@pytest.mark.parametrize(("length", "up", "down"), [(3, 1, 1), (2_000_000, 2, 3), (2_000_000, 160, 147)])
def test_cupy_side_stream_is_followed(kind, length, up, down):
    import cupy

    host, taps = noise(length, "f4"), noise(20 * up + 1, "f4")
    source, x = cupy.asarray(host), cupy.zeros(length, "f4")
    signal.upfirdn(taps, x, up, down)  # compiled now, so that the stream is still busy at the real call
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as side:
        cupy.RawKernel(_SPIN, "spin")((1,), (1,), (_BUSY_CYCLES,))
        x[...] = source
        y = signal.upfirdn(taps, x, up, down)
        assert cupy.cuda.get_current_stream() is side
        assert not side.done
        actual = y.get()
    assert_same(actual, scipy.signal.upfirdn(taps, host, up, down))


@kinds.on("cupy")
def test_image_functions_follow_a_side_stream_without_waiting(kind):
    import cupy

    def chain(ndimage, x):
        smooth = ndimage.zoom(ndimage.gaussian_filter(ndimage.median_filter(x, 3), 2), 1.5, order=1)
        mask = ndimage.binary_opening(ndimage.binary_fill_holes(ndimage.maximum_filter(smooth, 3) > 52))
        return ndimage.distance_transform_edt(mask)

    host = noise((700, 901), "u1")
    source, x = cupy.asarray(host), cupy.zeros(host.shape, "u1")
    with cupy.cuda.Stream(non_blocking=True) as side:
        cupy.cuda.Device().synchronize()
        chain(ndimage, x)  # compiles, uploads and allocates
        cupy.RawKernel(_SPIN, "spin")((1,), (1,), (_BUSY_CYCLES,))
        x[...] = source
        y = chain(ndimage, x)
        assert not side.done
        actual = y.get()
    assert_same(actual, chain(scipy.ndimage, host))


@kinds.on("cupy")
def test_a_new_thread_whose_first_call_to_cuda_is_a_launch(kind):
    x = kind.wrap(noise(1000))
    expected = signal.gauss_spline(x, 3).get()  # leaves a block in the pool, so the thread allocates none
    with ThreadPoolExecutor(4) as threads:
        for result in threads.map(lambda _: signal.gauss_spline(x, 3), range(16)):
            assert_same(result.get(), expected)


@kinds.on("cupy")
def test_threads_that_race_to_load_one_kernel(kind):
    x, taps = noise(100_000), noise(47)
    with ThreadPoolExecutor(8) as threads:
        for result in threads.map(lambda _: signal.upfirdn(taps, kind.wrap(x), 7, 11).get(), range(16)):
            assert_same(result, scipy.signal.upfirdn(taps, x, 7, 11))


@kinds.on("torch_cuda")
def test_torch_side_stream_is_followed(kind):
    import cupy
    import torch

    source, x = torch.tensor([1.0, 2, 3], device="cuda"), torch.zeros(3, device="cuda")
    signal.upfirdn([1, 1], x)
    torch.cuda.synchronize()
    side, cupy_stream = torch.cuda.Stream(), cupy.cuda.get_current_stream()
    with torch.cuda.stream(side):
        torch.cuda._sleep(_BUSY_CYCLES)
        x.copy_(source)
        y = signal.upfirdn([1, 1], x)
        assert (torch.cuda.current_stream(), cupy.cuda.get_current_stream()) == (side, cupy_stream)
        assert not side.query()
        assert y.tolist() == [1, 3, 5, 3]


@kinds.on("torch_cuda")
def test_taps_of_the_other_gpu_library(kind):
    import cupy

    x, h = noise(50), noise(7, "f4")
    expected = scipy.signal.upfirdn(h, x, 2, 3)
    assert_same(signal.upfirdn(cupy.asarray(h), kind.wrap(x), 2, 3).cpu().numpy(), expected)
    assert_same(signal.upfirdn(kind.wrap(h), cupy.asarray(x), 2, 3).get(), expected)


@kinds.on("cupy", "torch_cuda")
@pytest.mark.parametrize(
    ("shape", "axis", "up", "down"),
    [
        ((3_000_001,), 0, 2, 3),
        ((3_000_001,), 0, 1, 50),
        ((37, 90_001), 1, 160, 147),
        ((9001, 301), 0, 1, 2),
        ((50_001, 50), 1, 3, 2),
    ],
)
def test_sizes_that_fill_the_gpu(kind, shape, axis, up, down):
    check_resample_poly(kind, noise(shape, "f4"), up, down, axis)


@kinds.on("cupy")
@pytest.mark.parametrize(("up", "down", "taps"), [(2, 3, 61), (160, 147, 3201), (1, 3, 2), (1, 1, 2)])
def test_more_than_2_to_the_31_samples(kind, up, down, taps):
    import cupy

    kinds.need_gpu_memory(24)
    # A periodic signal gives a periodic result, so SciPy's answer for three periods covers every output.
    period, h = noise(1009 * down, "f4"), noise(taps, "f4", seed=1)
    repeats = (2**31 + 2**24) // len(period)
    x = cupy.empty((repeats, len(period)), "f4")
    x[...] = cupy.asarray(period)
    y = signal.upfirdn(h, x.reshape(-1), up, down)
    expected, span = scipy.signal.upfirdn(h, np.tile(period, 3), up, down), 1009 * up
    assert_same(y[:span].get(), expected[:span])
    assert_same(y[(repeats - 1) * span :].get(), expected[2 * span :])
    middle = y[span : (repeats - 1) * span].reshape(-1, span)
    assert_same(middle.min(axis=0).get(), expected[span : 2 * span])
    assert_same(middle.max(axis=0).get(), expected[span : 2 * span])
