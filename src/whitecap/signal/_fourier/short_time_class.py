"""`ShortTimeFFT`. This module imports SciPy's signal package, so `signal` loads it only when asked."""

import copy
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis, operand_dtype
from ..._core.boundary import Boundary
from ..._core.frame_sum import FrameSum
from ..._core.rebinning import Run, rebinning
from ..._interop import accepted, beside, library_of
from ..._interop.any_array import for_any_array
from ..._interop.host import refuse_gradient
from ..._ops.any_library import is_trained, moved
from ..._ops.chunkwise import on_lines
from ..._ops.frame import frames
from ..._ops.lazy import is_lazy
from ..._ops.overlap_add import overlap_add
from ..._ops.rebin import rebin
from ..._ops.transforms import spectrum_dtype, transformed
from .._design import scipy_design
from .._spectra.operands import has_no_kernel
from .arguments import COMPLEX128, FLOAT64, host_numbers
from .segments import extended, inverse_spectra
from .trained_windows import TrainedWindows, snapshot
from .trends import detrend

_PADDINGS = {
    "zeros": Boundary.CONSTANT,
    "edge": Boundary.EDGE,
    "even": Boundary.REFLECT,
    "odd": Boundary.ANTIREFLECT,
}
_Design: Any = scipy_design().ShortTimeFFT


