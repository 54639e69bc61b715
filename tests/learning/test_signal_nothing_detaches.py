"""Every argument of every function, as a tensor that requires a gradient, gets it or is refused by name."""

import functools
import inspect
import numbers
import re

import numpy as np
import pytest
import scipy.signal

from benchmarks.checking import arrays_in
from benchmarks.namesakes import Data, package_of
from benchmarks.rows import NAMESAKES
from tests import kinds
from tests.learning.signal_checks import torch
from tests.oracle import noise
from whitecap import radar, signal, stream

pytestmark = kinds.on("torch", "torch_cuda")

# Only whole numbers make sense for these, and a tensor of whole numbers cannot require a gradient.
COUNTS = re.compile(
    r"(\w+_)?axis|(dim_|n_)\w+|nperseg|nfft|noverlap|num|[mnqM]|up|down|hop|order|rank|points|phase_shift"
    r"|kernel_size|mysize|window_length|polyorder|deriv|wlen|bp"
)
X, WINDOW = noise(600), scipy.signal.get_window("hamming", 16)
SPECTRAL = {"window": WINDOW, "nperseg": 16}
# What the usual calls leave out, or would have no use for.
MORE = {
    **dict.fromkeys(("welch", "csd", "coherence", "spectrogram", "stft"), SPECTRAL),
    "periodogram": {"window": WINDOW, "nfft": 16},
    "istft": {"Zxx": noise((9, 7), "c16"), "scaling": "psd", **SPECTRAL},
    "resample": {"x": X[:16], "num": 20, "t": np.arange(16.0), "window": WINDOW},
    "resample_poly": {"window": WINDOW, "cval": 0.5},
    "lfilter": {"zi": noise(4)},
    "sosfilt": {"zi": noise((4, 2))},
    "firfilter": {"zi": noise(100)},
    "firfilter_zi": {"b": WINDOW},
    "savgol_filter": {"deriv": 1, "mode": "constant"},
    "wiener": {"noise": 0.5},
    "czt": {"x": X[:16], "w": np.exp(0.1j)},
    "zoom_fft": {"m": 16},
    "lombscargle": {"x": X, "y": X[::-1].copy(), "weights": X**2},
    "cwt": {"widths": np.array([1.55, 3.33])},
    "morlet2": {"s": 5.0},
    "ricker": {"a": 5.0},
    "cspline1d": {"lamb": 2.0},
    "cspline2d": {"signal": noise((40, 40)), "lamb": 2.0},
    "qspline2d": {"signal": noise((40, 40))},
    "spline_filter": {"Iin": noise((40, 40)), "lmbda": 0.1},
    "find_peaks": {"threshold": 0.1, "distance": 2.5, "prominence": 0.1, "width": 0.1},
    "whittaker_henderson": {"signal": X, "weights": X**2},
    "radar.pulse_compression": {"template": noise(16, "c16"), "window": WINDOW, "normalize": True},
    "radar.pulse_doppler": {"x": noise((16, 3), "c16"), "window": WINDOW},
    "radar.ca_cfar": {"array": noise((22, 23)) ** 2},
    "radar.ambgfun": {"x": noise(16, "c16"), "y": WINDOW, "cut": "doppler", "cutValue": 0.1},
}


def through(block, x):
    return block(x), block.flush()


def short_time(x=X, win=WINDOW, dual_win=WINDOW**2, fs=2.0):
    transform = signal.ShortTimeFFT(win, 4, fs, dual_win=dual_win, scale_to="psd")
    return transform.spectrogram(x), transform.istft(transform.stft(x))


def receiver(chunk=X + 1j, sample_rate=48e4, offset=1e3, audio_rate=48e3, deemphasis=1e-4):
    return through(
        stream.FMReceiver(sample_rate, offset, audio_rate=audio_rate, deemphasis=deemphasis), chunk
    )


def kalman(z=noise((3, 2, 1)), R=np.eye(2), F=np.eye(4)):  # noqa: B008
    tracker = radar.KalmanFilter(4, 2, points=3, dtype=np.float64)
    tracker.predict(F=F)
    tracker.update(z, R=R)
    return tracker.x


