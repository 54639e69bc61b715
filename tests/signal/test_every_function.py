"""No name of SciPy's is missing, and the calls that the benchmarks time give SciPy's answers."""

import itertools

import numpy as np
import pytest
import scipy.signal

from benchmarks.checking import agrees
from benchmarks.devices import Cpu
from benchmarks.namesakes import Data, package_of
from benchmarks.rows import NAMESAKES as EVERY_NAMESAKE
from tests.oracle import noise
from whitecap import signal

NAMESAKES = {name: call for name, call in EVERY_NAMESAKE.items() if package_of(name) == "signal"}


def test_no_name_is_missing():
    assert set(scipy.signal.__all__) <= set(signal.__all__)
    assert set(NAMESAKES) == set(signal._OURS)


# The crossovers of `choose_conv_method` are ours.
@pytest.mark.parametrize("name", sorted(set(NAMESAKES) & set(scipy.signal.__all__) - {"choose_conv_method"}))
def test_ordinary_call(name):
    seeds = itertools.count()
    size = 10_000 if name == "deconvolve" else 100_000  # SciPy's takes quadratic time
    data = Data(lambda x: noise(x.shape, x.dtype, next(seeds)), size, fixed=np.asarray)
    roundings = 4000 if name == "chirp" else 1000  # one rounding of its phase, which reaches 2000 radians
    assert agrees(Cpu(), NAMESAKES[name](signal, data), NAMESAKES[name](scipy.signal, data), roundings)
