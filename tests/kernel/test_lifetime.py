"""When kernels compile, what they see, and where they can be defined, sent and called."""

import multiprocessing
import pickle
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba.core import event
from numpy.testing import assert_array_equal

from tests.kinds import on
from whitecap import kernel

GAIN = 2.0


@kernel
def amplified(x):
    return GAIN * x


@on("numpy", "emulated", "cupy")
def test_nothing_that_a_kernel_reads_goes_stale(kind, monkeypatch):
    settings, table, offset = types.SimpleNamespace(sign=0.0), np.array([1.0, 2.0]), 0

    def helper(i):
        return table[i] + offset

    @kernel
    def reader(i):
        return np.copysign(amplified(helper(i)), settings.sign)

    indices = kind.wrap(np.arange(2))
    assert_array_equal(kind.unwrap(reader(indices)), [2, 4])
    table[1], offset, settings.sign = 5, 1, -0.0
    assert_array_equal(kind.unwrap(reader(indices)), [-4, -12])
    monkeypatch.setattr(sys.modules[__name__], "GAIN", 3.0)
    assert_array_equal(kind.unwrap(reader(indices)), [-6, -18])


def test_sizes_and_values_do_not_recompile(kind):
    scaled = kernel(lambda x, factor, count: x * factor + count)
    scaled(kind.wrap(np.ones(3)), 2.0, 1)
    with event.install_recorder("numba:run_pass") as passes:
        result = scaled(kind.wrap(np.ones((5, 7))), -0.5, 2**40)
    assert not passes.buffer
    assert_array_equal(kind.unwrap(result), np.full((5, 7), 2**40 - 0.5))


def test_the_short_way_runs_the_code_of_the_long_way():
    mixed = kernel(lambda x, z, y, count: (x * z + y, x > count))
    x, y = np.arange(6, dtype=np.int16).reshape(2, 3), np.ones((2, 3), np.float32)
    short = mixed(x, 2j, y, 3)
    with event.install_recorder("numba:run_pass") as passes:
        long = mixed(x.view(np.recarray), 2j, y, 3)  # a subclass has no short way
    assert not passes.buffer
    for results in (short, long):
        for found, wanted in zip(results, (x * np.complex64(2j) + y, x > 3), strict=True):
            assert_array_equal(found, wanted, strict=True)


def test_functions_without_source_and_their_pickles():
    cloudpickle = pytest.importorskip("cloudpickle")
    session = {"__name__": "__main__", "kernel": kernel}
    exec("from math import sqrt\n@kernel\ndef root(x):\n    return sqrt(x)", session)
    assert_array_equal(pickle.loads(cloudpickle.dumps(session["root"]))(np.array([4.0, 9])), [2, 3])


def test_pickle_by_name():
    copy = pickle.loads(pickle.dumps(amplified))
    assert copy.__name__ == "amplified"
    assert_array_equal(copy(np.ones(2)), [2, 2])


def test_threads_share_one_kernel(kind):
    @kernel(checked=True)
    def fetch(i, x, where):
        x[i] = x[where]

    def fails(where):
        try:
            fetch[4](kind.wrap(np.zeros(4)), where)
        except IndexError as error:
            return f"index {where} " in str(error)
        return False

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(fails, range(16))) == [where >= 4 for where in range(16)]


def _in_child():
    sys.exit(int(amplified(np.ones(1 << 22)).sum() + amplified(np.ones(2, np.int8)).sum() != (1 << 23) + 4))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_a_forked_child_runs_and_compiles():
    amplified(np.ones(1 << 22))
    child = multiprocessing.get_context("fork").Process(target=_in_child, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
