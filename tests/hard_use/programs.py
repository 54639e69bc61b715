"""What the child processes of these tests run."""

import numpy as np

import whitecap


def use_each_compiler():
    """A Numba kernel and a fused function, both quick to compile, on enough data to start the pool."""
    x = np.exp(0.25j * np.arange(2**20))
    assert np.allclose(whitecap.signal.fm_demod(x), 0.25)
    assert np.allclose(whitecap.fuse(lambda x: 2 * x + 1)(x.real), 2 * x.real + 1)
    print("right", flush=True)
