"""One ordinary call of each public function, replayed on the same seeded data in any kind of array."""

import numpy as np

import whitecap
from benchmarks.checking import arrays_in
from benchmarks.namesakes import Data, package_of
from benchmarks.rows import NAMESAKES

NAMES = sorted(NAMESAKES)


def call(name, put=np.asarray, size=40_000, fixed=np.asarray):
    return NAMESAKES[name](getattr(whitecap, package_of(name)), Data(put, size, fixed=fixed))


def assert_alike(found, expected):
    """Equal but for rounding, in the least precision that the call may have used."""
    found, expected = arrays_in(found), arrays_in(expected)
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        if not isinstance(theirs, np.ndarray | np.generic | float):
            assert ours == theirs
        elif np.asarray(theirs).dtype.kind == "O":
            assert_alike(list(ours), list(theirs))
        elif np.asarray(theirs).dtype.kind in "fc":
            scale = np.abs(np.nan_to_num(theirs, posinf=0, neginf=0)).max(initial=0)
            np.testing.assert_allclose(np.asarray(ours), theirs, rtol=0, atol=2e-5 * scale, strict=True)
        else:
            np.testing.assert_array_equal(np.asarray(ours), theirs, strict=True)
