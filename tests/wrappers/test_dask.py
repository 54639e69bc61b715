import numpy as np
import pytest
import scipy.signal

from tests.oracle import MODES, STATISTICS, assert_same, noise
from whitecap import signal

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")


def randomly_chunked(x, rng):
    """Chunks of any size, empty and single samples among them."""
    cuts = (
        np.sort([0, *rng.integers(0, length + 1, rng.integers(0, length // 3 + 2)), length])
        for length in x.shape
    )
    return da.from_array(x, chunks=tuple(tuple(np.diff(each).tolist()) for each in cuts))


def computed(y):
    """Also checks that each chunk has the shape and dtype that the array claims."""
    blocks = dask.compute(*y.to_delayed().ravel(), scheduler="sync")
    for index, block in zip(np.ndindex(y.numblocks), blocks, strict=True):
        assert (block.shape, block.dtype) == (
            tuple(c[i] for c, i in zip(y.chunks, index, strict=True)),
            y.dtype,
        )
    return y.compute()


@pytest.mark.parametrize("padtype", MODES + STATISTICS)
def test_any_chunking_gives_the_in_memory_result(padtype):
    rng = np.random.default_rng(len(padtype))
    for up, down, axis in [(2, 3, 0), (7, 1, 1), (1, 9, 0), (160, 147, 1)]:
        x = np.moveaxis(noise((41, 3), "f4"), 0, axis)
        actual = computed(signal.resample_poly(randomly_chunked(x, rng), up, down, axis, padtype=padtype))
        assert_same(actual, scipy.signal.resample_poly(x, up, down, axis, padtype=padtype))
        if padtype in MODES:
            h = noise(int(rng.integers(1, 30)))
            actual = computed(signal.upfirdn(h, randomly_chunked(x, rng), 2 * up, 2 * down, axis, padtype))
            assert_same(actual, scipy.signal.upfirdn(h, x, 2 * up, 2 * down, axis, padtype))


@pytest.mark.parametrize("padtype", ["constant", "line", "median"])
def test_nothing_computes_unasked(padtype):
    def refuse(*args, **kwargs):
        raise AssertionError("computed")

    with dask.config.set(scheduler=refuse):
        y = signal.resample_poly(da.ones(90, chunks=20), 2, 3, window=da.ones(9, chunks=4), padtype=padtype)
    assert_same(
        y.compute(), scipy.signal.resample_poly(np.ones(90), 2, 3, window=np.ones(9), padtype=padtype)
    )


def test_graph_grows_in_step_with_the_chunks_and_keeps_them_apart():
    y = signal.resample_poly(da.ones(10**12, chunks=10**9), 2, 3)
    assert y.numblocks == (1000,)
    assert max(y.chunks[0]) < 0.67e9
    assert len(y.dask) <= 4 * 1000 + 1


def test_task_names_depend_on_every_argument():
    x = da.ones((9, 9), chunks=3)
    usual = {"h": [1, 2, 3], "x": x, "up": 2, "down": 3}
    changes = [
        {},
        {"h": [1, 2, 4]},
        {"x": x + 1},
        {"up": 4},
        {"down": 5},
        {"axis": 0},
        {"mode": "wrap"},
        {"cval": 1},
    ]
    names = [signal.upfirdn(**usual | change).name for change in changes]
    assert len(set(names)) == len(names)
    assert signal.upfirdn(**usual).name == names[0]


def test_graph_can_travel_and_keeps_its_own_taps():
    import cloudpickle

    x, h = noise(50), noise(5)
    y, expected = signal.upfirdn(h, da.from_array(x, 7), 2, 3), scipy.signal.upfirdn(h, x, 2, 3)
    h[:] = 0
    assert_same(cloudpickle.loads(cloudpickle.dumps(y)).compute(), expected)


def test_unknown_chunk_sizes():
    x = da.arange(9, chunks=3)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        signal.resample_poly(x[x > 2], 2, 3)
