"""The radar functions as plain array code: the answers that tests and rows check, and the peers to time.

Each takes NumPy or CuPy arrays. On the host, transforms and box filters are SciPy's.
"""

from typing import Any

import numpy as np
import scipy.fft
import scipy.ndimage
import scipy.signal


def _modules(x: Any) -> tuple[Any, Any]:
    """The array functions and the transforms for x."""
    if isinstance(x, np.ndarray):
        return np, scipy.fft
    import cupy

    return cupy, cupy.fft


def _window(name: Any, length: int, like: Any) -> Any:
    weights = scipy.signal.get_window(name or "boxcar", length, fftbins=False)
    return _modules(like)[0].asarray(weights.astype(like.real.dtype))


def pulse_compression(
    x: Any, template: Any, normalize: bool = False, window: Any = None, nfft: int | None = None
) -> Any:
    (xp, fft), size = _modules(x), nfft or x.shape[-1]
    template = template * _window(window, len(template), template)
    template = template / xp.linalg.norm(template) if normalize else template
    return fft.ifft(fft.fft(x, size) * fft.fft(template, size).conj())


def pulse_doppler(x: Any, window: Any = None, nfft: int | None = None) -> Any:
    return _modules(x)[1].fft(x * _window(window, x.shape[-2], x)[:, None] if window else x, nfft, axis=-2)


def ambgfun(x: Any, y: Any = None) -> Any:
    xp, fft = _modules(x)
    u, v = (each / xp.linalg.norm(each) for each in (x, x if y is None else y))
    delayed = xp.lib.stride_tricks.sliding_window_view(xp.pad(u, len(v) - 1), len(v))
    spectra = fft.fft(delayed * v.conj(), 1 << (len(delayed) - 1).bit_length())
    return fft.fftshift(abs(spectra), axes=1)


def cfar_by_boxes(power: Any, guards: Any, references: Any, pfa: float = 1e-3) -> tuple[Any, Any]:
    """The difference of two box filters, on the host. It is only as accurate as their dtype allows."""
    guards, references = np.atleast_1d(guards, references)
    axes = range(power.ndim - len(guards), power.ndim)

    def box(reaches: Any) -> tuple[Any, Any]:
        sums = scipy.ndimage.uniform_filter(power, 2 * reaches + 1, mode="constant", axes=axes)
        cells = np.ones((), power.dtype)
        for axis, reach in zip(axes, reaches, strict=True):
            index = np.arange(power.shape[axis])
            within = np.minimum(index, reach) + np.minimum(index[::-1], reach) + 1
            cells = np.multiply.outer(cells, within.astype(power.dtype))
        return sums * float(np.prod(2 * reaches + 1)), cells

    (outer, outer_cells), (inner, inner_cells) = box(guards + references), box(guards)
    threshold = np.expm1(-float(np.log(pfa)) / (outer_cells - inner_cells)) * (outer - inner)
    return threshold, power > threshold


def mvdr(x: Any, sv: Any) -> Any:
    xp = _modules(x)[0]
    solved = xp.linalg.solve(xp.cov(x), sv)
    return solved / xp.vdot(sv, solved)


def kalman_predict(x: Any, P: Any, F: Any, Q: Any) -> tuple[Any, Any]:
    return F @ x, F @ P @ F.swapaxes(-1, -2) + Q


def kalman_update(x: Any, P: Any, z: Any, H: Any, R: Any) -> tuple[Any, Any]:
    xp, cross = _modules(x)[0], P @ H.swapaxes(-1, -2)
    gain = cross @ xp.linalg.inv(H @ cross + R)
    rest = xp.eye(P.shape[-1], dtype=P.dtype) - gain @ H
    return x + gain @ (z - H @ x), rest @ P @ rest.swapaxes(-1, -2) + gain @ R @ gain.swapaxes(-1, -2)