# Objects, made and used in one function.
OBJECTS = {
    "CZT": lambda x=X, w=1j**0.01, a=1.0: signal.CZT(len(x), 9, w, a)(x),
    "ZoomFFT": lambda x=X, fn=0.3, fs=2.0: signal.ZoomFFT(len(x), fn, 9, fs=fs)(x),
    "ShortTimeFFT": short_time,
    "radar.KalmanFilter": kalman,
    "stream.FIR": lambda x=X, taps=WINDOW: through(stream.FIR(taps), x),
    "stream.SOS": lambda x=X, sos=np.array([[1, 2, 3, 1, 0.1, 0.2]]): through(stream.SOS(sos), x),  # noqa: B008
    "stream.Resampler": lambda x=X, window=WINDOW: through(stream.Resampler(2, 3, window), x),
    "stream.Channelizer": lambda x=X, taps=WINDOW: through(stream.Channelizer(taps, 4), x),
    "stream.FMDemod": lambda x=X + 1j: through(stream.FMDemod(), x),
    "stream.Pipeline": lambda x=X + 1j: through(stream.Pipeline(stream.FIR(WINDOW), stream.FMDemod()), x),
    "stream.Mixer": lambda x=X, freq=0.1, fs=2.0, taps=WINDOW: through(
        stream.Mixer(freq, fs, down=2, taps=taps), x
    ),
    "stream.Spectrogram": lambda x=X, fs=2.0, window=WINDOW: through(stream.Spectrogram(fs, window), x),
    "stream.Welch": lambda x=X, fs=2.0, window=WINDOW: through(stream.Welch(fs, window), x),
    "stream.FMReceiver": receiver,
}
NAMES = sorted(
    {name for name in NAMESAKES if package_of(name) != "ndimage"} | {f"stream.{n}" for n in stream.__all__}
)


class Recorder:
    """Stands in for a package, and stops at a call of one of its functions."""

    def __init__(self, package, name):
        self.package, self.name = package, name

    def __getattr__(self, name):
        return self._stop if name == self.name else getattr(self.package, name)

    def _stop(self, *args, **kwargs):
        raise StopIteration((args, kwargs))


def usual_call(name):
    """The function, and a value for each of its parameters."""
    if name in OBJECTS:
        function, (args, kwargs) = OBJECTS[name], ((), {})
    else:
        recorder = Recorder(radar if name.startswith("radar.") else signal, name.rpartition(".")[2])
        with pytest.raises(StopIteration) as stop:
            NAMESAKES[name](recorder, Data(np.asarray, 4096))
        function, (args, kwargs) = getattr(recorder.package, recorder.name), stop.value.value
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return function, bound.arguments | MORE.get(name, {})


def is_continuous(parameter, value):
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc"
    return (
        isinstance(value, numbers.Number) and not isinstance(value, bool) and not COUNTS.fullmatch(parameter)
    )


def doubled(value):
    return np.asarray(value, np.result_type(value, np.float64))


def weighted_sum(kind, function, arguments, parameter, value):
    """One number that every floating-point result adds to, or None if there is no such result."""
    terms = []
    for each in arrays_in(function(**arguments | {parameter: value})):
        each = kind.wrap(each) if isinstance(each, np.ndarray | float) else each
        if torch.is_tensor(each) and (each.is_floating_point() or each.is_complex()):
            terms.append((each * kind.wrap(noise(tuple(each.shape), "c16", seed=5))).real.sum())
    return sum(terms) if terms else None


@pytest.mark.parametrize("name", NAMES)
def test_every_argument(kind, name):
    function, given = usual_call(name)
    arguments = {
        parameter: kind.wrap(doubled(value) if value.dtype.kind in "fc" else value)
        if isinstance(value, np.ndarray)
        else value
        for parameter, value in given.items()
    }
    faults = {}
    for parameter in (key for key, value in given.items() if is_continuous(key, value)):
        loss = functools.partial(weighted_sum, kind, function, arguments, parameter)
        if fault := fault_of(kind, loss, doubled(given[parameter]), (parameter, name.rpartition(".")[2])):
            faults[parameter] = fault
    assert not faults, str(faults)


def test_design_functions_refuse_by_name(kind):
    tracked = kind.wrap(np.ones(2)).requires_grad_()
    designs = [(signal, name) for name in signal._FROM_SCIPY if name not in ("windows", "BadCoefficients")]
    for package, name in [*designs, *((signal.windows, name) for name in signal.windows.__all__)]:
        with pytest.raises(NotImplementedError, match="no gradient flows to an argument of "):
            getattr(package, name)([tracked])


def fault_of(kind, loss, value, names):
    tracked = kind.wrap(value).requires_grad_()
    try:
        total = loss(tracked)
    except (NotImplementedError, TypeError) as error:
        is_clear = "gradient" in str(error) and re.search(rf"\b({'|'.join(names)})\b", str(error))
        return None if is_clear else f"unclear: {error}"
    if total is None:
        return None
    step = 1e-8 * kind.wrap(noise(value.shape, value.dtype, seed=6) * (np.abs(value).mean() or 1))
    slope = (loss(tracked + step) - loss(tracked - step)).item() / 2
    (gradient,) = torch.autograd.grad(total, tracked, allow_unused=True) if total.requires_grad else (None,)
    if gradient is None:
        return "detached" if slope else None
    found = (gradient.conj() * step).real.sum().item()
    return (
        None if found == pytest.approx(slope, rel=1e-3, abs=0) else f"the gradient gives {found}, not {slope}"
    )
