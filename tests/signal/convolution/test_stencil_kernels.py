"""The `correlate` primitive, at the edges of each kernel's tiles."""

import numpy as np
import pytest

from tests import emulator, kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from whitecap import signal
from whitecap._backends import run
from whitecap._backends.cuda import correlate_tuning, runtime
from whitecap._core.arrays import operand_dtype
from whitecap._core.boundary import Boundary
from whitecap._core.stencil import Stencil
from whitecap._ops.correlate import _CORRELATE

from .checks import assert_equal_or_close

CONSTANT, WRAP, EDGE, SYMMETRIC, REFLECT = list(Boundary)[:5]


def by_definition(x, taps, p):
    wide = np.result_type(p.dtype, "f8") if p.dtype.kind in "fc" else p.dtype
    margins = [abs(first) + n + k for first, n, k in zip(p.origin, p.outputs, taps.shape, strict=True)]
    options = {"constant_values": p.fill} if p.boundary is CONSTANT else {}
    padded = np.pad(x.astype(wide), [(m, m) for m in margins], p.boundary.name.lower(), **options)
    y = np.zeros(p.outputs, wide)
    for k, tap in np.ndenumerate(np.flip(taps) if p.flipped else taps):
        corner = np.add(margins, p.origin) + k
        y += tap * padded[tuple(map(slice, corner, corner + p.outputs))]
    return y.astype(p.dtype)


def check_stencil(kind, x, tap_shape, tap_dtype, full=False, **options):
    dtype = np.promote_types(x.dtype, tap_dtype)
    taps = noise(tap_shape, operand_dtype(np.dtype(tap_dtype), dtype), seed=1)
    origin = tuple(1 - k if full else -(k // 2) for k in tap_shape)
    outputs = tuple(n + (k - 1) * full for n, k in zip(x.shape, tap_shape, strict=True))
    p = Stencil(origin, outputs, dtype)._replace(**options)
    assert_equal_or_close(kind.call(lambda x: run(_CORRELATE, (x, taps), p), x), by_definition(x, taps, p))


@pytest.fixture
def tiled(monkeypatch):
    """Sends small problems to the tiles that large ones get."""
    from whitecap._backends.cuda import correlate

    def tile(work, limits):
        return correlate_tuning.plane_tile(work, limits, correlate_tuning.deepest(work))

    monkeypatch.setattr(correlate_tuning, "correlate_tile", tile)
    correlate._plan.cache_clear()
    yield
    correlate._plan.cache_clear()


PROBLEMS = {
    "packed": ((70, 392), "f4", (7, 7), "f4", {"flipped": True}),
    "odd width": ((67, 391), "f4", (3, 4), "f4", {"full": True, "fill": 2.5}),
    "patches with tails": ((90, 300), "f4", (15, 19), "f4", {"boundary": SYMMETRIC}),
    "several passes": ((45, 70), "f8", (37, 41), "f8", {"full": True, "flipped": True}),
    "taps wider than the data": ((9, 20), "f8", (37, 41), "f8", {"boundary": REFLECT}),
    "complex": ((50, 140), "c8", (5, 3), "c8", {"fill": 1 - 2j}),
    "complex taps": ((40, 270), "f4", (2, 5), "c8", {"boundary": WRAP}),
    "complex data": ((40, 70), "c16", (9, 9), "f8", {"boundary": EDGE}),
    "converted": ((70, 392), "i2", (5, 5), "f4", {}),
    "bytes": ((70, 392), "u1", (3, 3), "u1", {"fill": 200}),
    "signed bytes widened": ((40, 133), "i1", (4, 2), "i8", {"fill": -(2**60) - 1}),
    "one line": ((8000,), "i4", (37,), "i4", {"full": True}),
    "long rows": ((9, 7700), "f4", (1, 21), "f4", {"boundary": EDGE}),
    "a long line": ((2000,), "i2", (1101,), "i2", {"boundary": WRAP}),
    "volume": ((5, 35, 40), "f4", (3, 3, 3), "f4", {"full": True}),
    "channels": ((35, 40, 3), "f4", (5, 5, 1), "f4", {"boundary": SYMMETRIC}),
    "five axes": ((2, 3, 4, 9, 17), "f8", (1, 1, 3, 2, 2), "f8", {"fill": 1}),
}


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_tiles(kind, problem, tiled):
    shape, dtype, tap_shape, tap_dtype, options = PROBLEMS[problem]
    check_stencil(kind, noise(shape, dtype), tap_shape, tap_dtype, **options)


@kinds.on(*kinds.LEAVES)
def test_tiles_of_any_layout(kind, tiled):
    x = noise((140, 280), "f4")
    misaligned = np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)
    for view in (x.T, x[::-1, ::-1], x[::2], misaligned, x.astype(">f4"), np.broadcast_to(x[0], x.shape)):
        check_stencil(kind, view, (3, 4), "f4")


@kinds.on(*kinds.LEAVES)
def test_a_nan_stays_within_reach_of_the_taps(kind, tiled):
    x = noise((90, 300), "f4")
    x[40, 150], x[0, 0] = np.nan, np.inf
    check_stencil(kind, x, (15, 19), "f4")


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("dtype", ["f8", "i2"])
def test_random_small_problems(kind, dtype):
    rng = np.random.default_rng(0)
    for seed in range(60):
        shape, tap_shape, outputs = (tuple(map(int, row)) for row in rng.integers(1, 8, (3, seed % 3 + 1)))
        origin = tuple(-int(rng.integers(k)) for k in tap_shape)
        options = {"boundary": Boundary(seed % 5), "fill": seed % 2, "flipped": seed % 4 < 2}
        check_stencil(
            kind, noise(shape, dtype, seed), tap_shape, dtype, origin=origin, outputs=outputs, **options
        )


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("dtype", ["f8", "i2"])
@pytest.mark.parametrize("shape", [(40000,), (170, 150)])
def test_few_outputs_under_many_taps(kind, shape, dtype):
    x = noise(shape, dtype)
    taps = noise(tuple(n - 1 for n in shape), dtype, seed=1)
    windows = np.lib.stride_tricks.sliding_window_view(x, taps.shape)
    expected = (windows * taps).sum(tuple(range(-x.ndim, 0)), dtype)
    assert_equal_or_close(kind.call(signal.correlate, x, taps, "valid", "direct"), expected)


@kinds.on("emulated")
def test_the_kernels_compile(kind, monkeypatch):
    instances = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: instances.add(plan.instance))
    signal.convolve2d(np.ones((500, 500), "f4").view(emulator.EmulatedArray), np.ones((7, 7), "f4"))
    signal.wiener(kind.wrap(np.ones((4, 4))), noise=1)
    assert_compiles(instances, "correlate_*.cu", "shrink.cu")