class ShortTimeFFT(_Design):
    """A short-time Fourier transform with a window, a hop and a sample rate, for arrays of any kind.

    Windows, dual windows and the arithmetic of slices are SciPy's, and stay in NumPy, as do `f` and `t`.
    `stft`, `stft_detrend`, `spectrogram` and `istft` run where their data lives, and give double precision.
    They follow a window or dual window that is a tensor and requires a gradient, as it changes.
    """

    _trained: TrainedWindows | None = None

    def __init__(
        self,
        win: Any,
        hop: int,
        fs: float,
        *,
        fft_mode: str = "onesided",
        mfft: int | None = None,
        dual_win: Any = None,
        scale_to: str | None = None,
        phase_shift: int | None = 0,
    ) -> None:
        options = {"fft_mode": fft_mode, "mfft": mfft, "scale_to": scale_to, "phase_shift": phase_shift}
        host_win = snapshot(win, "win")
        host_dual = None if dual_win is None else snapshot(dual_win, "dual_win")
        if is_trained(win) or is_trained(dual_win):
            self._trained = TrainedWindows(
                win if is_trained(win) else host_win, dual_win if is_trained(dual_win) else host_dual
            )
        super().__init__(host_win, hop, refuse_gradient(fs, "fs"), dual_win=host_dual, **options)

    def scale_to(self, scaling: str) -> None:
        """Scale the window so that spectra show the "magnitude" of tones, or the "psd"."""
        super().scale_to(scaling)
        if self._trained:
            self._trained = self._trained._replace(scaling=scaling, interval=self.T)

    @classmethod
    def from_dual(
        cls,
        dual_win: Any,
        hop: int,
        fs: float,
        *,
        fft_mode: str = "onesided",
        mfft: int | None = None,
        scale_to: str | None = None,
        phase_shift: int | None = 0,
    ) -> "ShortTimeFFT":
        """The transform whose inverse uses this window. The options are those of the constructor."""
        options = {"fft_mode": fft_mode, "mfft": mfft, "scale_to": scale_to, "phase_shift": phase_shift}
        transform = super().from_dual(snapshot(dual_win, "dual_win"), hop, fs, **options)
        if is_trained(dual_win):
            transform._trained = TrainedWindows(None, dual_win, transform.scaling, transform.T)
        return transform

    @classmethod
    def from_window(
        cls,
        win_param: Any,
        fs: float,
        nperseg: int,
        noverlap: int,
        *,
        symmetric_win: bool = False,
        fft_mode: str = "onesided",
        mfft: int | None = None,
        scale_to: str | None = None,
        phase_shift: int | None = 0,
    ) -> "ShortTimeFFT":
        """The transform with a window of `get_window`, on slices of `nperseg` that share `noverlap`."""
        options = {"fft_mode": fft_mode, "mfft": mfft, "scale_to": scale_to, "phase_shift": phase_shift}
        for each in win_param if isinstance(win_param, tuple) else (win_param,):
            refuse_gradient(each, "win_param")
        return super().from_window(win_param, fs, nperseg, noverlap, symmetric_win=symmetric_win, **options)

    @classmethod
    def from_win_equals_dual(
        cls,
        desired_win: Any,
        hop: int,
        fs: float,
        *,
        fft_mode: str = "onesided",
        mfft: int | None = None,
        scale_to: str | None = None,
        phase_shift: int | None = 0,
    ) -> "ShortTimeFFT":
        """The transform whose window is its own dual, and as near as can be to this one."""
        options = {"fft_mode": fft_mode, "mfft": mfft, "scale_to": scale_to, "phase_shift": phase_shift}
        return super().from_win_equals_dual(host_numbers(desired_win, "desired_win"), hop, fs, **options)

    def stft(
        self,
        x: Any,
        p0: int | None = None,
        p1: int | None = None,
        *,
        k_offset: int = 0,
        padding: str = "zeros",
        axis: int = -1,
    ) -> Array:
        """The spectra of slices `p0` up to `p1`. Frequency replaces `axis`, and time is a new last axis."""
        return self.stft_detrend(x, None, p0, p1, k_offset=k_offset, padding=padding, axis=axis)

    @for_any_array
    def stft_detrend(
        self,
        x: Any,
        detr: Callable[[Array], Array] | str | None,
        p0: int | None = None,
        p1: int | None = None,
        *,
        k_offset: int = 0,
        padding: str = "zeros",
        axis: int = -1,
    ) -> Array:
        """`stft` after removing each slice's trend: "linear", "constant", or by a call of `detr` on each."""
        if has_no_kernel(x):
            return super().stft_detrend(x, detr, p0, p1, k_offset=k_offset, padding=padding, axis=axis)
        x, dtype = accepted(x, "x")
        if self.onesided_fft and dtype.kind == "c":
            raise ValueError(
                f"x is complex, so fft_mode must be 'twosided' or 'centered', not {self.fft_mode!r}"
            )
        if not (detr is None or isinstance(detr, str) or callable(detr)):
            raise ValueError(f"detr must be 'linear', 'constant', a function or None, but is {detr!r}")
        if not isinstance(padding, str) or padding not in _PADDINGS:
            raise ValueError(f"padding is {padding!r}, but the choices are {', '.join(_PADDINGS)}")
        axis, last = checked_axis(axis, x.ndim), x.ndim - 1
        self._check_length(x.shape[axis], "x")
        p0, p1 = map(int, self.p_range(x.shape[axis], p0, p1))

        hop = int(self.hop)
        start = p0 * hop - self.m_num_mid + int(k_offset)
        stop = start + (p1 - p0 - 1) * hop + self.m_num
        whole = extended(moved(x, axis, last), start, stop, _PADDINGS[padding], COMPLEX128)
        slices = frames(whole, last, self.m_num, hop)
        if not is_lazy(x):
            return moved(self._spectra_of(slices, detr), last + 1, axis)
        # The tasks keep today's settings. A function that detrends sees every line, as it does in memory.
        function = functools.partial(copy.copy(self)._spectra_of, detr=detr)
        axes = [*(range(last) if callable(detr) else ()), last + 1]
        result = (*slices.shape[:-1], int(self.f_pts)), COMPLEX128
        return moved(on_lines("stft", function, [slices], axes, result), last + 1, axis)

    @for_any_array
    def spectrogram(
        self,
        x: Any,
        y: Any = None,
        detr: Callable[[Array], Array] | str | None = None,
        *,
        p0: int | None = None,
        p1: int | None = None,
        k_offset: int = 0,
        padding: str = "zeros",
        axis: int = -1,
    ) -> Array:
        """The squared magnitude of `stft_detrend` of x, or its product with the conjugate of that of y."""
        options: dict[str, Any] = {"k_offset": k_offset, "padding": padding, "axis": axis}
        spectra = self.stft_detrend(x, detr, p0, p1, **options)
        library = library_of(spectra)
        with library.working_on(spectra):
            if y is None or y is x:
                power = spectra.real**2
                power += spectra.imag**2
                return power
            others = beside(self.stft_detrend(y, detr, p0, p1, **options), spectra, COMPLEX128)
            return spectra * library.adopt(others, spectra).conj()

    @for_any_array
    def istft(
        self, S: Any, k0: int = 0, k1: int | None = None, *, f_axis: int = -2, t_axis: int = -1
    ) -> Array:
        """Samples `k0` up to `k1` of the signal whose slices, from `p_min` on, have the spectra S."""
        if has_no_kernel(S):
            return super().istft(S, k0, k1, f_axis=f_axis, t_axis=t_axis)
        spectra, given_dtype = accepted(S, "S")
        ndim, hop = spectra.ndim, int(self.hop)
        f_axis, t_axis = checked_axis(f_axis, ndim), checked_axis(t_axis, ndim)
        if f_axis == t_axis:
            raise ValueError(f"f_axis and t_axis are both axis {f_axis}")
        bins, count = spectra.shape[f_axis], spectra.shape[t_axis]
        if bins != self.f_pts:
            raise ValueError(f"S has {bins} bins along axis {f_axis}, but this transform has {self.f_pts}")
        if count < (fewest := self.p_num(self._shortest)):
            raise ValueError(
                f"S has {count} slices along axis {t_axis}, but any signal gives {fewest} or more"
            )
        end = (self.p_min + count - 1) * hop + self._shortest
        k0, k1 = int(k0), end if k1 is None else int(k1)
        if not self.k_min <= k0 < k1 <= end:
            raise ValueError(
                f"k0 and k1 must rise, and stay from {self.k_min} to {end}, but are {k0} and {k1}"
            )
        self._check_length(k1 - k0, "the range from k0 to k1")

        first, stop = max(k0 // hop, 0), self.p_num(max(k1, self._shortest))
        spectra = moved(spectra, (t_axis, f_axis), (ndim - 2, ndim - 1))[..., first:stop, :]
        undoing = [Run(run.source, run.target, run.size, 1 / run.gain) for run in self._bin_runs()]
        slices = inverse_spectra(
            spectra, undoing, int(self.mfft), self.onesided_fft, spectrum_dtype(given_dtype)
        )
        dtype = FLOAT64 if self.onesided_fft else COMPLEX128
        slices = library_of(slices).astype(slices, dtype)
        window = self.dual_win.astype(operand_dtype(self.dual_win.dtype, dtype), casting="same_kind")
        window = self._trained.synthesis(hop, slices) if self._trained else window
        start = k0 - (self.p_min + first) * hop + self.m_num_mid
        x = overlap_add(slices, window, FrameSum(hop, self.m_num, self._shift, start, k1 - k0, dtype))
        return moved(x, ndim - 2, f_axis if f_axis < ndim - 1 else t_axis)

    @property
    def _shortest(self) -> int:
        return self.m_num - self.m_num_mid

    @property
    def _shift(self) -> int:
        """The sample of a slice that counts as time zero."""
        return 0 if self.phase_shift is None else int(self.phase_shift + self.m_num_mid) % self.m_num

    def _check_length(self, length: int, name: str) -> None:
        if length < self._shortest:
            raise ValueError(f"{name} has {length} samples, but needs {self._shortest}: half of the window")

    def _spectra_of(self, slices: Array, detr: Callable[[Array], Array] | str | None) -> Array:
        slices = slices if detr is None else _detrended(slices, detr)
        window = (self._trained.analysis(int(self.hop), slices) if self._trained else self.win).conj()
        window_dtype, size, shift = library_of(window).dtype(window), int(self.mfft), self._shift
        dtype = operand_dtype(np.promote_types(library_of(slices).dtype(slices), window_dtype), COMPLEX128)
        rolled = rebinning([Run(0, shift, self.m_num - shift), Run(size - shift, 0, shift)], size, dtype)
        windowed = rebin(slices, rolled, beside(window, slices, operand_dtype(window_dtype, COMPLEX128)))
        spectra = transformed("rfft" if self.onesided_fft else "fft", windowed, spare=True)
        if self.fft_mode in ("onesided", "twosided"):
            return spectra
        return rebin(spectra, rebinning(self._bin_runs(), self.f_pts, COMPLEX128))

    def _bin_runs(self) -> list[Run]:
        """From the FFT's bins to those of `fft_mode`."""
        size = int(self.mfft)
        negative, paired = size // 2, (size - 1) // 2
        if self.fft_mode == "centered":
            return [Run(0, size - negative, negative), Run(negative, 0, size - negative)]
        if self.fft_mode == "onesided2X":
            gain = math.sqrt(2) if self.scaling == "psd" else 2.0
            return [Run(0, 0, 1), Run(1, 1, paired, gain), Run(negative, negative, negative - paired)]
        return [Run(0, 0, int(self.f_pts))]


def _detrended(slices: Array, detr: Callable[[Array], Array] | str) -> Array:
    library = library_of(slices)
    with library.working_on(slices):
        slices = library.astype(slices, operand_dtype(library.dtype(slices), COMPLEX128))
        if isinstance(detr, str):
            return detrend(slices, type=detr)
        slices = library.copy(slices)  # the function may change its argument
        each = [detr(slices[..., p, :]) for p in range(slices.shape[-2])]
        return library.xp.stack(each, axis=slices.ndim - 2)
