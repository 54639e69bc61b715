"""`FMReceiver`, on synthetic broadcasts whose sound is known."""

import copy
import functools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

from tests import kinds
from tests.broadcast import broadcast, quality, quantised, tone
from tests.stream.splitting import splits, streamed
from whitecap import stream

RATE, OFFSET = 2.4e6, 250_123.0
INSIDE = slice(400, -400)  # frames that the signal's abrupt ends do not reach
in_memory = kinds.on("numpy", "emulated", "cupy", "torch", "torch_cuda")


@functools.cache
def recording():
    return quantised(broadcast(0.12))


def heard(iq, *arguments, size=2**62, **options):
    receiver = stream.FMReceiver(*arguments, **options)
    return np.concatenate(
        [*(receiver(iq[at : at + size]) for at in range(0, len(iq), size)), receiver.flush()], 1
    )


def assert_same_sound(actual, expected, within=1e-6):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=within, strict=True)


def assert_tones(sound, left, right, audio_rate=48000, within=2e-4):
    expected = np.stack([tone(*each, sound.shape[1], audio_rate) for each in (left, right)])
    edge = round(audio_rate / 50)
    assert_same_sound(sound[:, edge:-edge], expected[:, edge:-edge].astype("f4"), within)


@in_memory
def test_separation_and_sinad(kind):
    sound = streamed(kind, stream.FMReceiver(RATE, OFFSET), np.split(recording(), [1, 131_073]))
    assert (sound.shape, sound.dtype) == ((2, 5760), "f4")
    separation, sinad = quality(sound)
    assert separation > 70
    assert sinad > 60
    assert_same_sound(sound, heard(recording(), RATE, OFFSET))


@pytest.mark.parametrize("size", [37, 1001, 9600, 16_384, 120_000, 131_072])
def test_any_block_size(size):
    assert_same_sound(heard(recording(), RATE, OFFSET, size=size), heard(recording(), RATE, OFFSET))


@pytest.mark.parametrize("stereo", [True, False])
@pytest.mark.parametrize(("rate", "audio_rate"), [(150e3, 4000), (171e3, 192_000), (1e7 / 7, 44_100)])
def test_any_split(rate, audio_rate, stereo):
    iq, options = broadcast(0.1, rate, 0), {"audio_rate": audio_rate, "stereo": stereo}
    whole, numpy = heard(iq, rate, **options), kinds.kind_named("numpy", None)
    assert whole.shape == (1 + stereo, math.ceil(len(iq) * audio_rate / Fraction(rate)))
    for cuts in (*splits(len(iq)), np.arange(0, len(iq), 701)):
        assert_same_sound(streamed(numpy, stream.FMReceiver(rate, **options), np.split(iq, cuts)), whole)


@pytest.mark.parametrize("length", [0, 1, 2, 50, 51, 20_000])
def test_streams_shorter_than_the_filters(length):
    receiver = stream.FMReceiver(RATE, OFFSET)
    sound = np.concatenate([receiver(recording()[:length]), receiver.flush()], 1)
    assert sound.shape == (2, math.ceil(length / 50))
    assert np.isfinite(sound).all()


@pytest.mark.parametrize(
    "rate", [2.4e6, 2.048e6, 1.8e6, 1.024e6, 250e3, 8e6, 10e6, 20e6, 2_400_001, 1e7 / 21]
)
def test_rates(rate):
    iq = broadcast(0.06, rate, -rate / 9, noise=0)
    for audio_rate in (48_000, 44_100, 32_000):
        assert_tones(heard(iq, rate, -rate / 9, audio_rate=audio_rate), (1000, 0.4), (3000, 0.4), audio_rate)


@pytest.mark.parametrize("deemphasis", [75e-6, 50e-6, None])
@pytest.mark.parametrize("audio_rate", [48_000, 32_000])
def test_deemphasis_is_the_analogue_one_up_to_15_kilohertz(deemphasis, audio_rate):
    tones = {"left": (15_000, 0.05), "right": (10_000, 0.05)}
    iq = broadcast(0.06, offset=0, emphasis=deemphasis, noise=0, **tones)
    sound = heard(iq, RATE, audio_rate=audio_rate, deemphasis=deemphasis)
    assert_tones(sound, *tones.values(), audio_rate, within=5e-5)  # a hundredth of a decibel


@pytest.mark.parametrize(("pilot", "ppm"), [(0.06, 200), (0.1, -200)])
def test_loud_stereo_with_a_weak_or_mistuned_pilot(pilot, ppm):
    iq = broadcast(0.3, 1.024e6, 0, left=(1000, 0.9), right=(3000, 0.57), pilot=pilot, ppm=ppm, noise=0)
    separation, sinad = quality(heard(iq, 1.024e6))  # at full deviation, the channel's width sets the limit
    assert separation > 60
    assert sinad > 55


def test_a_neighbouring_station_stays_out():
    iq = broadcast(0.1) + 30 * broadcast(0.1, offset=OFFSET + 400e3, left=(440, 0.8), noise=0)
    assert min(quality(heard(iq, RATE, OFFSET))) > 55


