import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal
from whitecap._backends.cpu import pool

CHECK = """
import numpy as np, scipy.signal
from whitecap import signal
def check():
    x = np.random.default_rng(0).standard_normal((3, 300_001))
    for axis in (1, 0):
        x = np.ascontiguousarray(np.moveaxis(x, 1, axis))
        assert np.allclose(signal.resample_poly(x, 2, 3, axis), scipy.signal.resample_poly(x, 2, 3, axis))
    print("right", flush=True)
"""


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@kinds.on("numpy", "cupy")
def test_many_callers_at_once(kind):
    def check(seed):
        x = noise(200_000 + seed, "f4", seed)
        assert_same(
            kind.call(signal.resample_poly, x, 2 + seed % 3, 7),
            scipy.signal.resample_poly(x, 2 + seed % 3, 7),
        )

    with ThreadPoolExecutor(8) as callers:
        list(callers.map(check, range(32)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_after_fork_and_at_exit():
    code = """
import atexit, os
check()
if os.fork() == 0:
    check()
    os._exit(0)
os.wait()
atexit.register(check)
"""
    assert run(CHECK + code, WHITECAP_NUM_THREADS="3") == ["right"] * 3


@pytest.mark.parametrize("features", ["", "+avx512f"], ids=["narrow", "wide"])
def test_either_vector_width(features):
    # Only whitecap sees the claimed features, so the code still suits this processor.
    setup = f"""
import numba
numba.config.CPU_FEATURES = {features!r}
from whitecap._backends.cpu import tuning
numba.config.CPU_FEATURES = None
print(tuning.VECTOR_BYTES)
"""
    assert run(setup + CHECK + "check()") == ["128" if features else "64", "right"]


def test_cache_is_used_survives_damage_and_may_be_unwritable(tmp_path):
    code = (
        CHECK
        + """
check()
from whitecap._backends.cpu.upfirdn import in_bands
print(len(in_bands.stats.cache_hits))
"""
    )
    cache = {"WHITECAP_CACHE_DIR": str(tmp_path)}
    assert run(code, **cache) == ["right", "0"]
    assert run(code, **cache) == ["right", "1"]
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:1000])
    assert run(code, **cache) == ["right", "0"]
    assert run(code, WHITECAP_CACHE_DIR=str(entry / "under a file")) == ["right", "0"]


def test_a_failure_on_any_thread_reaches_the_caller():
    def work(first, stop):
        if stop == 100:
            raise MemoryError

    with pytest.raises(MemoryError):
        pool.over_range(work, 100, 3)
