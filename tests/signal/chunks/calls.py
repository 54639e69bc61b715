"""Calls with random arguments. Each takes a `Draw`, and gives the same for two draws of one seed."""

import numpy as np
import scipy.signal

from tests.oracle import MODES, STATISTICS
from whitecap import radar, signal

CALLS = {}
SOS = scipy.signal.butter(4, 0.2, output="sos")
B, A = scipy.signal.butter(2, 0.2)


class Draw:
    def __init__(self, seed, put):
        self._rng, self._put = np.random.default_rng(seed), put

    def pick(self, *choices):
        return choices[self._rng.integers(len(choices))]

    def count(self, least, most):
        return int(self._rng.integers(least, most + 1))

    def noise(self, *shape, dtype="f8"):
        real, imag = self._rng.normal(size=(2, *shape))
        return (real + 1j * imag if np.dtype(dtype).kind == "c" else 30 * real).astype(dtype)

    def data(self, *shape, dtype="f8"):
        return self._put(self.noise(*shape, dtype=dtype))

    def lazy(self, x):
        return self._put(x)

    def either(self, x):
        """An operand that may be lazy too."""
        return self._put(x) if self.pick(False, True) else x

    def lines(self, length, dtype="f8"):
        """Data of any rank, and the axis that has this length."""
        shape = list(self.pick((), (3,), (1,), (2, 3)))
        axis = self.count(0, len(shape))
        return self.data(*shape[:axis], length, *shape[axis:], dtype=dtype), axis

    def pair(self, first, second, dtype="f8"):
        """At least one of them is lazy."""
        pair = self.data(*first, dtype=dtype), self.either(self.noise(*second, dtype=dtype))
        return self.pick(pair, pair[::-1])


def case(function):
    CALLS[function.__name__] = function


def with_length(x, axis, length):
    return (*x.shape[:axis], length, *x.shape[axis + 1 :])


def less_its_first_line(segments):
    """Detrends across lines, which a chunk with only some of them would get wrong."""
    return segments - 0.5 * segments[(slice(1),) * (segments.ndim > 1) + (...,)]


def less_its_mean(segments):
    return segments - segments.mean(axis=-1, keepdims=True)


@case
def lfilter(d):
    (x, axis), b, a = d.lines(d.count(1, 60)), d.pick(B, d.noise(17)), d.pick(A, np.ones(1))
    zi = d.either(d.noise(*with_length(x, axis, max(len(b), len(a)) - 1)))
    return signal.lfilter(b, a, x, axis), signal.lfilter(b, a, x, axis, zi)


@case
def sosfilt(d):
    (x, axis), sos = d.lines(d.count(1, 60)), d.pick(SOS, np.tile(SOS, (5, 1)))
    zi = d.either(d.noise(len(sos), *with_length(x, axis, 2)))
    return signal.sosfilt(sos, x, axis), signal.sosfilt(sos, x, axis, zi)


@case
def filtfilt(d):
    (x, axis), b, a = d.lines(70), d.pick(B, B, d.noise(17)), d.pick(A, A, np.ones(1))
    return signal.filtfilt(b, a, x, axis, d.pick("odd", "even", "constant", None), d.pick(None, 0, 1, 69))


@case
def filtfilt_by_gustafsson(d):
    x, axis = d.lines(d.pick(30, 400))
    b, a = d.pick((B, A), (B, A), (B, np.ones(1)))
    return signal.filtfilt(b, a, x, axis, method="gust", irlen=d.pick(None, 20))


@case
def sosfiltfilt(d):
    (x, axis), sos = d.lines(70), d.pick(SOS, SOS, np.tile(SOS, (5, 1)))
    return signal.sosfiltfilt(sos, x, axis, d.pick("odd", "even", "constant", None), d.pick(None, 1, 69))


@case
def decimate(d):
    x, axis = d.lines(90)
    return signal.decimate(x, d.count(2, 5), 4, d.pick("iir", "fir"), axis, d.pick(True, False))


@case
def deconvolve(d):
    return signal.deconvolve(d.data(d.count(3, 40)), A)


@case
def symmetric_filters(d):
    x = d.data(*d.pick((), (1,), (3,)), 90)
    return signal.symiirorder1(x, 2.0, 0.3), signal.symiirorder2(x, 0.4, 1.0)


@case
def spline_coefficients(d):
    line, image = d.data(d.count(2, 40)), d.data(50, 60)
    return (
        (signal.cspline1d(line, d.pick(0, 2.0)), signal.qspline1d(line)),
        (signal.cspline2d(image, d.pick(0, 1.0)), signal.qspline2d(image), signal.spline_filter(image, 1.0)),
    )


