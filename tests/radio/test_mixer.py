"""`Mixer`, with its fused kernel, and `FMDemod`."""

from fractions import Fraction

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import assert_same, noise
from tests.stream.splitting import splits, streamed
from whitecap import stream
from whitecap._backends.cuda import mix_decimate, runtime, tuning
from whitecap._core.mixing import Mixing
from whitecap._core.polyphase import Polyphase
from whitecap._ops import mix

from .formulas import decimated, from_raw, raw_noise, shifted, steps

FREQ, FS = 250_123.0, 2.4e6
PLANNERS = {"direct": tuning.direct_tile, "branches": tuning.branch_tile, "bands": tuning.band_tile}
leaves = kinds.on(*kinds.LEAVES)


def check(kind, x, taps=None, down=1, cuts=(), dtype="c8"):
    is_raw = x.dtype.kind in "iu"
    expected = shifted(from_raw(x) if is_raw else x, FREQ, FS)
    expected = expected if taps is None else decimated(expected, taps, down)
    block = stream.Mixer(FREQ, FS, down=down, taps=taps, raw=True)
    assert_same(streamed(kind, block, np.split(x, cuts, axis=-1 - is_raw)), expected.astype(dtype))


@pytest.fixture
def force(monkeypatch):
    def use(planner):
        monkeypatch.setattr(tuning, "upfirdn_tile", PLANNERS[planner])
        mix_decimate._plan.cache_clear()

    yield use
    mix_decimate._plan.cache_clear()


@pytest.mark.parametrize("taps", [None, noise(45)], ids=["plain", "filtered"])
def test_any_split(kind, taps):
    for cuts in splits(100):
        check(kind, raw_noise((2, 100), "u1"), taps, 1 if taps is None else 7, cuts)


@leaves
@pytest.mark.parametrize(
    ("stored", "dtype"),
    [("i1", "c8"), ("i2", "c8"), ("u4", "c16"), ("f4", "c8"), ("c8", "c8"), ("c16", "c16")],
)
def test_formats_keep_their_precision_under_double_taps(kind, stored, dtype):
    x = noise(3000, stored) if stored[0] in "fc" else raw_noise((3000,), stored)
    check(kind, x, noise(61), 10, [1234], dtype)


