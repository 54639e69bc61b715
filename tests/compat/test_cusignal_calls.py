"""Where results lie, and the defaults that are not SciPy's."""

import numpy as np
import pytest
import scipy.signal

from benchmarks.checking import arrays_in
from tests import kinds
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near
from whitecap import radar, signal
from whitecap._backends.cuda import runtime
from whitecap._interop import gpu
from whitecap.compat import cusignal
from whitecap.compat.cusignal._placement import placed

X, TAPS, IMAGE, IQ = noise(300), noise(8, seed=1), noise((12, 20)), noise(64, "c16")
SOS = np.array([[0.2, 0.4, 0.2, 1, -0.3, 0.1]])
CALLS = {
    **dict.fromkeys(["real_cepstrum", "cubic", "quadratic", "hilbert", "detrend", "wiener"], (X,)),
    **dict.fromkeys(
        ["periodogram", "welch", "spectrogram", "stft", "gausspulse", "sawtooth", "square"], (X,)
    ),
    **dict.fromkeys(["complex_cepstrum", "hilbert2", "pulse_doppler"], (IMAGE,)),
    **dict.fromkeys(["cmplx_sort", "qmf", "firfilter_zi"], (TAPS.tolist(),)),
    **dict.fromkeys(["convolve", "correlate", "fftconvolve"], (X, TAPS)),
    **dict.fromkeys(["convolve2d", "correlate2d"], (IMAGE, IMAGE[:3, :3])),
    **dict.fromkeys(["firfilter", "firfilter2", "upfirdn"], (TAPS, X)),
    **dict.fromkeys(["lfilter", "filtfilt"], (TAPS, 2, X)),
    **dict.fromkeys(["csd", "coherence"], (X, X[::-1], 1.0, "hann", 64)),
    **dict.fromkeys(["gauss_spline", "inverse_complex_cepstrum", "resample", "decimate"], (X / 99, 3)),
    **dict.fromkeys(["ricker", "morlet", "morlet2", "unit_impulse", "correlation_lags"], (9, 2)),
    "convolve1d2o": (X, IMAGE[:2, :2]),
    "convolve1d3o": (X, TAPS.reshape(2, 2, 2)),
    "fm_demod": (IQ,),
    "freq_shift": (IQ, 1, 8),
    "channelize_poly": (IQ, TAPS, 4),
    "sosfilt": (SOS, X),
    "resample_poly": (X, 2, 3),
    "lfilter_zi": (TAPS, 1),
    "istft": (IQ.reshape(8, 8),),
    "lombscargle": (X, X[::-1], [1.0, 2.0]),
    "vectorstrength": (X, [0.3, 0.4]),
    "chirp": (X, 1, 2, 3),
    "cwt": (X, cusignal.ricker, [1, 2]),
    "firwin": (9, 0.3),
    "firwin2": (9, [0, 1], [1, 0]),
    "get_window": ("hann", 8),
    "pulse_compression": (IMAGE, TAPS),
    "ambgfun": (IQ[:8], 1, 1),
    "mvdr": (IMAGE, IQ[:12]),
    "ca_cfar": (X**2, 1, 2),
}


@pytest.mark.parametrize("machine", kinds.GPUS, indirect=True)
@pytest.mark.parametrize("name", CALLS)
def test_host_input_gives_whitecaps_answer_where_cusignal_would_put_it(machine, name, monkeypatch):
    is_emulated = machine.array_type.__name__ == "EmulatedArray"
    if is_emulated:  # the kernels have tests of their own, and each takes a second to build
        monkeypatch.setattr(runtime, "launch", lambda plan, job: None)
    home = next(each for each in (cusignal, cusignal.radartools, cusignal.convolution) if hasattr(each, name))
    with np.errstate(all="ignore"):
        results = list(map(machine.fetch, arrays_in(getattr(home, name)(*CALLS[name]))))
    if is_emulated:
        return
    ours = getattr(radar, name, None) or getattr(signal, name)
    arguments = [signal.ricker if each is cusignal.ricker else each for each in CALLS[name]]
    expected = arrays_in(ours(*arguments, **{"ftype": "fir"} if name == "decimate" else {}))
    for actual, wanted in zip(results, expected, strict=True):
        assert actual.dtype == wanted.dtype
        np.testing.assert_allclose(actual, wanted, rtol=1e-6 if name == "ca_cfar" else 1e-9, atol=1e-11)


@pytest.mark.parametrize("name", ["hann", "taylor", "triang"])
def test_windows(machine, name):
    expected = getattr(scipy.signal.windows, name)(9, sym=False)
    assert_near(machine.fetch(getattr(cusignal, name)(9, sym=False)), expected)


