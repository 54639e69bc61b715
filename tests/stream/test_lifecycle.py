import copy
import pickle

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from tests.signal.channels.formula import channels_by_formula
from whitecap import stream

from .splitting import splits, streamed

TAPS, SOS = noise(40, "f4"), scipy.signal.butter(4, 0.4, output="sos").astype("f4")
BLOCKS = {
    "Resampler": lambda: stream.Resampler(2, 3),
    "Mixer": lambda: stream.Mixer(1, 7, down=3),
    "FIR": lambda: stream.FIR(TAPS),
    "SOS": lambda: stream.SOS(SOS),
    "Channelizer": lambda: stream.Channelizer(TAPS, 3),
    "Spectrogram": lambda: stream.Spectrogram(nperseg=64),
    "Welch": lambda: stream.Welch(nperseg=64),
    "Pipeline": lambda: stream.Pipeline(stream.FIR(TAPS), stream.Pipeline(stream.SOS(SOS), stream.FIR(TAPS))),
}
every_block = pytest.mark.parametrize("make", BLOCKS.values(), ids=BLOCKS)


def in_one_go(block, x):
    return np.concatenate([block(x), block.flush()], axis=-1)


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
@every_block
def test_copies_and_pickles_carry_on_alone(kind, make):
    x, block = noise(400, "f4"), make()
    assert block.flush().shape == (0,)
    block(noise((2, 77), "f4"))
    block.reset()
    head = kind.call(block, x[:191])
    twins = block.copy(), copy.copy(block), copy.deepcopy(block), pickle.loads(pickle.dumps(block))
    for twin in (*twins, block):
        assert_same(np.concatenate([head, streamed(kind, twin, [x[191:]])], -1), in_one_go(make(), x))


@every_block
def test_chunks_and_outputs_are_the_callers(make):
    x, block, parts = noise((4, 100), "f4"), make(), []
    for chunk in x.copy():
        out = block(chunk)
        parts.append(out.copy())
        out[...] = chunk[...] = np.nan
    assert_same(np.concatenate([*parts, block.flush()], -1), in_one_go(make(), x.ravel()))


@pytest.mark.parametrize("name", ["FIR", "SOS", "Channelizer", "Welch"])
def test_precision_widens_midway(name):
    make = BLOCKS[name]
    x, block = noise(400, "f4"), make()
    parts = [
        block([]),
        block(x[:150]),
        block([]),
        block(x[150:300].astype("f8")),
        block(x[300:]),
        block.flush(),
    ]
    assert [part.real.dtype for part in parts[1:]] == ["f4", "f4", "f8", "f8", "f8"]
    expected = in_one_go(make(), x)
    assert_same(np.concatenate(parts, -1).astype(expected.dtype), expected)


@every_block
def test_streams_without_samples_or_lines(make):
    assert in_one_go(make(), np.empty(0, "f4")).size == 0
    assert in_one_go(make(), np.empty((0, 100), "f4")).size == 0


@every_block
def test_a_single_number_is_refused(make):
    with pytest.raises(np.exceptions.AxisError):
        make()(1.0)


def test_positions_past_32_bits():
    """As if 2**40 whole periods of every block had gone by."""
    x = noise(1000, "f4")
    for make, period in ((BLOCKS["Channelizer"], 3), (BLOCKS["Spectrogram"], 56), (BLOCKS["FIR"], 1)):
        block = make()
        block(x)
        late = block.copy()
        late._progress = block._progress._replace(consumed=len(x) + period * 2**40)
        np.testing.assert_array_equal(late(x), block(x))


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
def test_tails_pass_through_the_later_blocks(kind):
    x = noise(500, "f4")
    expected = scipy.signal.resample_poly(scipy.signal.upfirdn(TAPS, x), 2, 3)
    expected = scipy.signal.upfirdn(TAPS, channels_by_formula(expected, TAPS, 3))
    inner = stream.Pipeline(stream.Resampler(2, 3), stream.Channelizer(TAPS, 3))
    pipeline = stream.Pipeline(stream.FIR(TAPS), inner, stream.FIR(TAPS))
    for cuts in splits(500):
        assert_same(streamed(kind, pipeline, np.split(x, cuts)), expected)


