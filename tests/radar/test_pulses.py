import numpy as np
import pytest
import scipy.signal

from benchmarks import radar_formulas as formulas
from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import radar
from whitecap._backends.cuda import fft_tuning
from whitecap._ops.unit_energy import unit_energy

on_leaves = kinds.on(*kinds.LEAVES)


def check_compression(kind, x, template, **options):
    actual = kind.call(radar.pulse_compression, x, template, **options)
    assert_same(actual, formulas.pulse_compression(x, template, **options))


def check_doppler(kind, x, **options):
    assert_same(kind.call(radar.pulse_doppler, x, **options), formulas.pulse_doppler(x, **options))


def test_compression_is_the_circular_correlation(kind):
    x, template = noise((2, 9, 64), "c8"), noise(11, "c8", 1)
    expected = sum(np.roll(x, -m, axis=-1) * tap.conj() for m, tap in enumerate(template))
    assert_same(kind.call(radar.pulse_compression, x, kind.wrap(template)), expected)


def test_compression_windows_and_then_normalises(kind):
    x, template = noise((9, 50), "c8"), noise(11, "c8", 1)
    options = {"normalize": True, "window": ("kaiser", 5), "nfft": 64}
    expected = formulas.pulse_compression(x, template, **options)
    for given in (template, kind.wrap(template)):
        assert_same(kind.call(radar.pulse_compression, x, given, **options), expected)


@on_leaves
def test_an_echo_peaks_where_it_starts(kind):
    chirp, x = np.exp(1j * np.pi * np.arange(20) ** 2 / 20).astype("c8"), np.zeros(64, "c8")
    x[30:50] = chirp
    peak = abs(kind.call(radar.pulse_compression, x, chirp))
    assert (peak.argmax(), peak.max()) == (30, pytest.approx(20))


@on_leaves
@pytest.mark.parametrize(
    ("samples", "taps", "nfft"),
    [
        (701, 33, None),
        (701, 1, None),
        (500, 33, 701),
        (900, 33, 701),
        (7, 5, None),
        (1, 1, None),
        (64, 90, None),
    ],
)
def test_compression_wraps_at_any_size(kind, samples, taps, nfft):
    check_compression(kind, noise((3, samples), "c8"), noise(taps, "c8", 1), nfft=nfft, normalize=True)


@on_leaves
def test_compression_of_whole_pulses_with_odd_factors(kind, retune):
    retune(fft_tuning, LEAST_FOR_ANY_SIZE=0)
    check_compression(kind, noise((19, 120), "f8"), noise(40, "f8", 1))


@on_leaves
def test_a_template_too_long_for_a_team(kind, retune):
    retune(fft_tuning, MOST_BLOCK=1, BATCH_POINTS=150)
    x, template = noise((5, 67), "c8"), noise(40, "f4", 1)
    check_compression(kind, x, template)
    check_compression(kind, x[:, ::-1], template, nfft=71)


@on_leaves
def test_odd_layouts(kind):
    x, template = noise((64, 5, 128), "c8"), noise(22, "c8", 1)[::-2]
    for view in (x[::-3, 1:4, ::2], x[:9, 0, 1:65].astype(">c8"), x[:0, :, :64]):
        check_compression(kind, view, template)
    for view in (
        x[::-2, 2, 1::3],
        x[:32, :3, :40].transpose(1, 0, 2),
        x[:32, 0, :40].astype(">c8"),
        x[:32, 0, :0],
    ):
        check_doppler(kind, view, window="hann")


def test_doppler_is_the_windowed_transform_across_pulses(kind):
    x = noise((2, 27, 53), "c8")
    phasors = np.exp(-2j * np.pi * np.outer(np.arange(32), np.arange(27)) / 32)
    expected = (phasors * scipy.signal.windows.hamming(27)) @ x
    assert_same(kind.call(radar.pulse_doppler, x, "hamming", 32), expected.astype("c8"))