def test_placement(machine):
    torch = pytest.importorskip("torch")
    for given in ([1.0, 2.0], np.array([1.0, 2.0], ">f8"), torch.tensor([1.0, 2.0]), range(1, 3)):
        assert machine.fetch(placed(given)).tolist() == [1, 2]
    there = machine.wrap(X)
    assert placed(there) is there
    assert machine.fetch(cusignal.cubic(x=[0.0, 2.0])).tolist() == [2 / 3, 0]
    assert cusignal.gausspulse("cutoff") == pytest.approx(scipy.signal.gausspulse("cutoff"))
    assert isinstance(cusignal.kaiser_beta(60), float)
    assert type(cusignal.firwin(9, 0.3, gpupath=False)) is np.ndarray


def test_dask_stays_lazy(machine):
    lazy = pytest.importorskip("dask.array").ones(9)
    assert placed(lazy) is lazy


def test_mapped_memory_is_not_uploaded(machine):
    shared = cusignal.get_shared_array(np.arange(4.0))
    there = placed(shared)
    shared[0] = 9
    assert machine.fetch(there).tolist() == [9, 1, 2, 3]


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(gpu, "problem", lambda: "the test hides it")


@pytest.mark.usefixtures("no_gpu")
class TestDefaults:
    def test_nyq_and_positional_options(self):
        expected = scipy.signal.firwin(31, 100, width=50, pass_zero=False, fs=1000)
        assert_near(cusignal.firwin(31, 100, 50, "hamming", False, True, 500), expected)
        expected = scipy.signal.firwin2(8, [0, 2, 5], [0, 1, 1], antisymmetric=True, fs=10)
        assert_near(cusignal.firwin2(8, [0, 2, 5], [0, 1, 1], None, "hamming", 5, True), expected)
        with pytest.raises(ValueError, match="only one"):
            cusignal.firwin(9, 0.1, nyq=1, fs=2)

    def test_designed_filters_are_double_and_given_ones_are_not(self):
        x = noise((50, 2), "f4")
        assert_near(cusignal.resample_poly(x, 4, 6.0), scipy.signal.resample_poly(x.astype("f8"), 2, 3))
        taps = TAPS.astype("f4")
        assert_near(cusignal.resample_poly(x, 1, 2, 0, taps), scipy.signal.resample_poly(x, 1, 2, 0, taps))
        assert_near(cusignal.resample_poly(x, 3, 3), x)

    @pytest.mark.parametrize("zero_phase", [True, False])
    def test_decimate_is_fir_and_takes_the_axis_fourth(self, zero_phase):
        x = noise((50, 2), "f4")
        for n in (None, 12):
            expected = scipy.signal.decimate(x.astype("f8"), 3, n, "fir", 0, zero_phase)
            assert_near(cusignal.decimate(x, 3, n, 0, zero_phase), expected)
        assert_near(cusignal.decimate(x, 3, scipy.signal.firwin(13, 1 / 3), -2, zero_phase), expected)

    def test_a_lone_denominator_divides_but_does_not_widen(self):
        b, x = TAPS.astype("f4"), X.astype("f4")
        assert_near(cusignal.lfilter(b, 2, x), scipy.signal.lfilter(b, 2, x).astype("f4"))
        assert_near(cusignal.filtfilt(b, [2.0], x), scipy.signal.filtfilt(b, 2, x).astype("f4"))
        assert_near(cusignal.lfilter(b, [1, -0.5], X), scipy.signal.lfilter(b, [1, -0.5], X))

    def test_channelizer_drops_leftover_taps_unless_that_leaves_none(self):
        x, h = IQ.astype("c8"), X.astype("f4")
        assert_near(cusignal.channelize_poly(x, h[:11], 4), signal.channelize_poly(x, h[:8], 4))
        assert_near(cusignal.channelize_poly(x, h[:3], 4), signal.channelize_poly(x, h[:3], 4))

    @pytest.mark.parametrize("method", ["linear", "logarithmic"])
    def test_complex_chirp(self, method):
        t = np.linspace(0, 1, 50)
        expected = scipy.signal.chirp(t, 1, 1, 3, method, complex=True)
        assert_near(cusignal.chirp(t, 1, 1, 3, method, type="complex"), expected)
        with pytest.raises(ValueError, match="type is 'imaginary'"):
            cusignal.chirp(t, 1, 1, 3, type="imaginary")

    @pytest.mark.filterwarnings("error")
    def test_lombscargle_normalises_before_it_centres(self):
        y, freqs = noise(300, "f4", 2) + 3, np.array([0.5, 2])
        wide = y.astype("f8")
        expected = scipy.signal.lombscargle(X, wide - wide.mean(), freqs) * 2 / (wide @ wide)
        assert_near(cusignal.lombscargle(X, y, freqs, True, True), expected, 256)

    @pytest.mark.parametrize("n", [256, 255])
    def test_minimum_phase_mirrors_the_outer_zero(self, n):
        y = cusignal.minimum_phase([0.5, 1.0], n)
        assert_near(y, np.pad([1.0, 0.5], (0, n - 2)))
        assert cusignal.minimum_phase(np.float32([3])).tolist() == [pytest.approx(3)]