@in_memory
def test_mono_without_a_pilot(kind):
    iq = quantised(broadcast(0.06, pilot=0, noise=0.1))
    sound = streamed(kind, stream.FMReceiver(RATE, OFFSET), [iq])
    mono = streamed(kind, stream.FMReceiver(RATE, OFFSET, stereo=False), [iq])
    np.testing.assert_array_equal(sound[0], sound[1])
    assert_same_sound(sound[:1], mono)
    expected = (tone(1000, 0.4, 2880) + tone(3000, 0.4, 2880)) / 2
    assert np.std((mono[0] - expected)[INSIDE]) < 0.002


def test_stereo_comes_and_goes_with_the_pilot_however_cut():
    iq = np.concatenate([broadcast(0.08, 250e3, 0, pilot=pilot) for pilot in (0.1, 0, 0.1)])
    sound = heard(iq, 250e3)
    assert_same_sound(heard(iq, 250e3, size=1234), sound)
    first, middle, last = np.split(sound, 3, axis=1)
    assert min(quality(first)[0], quality(last)[0]) > 50
    np.testing.assert_array_equal(middle[0, INSIDE], middle[1, INSIDE])


def test_formats_and_levels_give_the_same_sound():
    iq = broadcast(0.06)
    for other in (quantised(iq, "i2"), quantised(iq, "i4"), iq.astype("c16") * 1e-30, iq * np.float32(1e25)):
        assert_same_sound(heard(other, RATE, OFFSET)[:, 50:-50], heard(iq, RATE, OFFSET)[:, 50:-50], 1e-5)
    assert_same_sound(heard(quantised(iq, "i1"), RATE, OFFSET), heard(quantised(iq), RATE, OFFSET))


def test_silence_is_silent_and_a_nan_passes():
    assert not heard(np.zeros(50_000, "c8"), RATE).any()
    iq = broadcast(0.12)
    clean = heard(iq, RATE, OFFSET)
    iq[144_000] = np.nan
    sound = heard(iq, RATE, OFFSET)
    assert 0 < np.isnan(sound[0]).sum() < 150
    assert_same_sound(sound[:, 4000:], clean[:, 4000:])


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
def test_copies_and_pickles_carry_on_alone(kind):
    receiver, chunks = stream.FMReceiver(RATE, OFFSET), np.split(recording().copy(), [100_000, 100_500])
    receiver(np.zeros(30_000, "c8"))
    receiver.reset()
    heads = []
    for chunk in map(kind.wrap, chunks[:2]):
        heads.append(kind.unwrap(receiver(chunk)))
        chunk[...] = 0  # its memory is the caller's again
    for twin in (receiver.copy(), copy.deepcopy(receiver), pickle.loads(pickle.dumps(receiver)), receiver):
        sound = np.concatenate([*heads, streamed(kind, twin, chunks[2:])], 1)
        assert_same_sound(sound, heard(recording(), RATE, OFFSET))


def test_sound_lags_the_input_by_under_25_milliseconds():
    receiver, frames = stream.FMReceiver(RATE, OFFSET), 0
    for count, chunk in enumerate(np.split(recording(), 120), 1):
        frames += receiver(chunk).shape[1]
        assert 48 * (count - 25) < frames <= 48 * count
    assert receiver.delay == 0


@kinds.on("cupy")
def test_the_host_never_waits_for_the_gpu(kind):
    import cupy

    from tests.cuda.test_on_a_gpu import _BUSY_CYCLES, _SPIN

    raw, receiver = kind.wrap(recording()), stream.FMReceiver(RATE, OFFSET)
    with cupy.cuda.Stream(non_blocking=True) as side:
        cupy.cuda.Device().synchronize()
        receiver(raw[:100_000])
        twin = receiver.copy()
        twin(raw[100_000:]), twin.flush()  # compiles, uploads and allocates
        cupy.RawKernel(_SPIN, "spin")((1,), (1,), (_BUSY_CYCLES,))
        parts = receiver(raw[100_000:]), receiver.flush()
        assert not side.done
        sound = np.concatenate([part.get() for part in parts], 1)
    assert_same_sound(sound, heard(recording(), RATE, OFFSET)[:, -sound.shape[1] :])


@kinds.on("cupy", "torch_cuda")
@pytest.mark.parametrize("rate", [RATE, 20e6])
def test_long_chunks_on_a_gpu(kind, rate):
    raw = np.tile(quantised(broadcast(0.1, rate)), (round(3e8 / rate), 1))
    assert_same_sound(streamed(kind, stream.FMReceiver(rate, OFFSET), [raw]), heard(raw, rate, OFFSET), 1e-5)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: stream.FMReceiver(2.4), ValueError, "sample_rate must be from 150,000"),
        (lambda: stream.FMReceiver(None), TypeError, "sample_rate must be a real number"),
        (lambda: stream.FMReceiver(RATE, 98.5e6), ValueError, "offset must be from -1,200,000 to 1,200,000"),
        (lambda: stream.FMReceiver(RATE, audio_rate=48), ValueError, "audio_rate must be from 4,000"),
        (lambda: stream.FMReceiver(RATE, deemphasis=75), ValueError, "such as 75e-6"),
        (lambda: stream.FMReceiver(RATE)(np.zeros(8, "u1")), ValueError, r"reshape\(-1, 2\)"),
        (lambda: stream.FMReceiver(RATE)(np.zeros((2, 8), "c8")), ValueError, "must be 1-D and complex"),
        (lambda: stream.FMReceiver(RATE)(np.zeros(8)), TypeError, "needs IQ"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