def test_a_pipelines_blocks_stay_current():
    x, welch = noise(500, "f4"), stream.Welch(nperseg=64)
    pipeline = stream.Pipeline(stream.SOS(SOS), welch)
    pipeline(x)
    twin, expected = pipeline.copy(), scipy.signal.welch(scipy.signal.sosfilt(SOS, x), nperseg=64)[1]
    assert_same(welch.estimate, expected)
    assert_same(pipeline.flush(), expected)
    assert welch.estimate is None
    assert_same(twin.blocks[-1].estimate, expected)


def test_a_late_refusal_moves_no_block():
    x, make = noise(400, "f4"), lambda: stream.Pipeline(stream.FIR(TAPS), stream.Spectrogram(nperseg=64))
    pipeline = make()
    head = pipeline(x[:200])
    with pytest.raises(TypeError, match="complex"):
        pipeline(noise(50, "c8"))
    assert_same(np.concatenate([head, in_one_go(pipeline, x[200:])], -1), in_one_go(make(), x))


def test_delay_composes_across_rates():
    low_pass = scipy.signal.firwin(41, 0.1)
    inner = stream.Pipeline(stream.Resampler(3, 2), stream.FIR(low_pass))
    pipeline = stream.Pipeline(stream.FIR(low_pass), inner, stream.Channelizer(low_pass, 4))
    out = in_one_go(pipeline, np.exp(-(((np.arange(2000) - 1000) / 100) ** 2)))[0].real
    assert pipeline.delay == (20 * 3 / 2 + 20) / 4 + (20 - 3) / 4
    assert np.arange(len(out)) @ out / out.sum() == pytest.approx(1000 * 3 / 8 + pipeline.delay, abs=1e-3)


def test_delay_lines_up_two_branches():
    tone = np.cos(0.05 * np.arange(1000))
    filtered = stream.Pipeline(stream.FIR(scipy.signal.firwin(61, 0.3)), stream.Resampler(1, 2))
    direct = stream.Resampler(1, 2)
    matched = stream.Pipeline(direct, stream.FIR([0] * round(filtered.delay - direct.delay) + [1]))
    np.testing.assert_allclose(in_one_go(matched, tone)[50:450], in_one_go(filtered, tone)[50:450], atol=2e-3)


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: stream.FIR([]), ValueError, "taps is empty"),
        (lambda: stream.FIR([[1.0]]), ValueError, "taps must be a 1-D"),
        (lambda: stream.SOS([1, 2, 3]), ValueError, "6 coefficients"),
        (lambda: stream.SOS([1, 0, 0, 2, 0, 0]), ValueError, "a0"),
        (lambda: stream.Channelizer([1.0], 0), ValueError, "n_chans"),
        (lambda: stream.Spectrogram(mode="loud"), ValueError, "mode"),
        (lambda: stream.Spectrogram(nperseg=8, noverlap=8), ValueError, "noverlap"),
        (lambda: stream.Welch(window="none"), ValueError, "window"),
        (lambda: stream.Welch(fs=0), ValueError, "fs must be positive"),
        (stream.Pipeline, ValueError, "at least one"),
        (lambda: stream.Pipeline(stream.Welch(), np.abs), TypeError, "argument 2 is a ufunc"),
        (lambda: stream.Pipeline(fir := stream.FIR([1]), stream.Pipeline(fir)), ValueError, "twice"),
    ],
)
def test_bad_arguments_fail_at_once(make, error, cause):
    with pytest.raises(error, match=cause):
        make()


@every_block
def test_chunks_in_the_other_byte_order(make):
    x, block = noise(400, "f4"), make()
    parts = [block(chunk) for chunk in np.split(x.astype(x.dtype.newbyteorder()), [5, 9, 150, 153])]
    assert_same(np.concatenate([*parts, block.flush()], -1), in_one_go(make(), x))
