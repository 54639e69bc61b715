"""NVRTC and the planner, neither of which needs a GPU."""

import math

import numpy as np
import pytest

from tests import emulator, kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from whitecap import signal
from whitecap._backends.cuda import compiler, runtime, tuning, upfirdn
from whitecap._core.lines import lines_of
from whitecap._core.polyphase import Polyphase
from whitecap._ops.upfirdn import lag_products

H100 = runtime.Limits(132, 227 << 10)
TURING = runtime.Limits(40, 64 << 10)


@pytest.fixture
def nvrtc():
    return pytest.importorskip("cupy", reason="NVRTC comes with the cuda12 and cuda13 extras").cuda.nvrtc


@kinds.on("emulated")
def test_resampling_kernels_compile(kind, monkeypatch, nvrtc):
    launched = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: launched.add(plan.instance))
    monkeypatch.setattr(tuning, "upfirdn_tile", None)
    for planner in (tuning.direct_tile, tuning.branch_tile, tuning.band_tile):
        tuning.upfirdn_tile = planner
        upfirdn._plan.cache_clear()
        for dtype, tap_dtype, padtype in [
            ("f4", "f4", "edge"),
            ("c16", "c16", "mean"),
            ("f2", "c8", "edge"),
            ("i2", "f8", "mean"),
        ]:
            signal.resample_poly(
                kind.wrap(noise(5000, dtype)), 2, 3, window=noise(61, tap_dtype), padtype=padtype
            )
    upfirdn._plan.cache_clear()
    for dtype, shape in [("f4", 9), ("c16", 9), ("c8", (9, 2))]:
        x = kind.wrap(noise(shape, dtype))
        lag_products(x, x, Polyphase(1, 1, 0, 9, 3, 0, np.dtype(dtype)))

    assert_compiles(launched, "upfirdn_*.cu", "lag_products.cu")


def test_gpu_newer_than_the_compiler_gets_ptx(nvrtc):
    built = compiler.build(compiler.Instance("lag_products.cu", "lag_products<float, float>"), 999)
    assert f".entry {built.symbol}".encode() in built.image


def test_cache_is_used_and_survives_damage(nvrtc, monkeypatch, tmp_path):
    monkeypatch.setenv("WHITECAP_CACHE_DIR", str(tmp_path))
    instance = compiler.Instance("lag_products.cu", "lag_products<float, float>")
    first = compiler.binary(instance, 90)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert compiler.binary(instance, 90) == first
    monkeypatch.setattr(compiler, "build", None)
    assert compiler.binary(instance, 90) == first


@pytest.mark.parametrize("limits", [H100, TURING, emulator.LIMITS])
def test_plans_fit_the_gpu(limits):
    rng = np.random.default_rng(0)

    def up_to(most):
        return int(most ** rng.random())

    for _ in range(1500):
        shape = (up_to(1e6) if rng.random() < 0.5 else 1, up_to(1e9), up_to(1e4) if rng.random() < 0.5 else 1)
        up, down, taps = up_to(rng.choice([5, 1e5])), up_to(rng.choice([20, 1e6])), up_to(1e7)
        outputs = ((shape[1] - 1) * up + taps - 1) // down + 1
        if max(shape[1], outputs) * shape[0] * shape[2] > 2**35:
            continue
        stored, tap = (
            np.dtype(rng.choice(["i2", "f4", "f8", "c8", "c16"])),
            np.dtype(rng.choice(["f4", "f8", "c16"])),
        )
        dtype = np.result_type(stored, tap)
        tap = dtype if tap.kind == "c" else np.empty(0, dtype).real.dtype
        strides = tuple(math.prod(shape[axis + 1 :]) * stored.itemsize for axis in range(3))
        params = Polyphase(up, down, 0, outputs, taps, 1, dtype)
        _, plan = upfirdn._plan(lines_of(shape, strides, 1), params, stored, tap, False, 0, limits)
        assert plan.table_size <= max(outputs * shape[0] * shape[2], tuning.SMALL_TABLE), (shape, params)
        for launch in plan.launches:
            assert 0 < launch.blocks < 2**31, launch
            assert 0 < launch.threads <= 1024, launch
            assert launch.shared_bytes <= limits.shared_bytes, launch
