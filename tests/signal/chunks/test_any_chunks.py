"""The signal and radar functions give their in-memory results, lazily, however the arguments are chunked."""

import os

import numpy as np
import pytest

from benchmarks.checking import arrays_in
from tests import kinds
from tests.chunking import chunked, da, dask, nothing_computed
from whitecap import signal
from whitecap._backends.dask import gather

from .calls import CALLS, SOS, Draw

SEEDS = range(int(os.environ.get("WHITECAP_CHUNK_SEEDS", "3")))


def assert_lazily_equal(call, seed, wrap=np.asarray, unwrap=np.asarray):
    """Chunk by chunk, so that each has the shape and dtype that the array claims. Returns the chunks."""
    rng = np.random.default_rng(seed)
    with nothing_computed():
        lazy = arrays_in(call(Draw(seed, lambda x: chunked(x, rng, wrap))))
    blocks = dask.compute(*(each.to_delayed(False).ravel().tolist() for each in lazy), scheduler="sync")
    for array, own, expected in zip(lazy, blocks, arrays_in(call(Draw(seed, np.asarray))), strict=True):
        assert (array.shape, array.dtype) == (expected.shape, expected.dtype)
        tolerance = 1e-11 * np.abs(expected).max(initial=1) if expected.dtype.kind in "fc" else 0
        for place, block in zip(da.core.slices_from_chunks(array.chunks), own, strict=True):
            np.testing.assert_allclose(unwrap(block), expected[place], rtol=0, atol=tolerance, strict=True)
    return arrays_in([blocks, [each._meta for each in lazy]])


@pytest.mark.parametrize("name", CALLS)
def test_random_arguments_in_random_chunks(name, monkeypatch):
    for seed in SEEDS:
        monkeypatch.setattr(gather, "LEAST_BYTES_FOR_A_TASK", 2**18 * (seed % 2))  # with faces, and without
        assert_lazily_equal(CALLS[name], seed)


@kinds.on("cupy")
@pytest.mark.parametrize("name", CALLS)
def test_chunks_stay_on_the_gpu(kind, name, monkeypatch):
    monkeypatch.setattr(gather, "LEAST_BYTES_FOR_A_TASK", 0)
    for seed in SEEDS:
        chunks = assert_lazily_equal(CALLS[name], seed, kind.wrap, kind.unwrap)
        assert {type(each) for each in chunks} == {type(kind.wrap(np.ones(1)))}


@kinds.on("emulated")
def test_halos_and_states_reach_the_cuda_kernels(kind, monkeypatch):
    monkeypatch.setattr(gather, "LEAST_BYTES_FOR_A_TASK", 0)

    def call(d):
        return signal.sosfilt(SOS, signal.upfirdn(d.noise(9), d.data(2, 90), 2, 3, mode="reflect"))

    assert {type(each) for each in assert_lazily_equal(call, 1, kind.wrap)} == {type(kind.wrap(np.ones(1)))}
