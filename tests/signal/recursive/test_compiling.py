import numpy as np
from scipy.signal import butter

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from whitecap import signal
from whitecap._backends.cuda import runtime

SLOW = butter(4, 0.002, output="sos")  # remembers too long to warm up


def test_kernels_compile(monkeypatch):
    kind = kinds.kind_named("emulated", monkeypatch)
    launched = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: launched.add(plan.instance))
    signal.sosfilt(SLOW.astype("f4"), kind.wrap(noise(9000, "f4")))
    signal.sosfilt(SLOW.astype("c16"), kind.wrap(noise((9000, 3), "i4")), axis=0)
    signal.sosfilt(SLOW, kind.wrap(noise(900, "c16")))
    signal.lfilter([1], np.ones(50), kind.wrap(noise(9, "c8")))
    assert_compiles(launched, "recur_*.cu")
