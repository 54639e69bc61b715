"""Random chunkings for Dask arrays, and a way to be sure that nothing was computed."""

import contextlib

import numpy as np
import pytest

from tests.emulator import EmulatedArray, namespace

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
# As CuPy's chunks stay CuPy's. Otherwise, whatever follows a `rechunk` would run on the CPU.
da.dispatch.concatenate_lookup.register(EmulatedArray, namespace.concatenate)


def random_chunks(shape, rng, most=4):
    """Up to `most` chunks an axis, of which one is often empty and one a single element."""
    chunks = []
    for length in shape:
        cuts = rng.integers(0, length + 1, rng.integers(0, most))
        if len(cuts) > 1 and rng.random() < 0.7:
            cuts[0] = min(cuts[1] + rng.integers(0, 2), length)
        chunks.append(tuple(np.diff([0, *np.sort(cuts), length]).tolist()))
    return tuple(chunks)


def chunked(x, rng, wrap=np.asarray, most=4):
    """`wrap` makes the chunks' kind, such as CuPy's."""
    return da.from_array(wrap(x), random_chunks(x.shape, rng, most), asarray=False)


@contextlib.contextmanager
def nothing_computed():
    def refuse(*args, **kwargs):
        raise AssertionError("a Dask array was computed unasked")

    with dask.config.set(scheduler=refuse):
        yield


def computed(lazy):
    return dask.compute(lazy, scheduler="sync")[0]