@leaves
@pytest.mark.parametrize(
    ("taps", "down"),
    [(1, 1), (1, 5), (7, 2), (8, 3), (17, 1), (16, 100), (200, 1500), (2500, 3), (9000, 4000)],
)
def test_any_taps_and_factor(kind, taps, down):
    length = 300 if taps == 2500 else 7001
    check(kind, raw_noise((length,), "u1"), noise(taps), down, [length // 3])


@leaves
def test_complex_taps(kind):
    check(kind, noise(500, "c8"), noise(33, "c16"), 4, [100])


@leaves
def test_raw_iq_in_any_layout(kind):
    raw, taps = raw_noise((3, 400), "i2"), noise(21)
    planes = np.ascontiguousarray(np.moveaxis(raw, -1, 0))
    between_pairs = raw.reshape(-1)[1:-1].reshape(-1, 2)
    for view in (raw[..., ::-1], raw[:, ::-2], np.moveaxis(planes, 0, -1), between_pairs, raw.astype(">i2")):
        check(kind, view, taps, 3, [50])


@kinds.on("numpy", "emulated", "cupy", "torch", "torch_cuda")
def test_time_on_another_axis(kind):
    raw, taps = raw_noise((200, 3), "u1"), noise(21)
    actual = streamed(
        kind, stream.Mixer(FREQ, FS, down=3, taps=taps, raw=True, axis=0), np.split(raw, [77]), 0
    )
    assert_same(actual, decimated(shifted(from_raw(raw).T, FREQ, FS), taps, 3).T.astype("c8"))


def test_default_filter_is_that_of_resample_poly():
    x = noise(1000, "c16")
    block = stream.Mixer(FREQ, FS, down=6)
    expected = scipy.signal.resample_poly(shifted(x, FREQ, FS), 1, 6)
    assert_same(np.concatenate([block(x), block.flush()]), expected)
    assert (block.delay, stream.Mixer(1, 4).delay, stream.Mixer(1, 4, down=2, taps=[0, 0, 1]).delay) == (
        0,
        0,
        0.5,
    )


def test_integers_are_plain_numbers_unless_raw():
    x = noise((5, 2), "i2")
    assert_same(stream.Mixer(1, 4)(x), (x * [1, -1j]).astype("c8"))


def test_threads_share_out_tiles():
    check(kinds.kind_named("numpy", None), raw_noise((3, 40_001), "u1"), noise(189), 8)


@leaves
@pytest.mark.parametrize("freq", [FREQ, 0.1, Fraction(-(10**6), 3)])
def test_phase_is_right_after_a_month(kind, freq):
    x, first, block = noise(700, "c16"), 30 * 86_400 * 2_400_000 + 1, stream.Mixer(freq, FS)
    block(kind.wrap(x))
    block._progress = block._progress._replace(consumed=first)
    assert_same(kind.call(block, x), shifted(x, freq, FS, first))


@leaves
def test_nan_spoils_only_the_outputs_over_it(kind):
    x = noise(2000, "c8")
    x[[0, 999, 1500]] = np.nan
    for taps in (5, 21):
        check(kind, x, noise(taps), 3, [1000])


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize(
    ("planner", "stored", "taps", "down"),
    [("branches", "u1", 189, 8), ("branches", "f4", 2021, 101), ("bands", "u1", 189, 8)],
)
def test_tiled_kernels(kind, force, planner, stored, taps, down):
    force(planner)
    x = raw_noise((2, 24_000), stored) if stored == "u1" else noise(48_480, stored)
    if stored == "f4":
        x[30_000] = np.nan
    expected = decimated(shifted(from_raw(x) if stored == "u1" else x, FREQ, FS), noise(taps), down)
    block = stream.Mixer(FREQ, FS, down=down, taps=noise(taps), raw=True)
    actual = np.concatenate([kind.call(block, half) for half in np.split(x, 2, axis=expected.ndim - 1)], -1)
    assert_same(actual, expected[..., : -((taps - 1) // 2 // down)].astype("c8"))


@leaves
def test_fused_kernel_matches_its_decomposition(kind):
    raw, dtype = kind.wrap(raw_noise((900,), "u1")), np.dtype("c8")
    params = Mixing(3, 17, 10**15, dtype, True, Polyphase(1, 4, -9, 230, 50, 0, dtype))
    operands = raw[30:], noise(50, "f4"), raw[:30]
    fused = mix.mix_decimate(operands[0], operands[1], params, operands[2])
    assert_same(kind.unwrap(fused), kind.unwrap(mix._MIX_DECIMATE.unfused(operands, params)))


@pytest.mark.parametrize("axis", [0, 1])
def test_demodulator_on_any_split(kind, axis):
    x = noise((30, 30, 3), "c8")
    for cuts in splits(30):
        actual = streamed(kind, stream.FMDemod(axis), np.split(x, cuts, axis), axis)
        assert_same(actual, steps(x, axis).astype("f4"))


def test_demodulator_delay_and_empty_lists():
    block = stream.FMDemod()
    assert block([]).shape == (0,)
    frequency = block(np.exp(0.001j * np.arange(100) ** 2))
    np.testing.assert_allclose(frequency, 0.002 * (np.arange(99) - block.delay))
    assert block([]).shape == (0,)


def test_raw_format_cannot_change():
    block, raw = stream.Mixer(FREQ, FS, raw=True), raw_noise((20,), "u1")
    head = block(raw[:10])
    with pytest.raises(TypeError, match="int16, but earlier ones were uint8"):
        block(raw.astype("i2"))
    assert_same(np.concatenate([head, block(raw[10:])]), shifted(from_raw(raw), FREQ, FS).astype("c8"))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: stream.Mixer(1, -4), ValueError, "fs must be above zero"),
        (lambda: stream.Mixer([1, 2], 4), TypeError, "freq must be a real number"),
        (lambda: stream.Mixer(1, 4, down=0), ValueError, "down must be from 1"),
        (lambda: stream.Mixer(1, 4, taps=[]), ValueError, "taps is empty"),
        (lambda: stream.Mixer(1, 4, raw=True)(np.zeros(8, "u1")), ValueError, r"reshape\(-1, 2\)"),
        (lambda: stream.FMDemod()([1.0]), TypeError, "must be complex"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@kinds.on("emulated")
def test_kernels_compile(kind, force, monkeypatch):
    launched = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: launched.add(plan.instance))
    force("branches")
    stream.FMReceiver(FS, stereo=True)(kind.wrap(raw_noise((60_000,), "u1")))
    for planner, dtype in (("bands", "c16"), ("direct", "f2")):
        force(planner)
        stream.Mixer(1, 4, down=2, taps=noise(9, dtype))(kind.wrap(noise(999, dtype)))
    stream.FMDemod()(stream.Mixer(1, 4, raw=True)(kind.wrap(raw_noise((9,), "i4"))))
    assert_compiles(launched, "mix*.cu", "phase_steps.cu", "stereo_matrix.cu", "retime.cu")
