import pickle

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import stream
from whitecap._backends.cuda import fft_tuning, segment_spectra

from .splitting import splits, streamed

OPTIONS = [
    {"nperseg": 17, "noverlap": 16, "nfft": 20, "detrend": "linear", "fs": 8000},
    {"nperseg": 12, "noverlap": -9, "scaling": "spectrum", "return_onesided": False},
    {"window": np.hamming(22), "detrend": np.square},
    {"nperseg": 1, "window": "boxcar", "detrend": False},
]


def check(kind, name, x, axis, **options):
    frequencies, *_, expected = getattr(scipy.signal, name.lower())(x, axis=axis, **options)
    block, joined_along = getattr(stream, name)(axis=axis, **options), axis if name == "Welch" else -1
    for cuts in splits(x.shape[axis])[1:]:
        assert_same(streamed(kind, block, np.split(x, cuts, axis), joined_along), expected)
        assert_same(block.frequencies, frequencies)


@pytest.mark.parametrize("name", ["Spectrogram", "Welch"])
def test_any_split_gives_the_one_shot_result(kind, either_way, name):
    check(kind, name, noise((900, 2), "f4"), 0, nperseg=64, noverlap=47)


@kinds.on(*kinds.GPUS)
def test_segments_that_go_around_cufft(kind, either_way, monkeypatch):
    monkeypatch.setattr(fft_tuning, "LEAST_SIZE", 2**30)
    monkeypatch.setattr(segment_spectra, "_plan", segment_spectra._plan.__wrapped__)
    check(kind, "Spectrogram", noise(900, "f4"), 0, nperseg=64, detrend=False)


@kinds.on("numpy")
@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("name", ["Spectrogram", "Welch"])
def test_options(kind, either_way, name, options):
    if name == "Welch" and options.get("noverlap", 0) < 0:
        options = options | {"noverlap": 0}
    check(kind, name, noise((2, 300, 3), "f4"), 1, **options)


@kinds.on("numpy")
@pytest.mark.parametrize("mode", ["complex", "magnitude"])
def test_modes(kind, either_way, mode):
    check(kind, "Spectrogram", noise(500, "c8"), 0, nperseg=24, return_onesided=False, mode=mode)


def test_columns_come_as_soon_as_they_are_complete():
    block = stream.Spectrogram(nperseg=8, noverlap=5)
    assert [block(np.ones(n, "f4")).shape[1] for n in (7, 1, 2, 1, 7)] == [0, 1, 0, 1, 2]
    times = scipy.signal.spectrogram(np.ones(18), nperseg=8, noverlap=5)[1]
    np.testing.assert_allclose((np.arange(4) - block.delay) * 3, times)


def test_running_estimate_and_bounded_state():
    x, block, sizes = noise((40, 100), "f4"), stream.Welch(nperseg=200), set()
    assert block(x[0]).shape == (0,)
    assert block.estimate is None
    for count in range(2, 41):
        block(x[count - 1])
        assert_same(block.estimate, scipy.signal.welch(x[:count].ravel(), nperseg=200)[1])
        block.estimate[...] = 0  # the caller's to keep
        sizes.add(len(pickle.dumps(block)))
    assert max(sizes) - min(sizes) < 8


def test_a_stream_shorter_than_a_segment():
    x, welch, spectrogram = noise(20, "f4"), stream.Welch(), stream.Spectrogram()
    assert spectrogram(x).shape == spectrogram.flush().shape == (129, 0)
    welch(x)
    with pytest.warns(UserWarning, match="cut to 20"):
        assert_same(welch.flush(), scipy.signal.welch(x, nperseg=20)[1])


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("nfft", [None, 300])
def test_frequencies_fit_a_shortened_segment(kind, nfft):
    x, welch = noise((20, 2), "f4"), stream.Welch(nfft=nfft, axis=0)
    pipeline = stream.Pipeline(welch)
    pipeline(kind.wrap(x))
    frequencies, expected = scipy.signal.welch(x, nperseg=20, nfft=nfft, axis=0)
    with pytest.warns(UserWarning, match="cut to 20"):
        assert_same(kind.unwrap(pipeline.flush()), expected)
    assert_same(welch.frequencies, frequencies)


def test_the_estimate_in_a_pipeline_has_the_chunks_kind():
    jax, x, welch = pytest.importorskip("jax"), noise(100, "f4"), stream.Welch(nperseg=16)
    stream.Pipeline(stream.FIR(np.ones(1, "f4")), stream.Pipeline(welch))(jax.numpy.asarray(x))
    assert isinstance(welch.estimate, jax.Array)
    assert_same(np.asarray(welch.estimate), scipy.signal.welch(x, nperseg=16)[1])


def test_complex_samples_have_two_sides():
    block = stream.Spectrogram(nperseg=8)
    assert len(block.frequencies) == 5
    with pytest.warns(UserWarning, match="two-sided") as caught:
        assert [len(block(np.ones(9, "c8"))) for _ in range(2)] == [8, 8]
    assert len(caught) == 1
    block.reset()
    block(np.ones(9, "f4"))
    with pytest.raises(TypeError, match="return_onesided=False"):
        block(np.ones(9, "c8"))


def test_a_detrending_function_pickles():
    for block in (stream.Welch(detrend=np.square, axis=0), stream.Spectrogram(detrend=np.square, axis=0)):
        block(noise((300, 2), "f4"))
        twin = pickle.loads(pickle.dumps(block))
        assert_same(twin(noise((300, 2), "f4")), block(noise((300, 2), "f4")))