@on_leaves
@pytest.mark.parametrize(
    ("shape", "dtype", "nfft"),
    [((40, 300), "c8", 32), ((12, 21), "f8", None), ((37, 18), "c8", None), ((1, 20), "c8", None)],
)
def test_doppler_at_any_size(kind, shape, dtype, nfft):
    check_doppler(kind, noise(shape, dtype), window="hamming", nfft=nfft)


@on_leaves
def test_more_pulses_than_a_team_holds(kind, retune):
    retune(fft_tuning, BATCH_POINTS=40_000)
    check_doppler(kind, noise((2, 17_000, 3), "c8"), window="hann", nfft=17_001)


@kinds.on("numpy", "cupy", "torch", "torch_cuda", "dask")
def test_forms_of_window(kind):
    x, weights = noise((32, 20), "c8"), noise(32, "c8", 1)

    def bell(frequencies):
        assert type(frequencies) is type(kind.wrap(x))
        return 1 - frequencies**2

    for window, values in [
        (kind.wrap(weights), weights),
        (weights.real.tolist(), weights.real.astype("f8")),  # an array of doubles widens the result
        (bell, 1 - np.fft.fftfreq(32).astype("f4") ** 2),
        (6.0, scipy.signal.windows.kaiser(32, 6).astype("f4")),
    ]:
        assert_same(kind.call(radar.pulse_doppler, x, window), formulas.pulse_doppler(x * values[:, None]))
        expected = formulas.pulse_compression(x.T.astype(np.result_type(x, values)), weights * values)
        assert_same(kind.call(radar.pulse_compression, x.T, weights, window=window), expected)


def test_integers_and_lists():
    x = noise((20, 32), "i2")
    assert_same(radar.pulse_doppler(x), formulas.pulse_doppler(x.astype("f4")))
    assert_same(radar.pulse_compression([[1, 2, 3]], [1, 1]), np.array([[3, 5, 4]], complex))


@kinds.on("torch", "torch_cuda")
def test_gradients(kind):
    import torch

    x, template = (kind.wrap(noise(shape, "c16")).requires_grad_() for shape in ((3, 5), 2))

    def range_doppler(x, template):
        return radar.pulse_doppler(radar.pulse_compression(x, template, True, "hamming"), "hamming", 4)

    assert torch.autograd.gradcheck(range_doppler, (x, template))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: radar.pulse_compression(x, x), ValueError, "template must be 1-D"),
        (lambda x: radar.pulse_compression(x, []), ValueError, "not empty"),
        (lambda x: radar.pulse_compression(1.0, [1]), ValueError, "last axis"),
        (lambda x: radar.pulse_compression(x, [1], nfft=0), ValueError, "nfft"),
        (lambda x: radar.pulse_compression(x, [1], window=[1, 2]), ValueError, "window needs 1 values"),
        (lambda x: radar.pulse_doppler(x, nfft=2.5), TypeError, "nfft"),
        (lambda x: radar.pulse_doppler(x[0]), ValueError, "pulses, samples"),
        (lambda x: radar.pulse_doppler(x, np.ones(5)), ValueError, "each pulse"),
        (lambda x: radar.pulse_doppler(x, "nonesuch"), ValueError, "window"),
        (lambda x: radar.pulse_doppler(x.astype(str)), TypeError, "numbers"),
        (lambda x: radar.pulse_doppler(x.astype("g")), TypeError, "long double"),
    ],
)
def test_errors_name_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call(np.ones((4, 5)))


@on_leaves
@pytest.mark.parametrize(
    ("length", "dtype", "scale"),
    [(513, "c8", 1e30), (40, "f4", 1e-30), (1100, "i2", 9), (2**16 + 1, "f8", 1)],
)
def test_unit_energy_at_any_scale_and_length(kind, length, dtype, scale):
    pulse = (noise(length, "c16" if dtype == "c8" else "f8") * scale).astype(dtype)
    wide = pulse.astype(complex)
    assert_same(kind.call(unit_energy, pulse, np.dtype("c8")), (wide / np.linalg.norm(wide)).astype("c8"))