@case
def spline_values(d):
    knots, points = d.noise(d.count(1, 20)), d.noise(*d.pick((30,), (4, 5)))
    knots, points = d.pick((d.lazy(knots), d.either(points)), (knots, d.lazy(points)))
    return d.pick(signal.cspline1d_eval, signal.qspline1d_eval)(knots, points, 2.5, -3)


@case
def convolution(d):
    first, second = d.pick(
        ((40,), (d.count(1, 40),)), ((20, 15), (4, 3)), ((9, 1), (3, 1)), ((7, 8, 9), (2, 1, 3))
    )
    pair = d.pair(first, second, d.pick("f8", "f8", "i8"))
    function, mode = d.pick(signal.convolve, signal.correlate), d.pick("full", "same", "valid")
    return [function(*pair, mode, method) for method in ("auto", "direct", "fft")]


@case
def convolution_where_neither_covers_the_other(d):
    pair = d.pair((20, 3), d.pick((2, 9), (1, 9)))
    return [signal.convolve(*pair, d.pick("full", "same"), method) for method in ("direct", "fft")]


@case
def fft_convolution_along_some_axes(d):
    first, second, axes = d.pick(
        ((3, 200), (3, 9), 1), ((1, 200), (4, 9), 1), ((200, 3), (9, 1), 0), ((3, 30), (3, 25), 1),
        ((1, 30), (3, 25), 1), ((12, 3, 11), (4, 3, 2), (0, 2)), ((12, 1, 11), (4, 3, 2), (0, 2)),
        ((12, 3, 11), (4, 1, 2), None), ((5, 1), (1, 6), None),
    )  # fmt: skip
    mode = d.pick("full", "same", "valid")
    return d.pick(signal.fftconvolve, signal.oaconvolve)(*d.pair(first, second), mode, axes)


@case
def convolution_of_images(d):
    pair = d.pair((d.count(1, 14), d.count(1, 14)), (d.count(1, 9), d.count(1, 9)))
    function = d.pick(signal.convolve2d, signal.correlate2d)
    return [function(*pair, d.pick("full", "same"), boundary, 2) for boundary in ("fill", "wrap", "symm")]


@case
def image_filters(d):
    image, size = d.data(d.count(1, 14), 13), d.pick(3, 9)
    noise = d.pick(None, 900.0, d.lazy(np.full(13, 800.0)))
    return signal.sepfir2d(image, d.noise(size), d.either(d.noise(size))), signal.wiener(image, size, noise)


@case
def savgol_filter(d):
    x, axis = d.lines(d.count(9, 30))
    modes = "interp", "constant", "mirror", "nearest", "wrap"
    return [signal.savgol_filter(x, d.pick(5, 8, 9), 2, d.count(0, 1), 0.5, axis, mode, 3) for mode in modes]


@case
def resampling(d):
    (x, axis), up, down = d.lines(d.count(2, 50)), d.count(1, 5), d.count(1, 5)
    taps = d.either(d.noise(d.pick(1, 6, 200)))
    return (
        [signal.upfirdn(taps, x, up, down, axis, d.pick(*MODES), 2) for _ in range(3)],
        signal.resample_poly(x, up, down, axis, padtype=d.pick(*STATISTICS)),
    )


@case
def volterra_series(d):
    x, kernel = d.data(30), d.either(d.noise(d.count(1, 5), 4))
    return signal.convolve1d2o(x, kernel)


@case
def radio(d):
    x = d.data(*d.pick((), (1,), (3,)), 90, dtype="c16")
    freq = d.pick(0.3, d.noise(3, 1), d.lazy(d.noise(3, 1)), d.either(d.noise(90)))
    return (
        signal.freq_shift(x, freq, 7),
        signal.fm_demod(x),
        signal.channelize_poly(x, d.noise(24), d.pick(1, 4, 8)),
    )


@case
def welch(d):
    (x, axis), length = d.lines(200), d.pick(16, 16, 200)
    window = d.pick("hann", d.either(np.hanning(length) + 1))
    detrend = d.pick("constant", "linear", less_its_first_line)
    options = d.pick(None, 0, 11), None, detrend, True, "density", axis, d.pick("mean", "median")
    return signal.welch(x, 2, window, length, *options), signal.periodogram(x, axis=axis)


@case
def cross_spectra(d):
    x, y = d.pair(d.pick((3, 100), (1, 100), (100,)), (3, d.pick(100, 100, 61)))
    options = {"nperseg": 16, "detrend": d.pick("constant", less_its_mean)}
    return signal.csd(x, y, average=d.pick("mean", "median"), **options), signal.coherence(x, y, **options)


@case
def spectrogram(d):
    (x, axis), mode = d.lines(100), d.pick("psd", "complex", "magnitude")
    detrend = d.pick("constant", False, less_its_mean if axis == x.ndim - 1 else False)
    return signal.spectrogram(x, 2, "hann", 16, d.pick(0, 15, 4), None, detrend, axis=axis, mode=mode)


