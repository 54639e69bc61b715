"""The chirp z-transform, by Bluestein's convolution."""

import cmath
import math
from typing import Any, NamedTuple

from ..._core.arrays import Array, checked_axis
from ..._core.memo import ArrayMemo
from ..._core.rebinning import Rebinning, Run, rebinning
from ..._interop import accepted, library_of
from ..._interop.any_array import for_any_array
from ..._interop.host import refuse_gradient
from ..._interop.resident import place_of, resident
from ..._ops.any_library import moved, ramp
from ..._ops.rebin import rebin
from ..._ops.transforms import transformed
from .._design import scipy_design
from .._numbers import positive_count
from .._spectra.operands import has_no_kernel
from .arguments import COMPLEX128, FLOAT64, host_numbers

# One bound each, since a transform needs all three at once.
_chirps, _input_weights, _filters = ArrayMemo(), ArrayMemo(), ArrayMemo()


class _Spiral(NamedTuple):
    """The points `a * w**-k` for k below m. Logarithms keep the precision that a rounded `w` would lose."""

    n: int
    m: int
    log_w: complex | None  # None for m equal steps round the circle
    log_a: complex

    @property
    def fft_size(self) -> int:
        import scipy.fft

        return scipy.fft.next_fast_len(self.n + self.m - 1, real=True)  # only factors that cuFFT likes too

    def design(self, like: Array) -> tuple[Array, Rebinning, Array, Array]:
        """The input's weights and its padding, the spectrum of the filter, and the output's weights."""
        library, n, m = library_of(like), self.n, self.m

        def make_chirp() -> Array:
            if self.log_w is not None:
                return library.xp.exp(ramp(max(n, m), like) ** 2 * (self.log_w / 2))
            steps = library.astype(ramp(max(n, m), like, dtype="int64") ** 2 % (2 * m), FLOAT64)
            return library.xp.exp(steps * (-1j * math.pi / m))

        def make_input_weights() -> Array:
            return library.xp.exp(ramp(n, like) * -self.log_a) * chirp[:n]

        def make_filter() -> Array:
            size = self.fft_size
            both_ways = Run(0, 0, m, 1 / size), Run(size - n + 1, n - 1, n - 1, 1 / size, -1)
            return transformed("fft", rebin(1 / chirp, rebinning(both_ways, size, COMPLEX128)))

        with library.working_on(like):
            chirp = resident(_chirps, self[:3], like, make_chirp)
            before = resident(_input_weights, self, like, make_input_weights) if self.log_a else chirp
            spectrum = resident(_filters, self[:3], like, make_filter)
            return before, rebinning([Run(0, 0, n)], len(spectrum), COMPLEX128), spectrum, chirp[:m]


class CZT:
    """The z-transform of `n` samples at the `m` points `a * w**-k`, to be called on many signals.

    By default, m is n and the points are those of the DFT. The object keeps its chirps on the device of the
    last signal.
    """

    def __init__(self, n: int, m: int | None = None, w: complex | None = None, a: complex = 1 + 0j) -> None:
        n, m = _checked_sizes(n, m)
        self._prepare(_Spiral(n, m, None if w is None else _logarithm(w, "w"), _logarithm(a, "a")))
        self.w = cmath.exp(-2j * math.pi / m) if w is None else w
        self.a = 1.0 * a

    def _prepare(self, spiral: _Spiral) -> None:
        self.n, self.m, self._spiral = spiral.n, spiral.m, spiral
        self._latest: tuple[Any, Any] = None, None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": (None, None)}  # a stream's handle means nothing to another process

    @for_any_array
    def __call__(self, x: Any, *, axis: int = -1) -> Array:
        """The transform along an axis of `n` samples, in complex128."""
        if has_no_kernel(x):
            return scipy_design().CZT(self.n, self.m, self.w, self.a)(x, axis=axis)
        x, _ = accepted(x, "x")
        axis, last, n, m = checked_axis(axis, x.ndim), x.ndim - 1, self.n, self.m
        if x.shape[axis] != n:
            raise ValueError(f"this transform takes {n} samples, but x has {x.shape[axis]} along axis {axis}")
        place, design = self._latest
        if place != place_of(x):
            _, design = self._latest = place_of(x), self._spiral.design(x)
        before, padding, spectrum, after = design

        with library_of(x).working_on(x):
            padded = rebin(moved(x, axis, last), padding, before)
            product = transformed("fft", padded, spare=True)
            del padded
            product *= spectrum
            convolved = transformed("ifft", product, norm="forward", spare=True)
            return moved(convolved[..., :m] * after, last, axis)

    def points(self) -> Array:
        """The points at which the z-transform is taken, as a NumPy array."""
        return scipy_design().czt_points(self.m, self.w, self.a)


class ZoomFFT(CZT):
    """The DFT of `n` samples at `m` even steps across the frequencies `fn`, to be called on many signals.

    `fn` is a pair, or the upper end of a range from zero, in the unit of the sample rate `fs`.
    """

    def __init__(
        self, n: int, fn: Any, m: int | None = None, *, fs: float = 2, endpoint: bool = False
    ) -> None:
        n, m = _checked_sizes(n, m)
        ends = host_numbers(fn, "fn").ravel().tolist()
        if len(ends) not in (1, 2):
            raise ValueError(f"fn must be one frequency or two, but has {len(ends)}")
        self.f1, self.f2 = (0.0, *ends)[-2:]
        self.fs = fs
        if not (rate := float(refuse_gradient(fs, "fs"))):
            raise ZeroDivisionError("fs is 0, but the frequencies are counted in parts of it")
        radians = 2j * math.pi / rate
        steps = max(m - 1, 1) if endpoint else m
        log_w, log_a = -radians * (self.f2 - self.f1) / steps, radians * self.f1
        self._prepare(_Spiral(n, m, log_w, log_a))
        self.w, self.a = cmath.exp(log_w), cmath.exp(log_a)


def czt(
    x: Any, m: int | None = None, w: complex | None = None, a: complex = 1 + 0j, *, axis: int = -1
) -> Array:
    """The z-transform along an axis, at the `m` points `a * w**-k`. See `CZT`."""
    x = library_of(x).accept(x, "x")
    return CZT(x.shape[checked_axis(axis, x.ndim)], m, w, a)(x, axis=axis)


def zoom_fft(
    x: Any, fn: Any, m: int | None = None, *, fs: float = 2, endpoint: bool = False, axis: int = -1
) -> Array:
    """The DFT along an axis, at `m` even steps across the frequencies `fn`. See `ZoomFFT`."""
    x = library_of(x).accept(x, "x")
    return ZoomFFT(x.shape[checked_axis(axis, x.ndim)], fn, m, fs=fs, endpoint=endpoint)(x, axis=axis)


def _checked_sizes(n: Any, m: Any) -> tuple[int, int]:
    n = positive_count(n, "the number of samples", ValueError)
    return n, n if m is None else positive_count(m, "m", ValueError)


def _logarithm(value: Any, name: str) -> complex:
    number = value if isinstance(value, int | float | complex) else host_numbers(value, name).item()
    if number == 0:
        raise ValueError(f"{name} must not be zero, since the transform divides by it")
    return cmath.log(number)
