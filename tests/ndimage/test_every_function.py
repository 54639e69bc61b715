"""The calls that the benchmarks time give SciPy's answers, however the arrays lie in memory."""

import itertools

import numpy as np
import pytest
import scipy.ndimage

from benchmarks.checking import agrees
from benchmarks.devices import Cpu
from benchmarks.namesakes import Data
from benchmarks.rows import NAMESAKES
from tests import kinds
from whitecap import ndimage

_SIZE = 40_000


def _misaligned(x):
    moved = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), 1)
    moved[...] = x
    return moved


def _read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


LAYOUTS = {
    "plain": np.asarray,
    "misaligned": _misaligned,
    "read-only": _read_only,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "reversed columns": lambda x: np.flip(np.asfortranarray(np.flip(x))),
}


class _Fetching(Cpu):
    def __init__(self, kind):
        self._kind = kind

    def get(self, x):
        return x if isinstance(x, np.ndarray | np.generic) else self._kind.unwrap(x)


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("name", scipy.ndimage.__all__)
def test_ordinary_call(kind, name):
    call, inputs, seeds = NAMESAKES[f"ndimage.{name}"], [], itertools.count()

    def recorded(x):
        if x.dtype.kind == "f":  # the benchmarks' noise has no seed
            x = np.random.default_rng(next(seeds)).standard_normal(x.shape).astype(x.dtype)
        inputs.append(x)
        return x

    expected = call(scipy.ndimage, Data(recorded, _SIZE, fixed=np.asarray))
    for layout, lay_out in LAYOUTS.items():
        replayed = (kind.wrap(lay_out(x)) for x in inputs)
        actual = call(ndimage, Data(lambda _, arrays=replayed: next(arrays), _SIZE, fixed=np.asarray))
        assert agrees(_Fetching(kind), actual, expected, 100), layout