@case
def unwrapped_phase(d):
    return signal.spectrogram(
        d.data(100, dtype="c16"), nperseg=16, detrend=False, return_onesided=False, mode="phase"
    )


@case
def stft(d):
    (x, axis), boundary = d.lines(d.count(16, 90)), d.pick("zeros", "even", "odd", "constant", None)
    options = {"boundary": boundary, "padded": d.pick(True, False), "detrend": d.pick(False, "linear")}
    return signal.stft(x, nperseg=16, noverlap=d.pick(0, 8, 13), axis=axis, **options)


@case
def istft(d):
    spectra = d.data(*d.pick((), (2,)), 9, d.count(2, 20), dtype="c16")
    return signal.istft(spectra, window="hamming", noverlap=d.pick(0, 8, 13), boundary=d.pick(True, False))


@case
def short_time_class(d):
    mode = d.pick("onesided", "centered")
    transform = signal.ShortTimeFFT(np.hamming(16), d.pick(1, 5, 16), 2.0, fft_mode=mode)
    (x, axis), padding = d.lines(d.count(8, 60)), d.pick("zeros", "edge", "even", "odd")
    detrend, offset = d.pick(None, "linear", less_its_first_line), d.pick(0, 3)
    spectra = d.data(*d.pick((), (2,)), transform.f_pts, 40, dtype="c16")
    return (
        transform.stft_detrend(x, detrend, k_offset=offset, padding=padding, axis=axis),
        transform.spectrogram(x, padding=padding, axis=axis),
        transform.istft(spectra, d.pick(0, -3, 7), d.pick(None, 20)),
    )


@case
def whole_transforms(d):
    (x, axis), size = d.lines(d.count(2, 30), d.pick("f8", "i8")), d.count(2, 40)
    return (
        signal.resample(x, size, axis=axis, window=d.pick(None, "hann"), domain=d.pick("time", "freq")),
        signal.hilbert(x, size, axis),
        signal.envelope(
            x,
            (1, None) if x.shape[axis] > 2 else (0, 1),
            n_out=size,
            residual=d.pick("all", "lowpass"),
            axis=axis,
        ),
        signal.czt(x, size, a=1.01, axis=axis),
        signal.zoom_fft(x, 0.5, size, axis=axis),
        signal.hilbert2(d.data(*d.pick((), (2,)), 7, 8), d.pick(None, 6)),
    )


@case
def cepstra(d):
    x, axis = d.lines(d.count(2, 30))
    found = signal.complex_cepstrum(x, d.pick(None, 32), axis)
    return signal.real_cepstrum(x, None, axis), found, signal.inverse_complex_cepstrum(*found, axis)


@case
def detrend(d):
    x, axis = d.lines(d.count(9, 30))
    return signal.detrend(x, axis, d.pick("linear", "constant"), d.pick(0, [3, 8]))


@case
def uneven_times(d):
    times, values = d.pair((50,), (50,))
    frequencies, weights = (
        d.either(1 + d.noise(d.pick(2, 20)) ** 2 / 900),
        d.pick(None, d.either(d.noise(50) ** 2)),
    )
    return (
        signal.lombscargle(times, values, frequencies, weights=weights, floating_mean=d.pick(True, False)),
        signal.vectorstrength(d.data(50), d.pick(2.0, frequencies)),
    )


@case
def small_extras(d):
    x = d.data(d.count(1, 40))
    return signal.cwt(x, signal.ricker, [1, 2.5]), signal.qmf(x), signal.cmplx_sort(x), signal.firfilter_zi(x)


@case
def waveforms(d):
    times, width = d.data(d.pick(1, 3), 20), d.pick(0.3, d.either(np.linspace(0.1, 0.9, 3)[:, None]))
    return signal.sawtooth(times, width), signal.gausspulse(times, 0.01, retquad=True, retenv=True)


@case
def radar_maps(d):
    x = d.data(*d.pick((), (2,)), 9, 20, dtype="c16")
    compressed = radar.pulse_compression(x, d.either(d.noise(5, dtype="c16")), d.pick(True, False), "hann")
    return radar.pulse_doppler(compressed, "hann", d.pick(None, 16)), radar.ca_cfar(
        abs(x), (1, 0), (2, 3), 0.2
    )


@case
def ambiguity(d):
    x, y = d.pair((12,), (7,), "c16")
    return [radar.ambgfun(x, 2.0, 1, y, cut, 0.7) for cut in ("2d", "delay", "doppler")]


@case
def beamforming(d):
    x, steering = d.pair((2, 3, 40), (2, 3, 40), "c16")
    return radar.mvdr(x, steering[d.pick(0, slice(None)), :, 0])
