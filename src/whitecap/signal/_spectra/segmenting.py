"""The arguments that all spectral estimates share, and the coordinates of their results."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.memo import ArrayMemo
from ..._core.segments import Output, Segments, Trend, complex_dtype
from ..._core.tiling import Chunks, Tiling
from ..._interop import accepted, library_of
from ..._interop.host import refuse_gradient
from ..._interop.resident import resident
from ..._ops.any_library import dtype_of, ramp
from ..._ops.chunkwise import Function, in_tiles
from ..._ops.lazy import is_lazy
from ..._ops.segment_spectra import segment_spectra, segment_tiling, segments_of
from .operands import adopted
from .tapers import unit_window

_TRENDS = {"constant": Trend.LEVEL, "c": Trend.LEVEL, "linear": Trend.SLOPE, "l": Trend.SLOPE}
_SCALINGS = ("density", "spectrum")
_kept_coordinates = ArrayMemo()


class Segmenting(NamedTuple):
    """`params` yields POWERS. `detrend`, if given, maps an array shaped (..., segments, length)."""

    params: Segments
    window: Array | None
    detrend: Callable[[Array], Array] | None
    fs: float

    @property
    def is_fused(self) -> bool:
        return self.detrend is None and (self.window is None or dtype_of(self.window).kind == "f")

    def run(self, output: Output, x: Array, y: Array | None = None) -> Array:
        """Unless `is_fused`, array code prepares the segments, and `output` cannot be a mean."""
        params, window = _yielding(self.params, output), self.window
        if self.is_fused:
            return segment_spectra(x, y, window, params)
        if is_lazy(x):
            return self.in_tiles(functools.partial(_run, output), output, x)
        library, segments = library_of(x), segments_of(x, params)
        if self.detrend is not None:
            segments, dtype = accepted(self.detrend(library.copy(segments)), "the result of detrend")
            segments = adopted(segments, x, operand_dtype(dtype, complex_dtype(params.real)))
        if window is not None and dtype_of(window).kind == "c":
            segments, window = segments * adopted(window[: params.length], x, dtype_of(window)), None
        if params.one_sided and dtype_of(segments).kind == "c":
            segments = library.xp.real(segments)
        alone = params._replace(total=1, trend=Trend.NONE, origin=0)
        return segment_spectra(segments, None, window, alone)[..., 0, :]

    def in_tiles(self, function: Function, output: Output, *signals: Array) -> Array:
        """`function(plan, *signals)`, which gives `output`, on Dask arrays of one shape."""
        bare, shape = self._replace(window=None), signals[0].shape
        params, axes = self.params._replace(output=output), tuple(range(len(shape)))
        follows = dict.fromkeys(range(1, len(signals)), axes)

        def reach(chunks: Chunks) -> Tiling:
            # A function that detrends sees every line, as it does in memory.
            tiling = segment_tiling(chunks, params, follows=follows, whole=axes[:-1] if bare.detrend else ())
            return tiling._replace(
                params_of=lambda tile: functools.partial(_on_tile, function, bare, tile[-1].detail)
            )

        return in_tiles("spectra", (*signals, self.window), (params.result_shape(shape), params.dtype), reach)

    def over(self, total: int, origin: int = 0) -> "Segmenting":
        """The same for another number of segments."""
        return Segmenting(_over(self.params, total, origin), *self[1:])

    def frequencies(self, like: Array) -> Array:
        return _coordinates(_frequencies, like, self.params.size, self.params.one_sided, self.fs)

    def times(self, like: Array) -> Array:
        return _coordinates(_times, like, self.params.total, self.params.length, self.params.hop, self.fs)


def _frequencies(like: Array, size: int, one_sided: bool, fs: float) -> Array:
    spacing = 1 / (size * (1 / fs))  # rounded as NumPy's fftfreq does
    if one_sided:
        return ramp(size // 2 + 1, like) * spacing
    return (ramp(size, like, size // 2) % size - size // 2) * spacing


def _times(like: Array, total: int, length: int, hop: int, fs: float) -> Array:
    return ramp(total, like, length / 2, hop) / fs


def _coordinates(make: Callable[..., Array], like: Array, *numbers: Any) -> Array:
    """On a GPU, a copy of a kept array takes one launch, and making one takes up to four."""
    library = library_of(like)
    if library.backend != "cuda":
        return make(like, *numbers)
    return library.copy(resident(_kept_coordinates, (make, numbers), like, lambda: make(like, *numbers)))


# A stream asks for the same few again and again, and finding one is quicker than making it.
@functools.lru_cache(maxsize=256)
def _over(params: Segments, total: int, origin: int) -> Segments:
    return params._replace(total=total, origin=origin)


@functools.lru_cache(maxsize=256)
def _yielding(params: Segments, output: Output) -> Segments:
    return params._replace(output=output, scale=params.scale if output.is_squared else params.scale**0.5)


def _run(output: Output, plan: Segmenting, x: Array) -> Array:
    return plan.run(output, x)


def _on_tile(function: Function, plan: Segmenting, params: Segments, *operands: Array) -> Array:
    return function(plan._replace(params=params, window=operands[-1]), *operands[:-1])


def segmenting(
    like: Array, real: DType, samples: int, window: Any, length: int, overlap: Any, nfft: Any, detrend: Any,
    one_sided: bool, scaling: str, fs: Any,
) -> Segmenting:  # fmt: skip
    """For a window and a length from `checked_window`."""
    size, overlap, fs = length if nfft is None else int(nfft), int(overlap), float(refuse_gradient(fs, "fs"))
    if size < length:
        raise ValueError(f"nfft is {nfft}, which is less than the {length} samples of a segment")
    if overlap >= length:
        raise ValueError(f"noverlap is {overlap}, but it must be less than the {length} samples of a segment")
    if scaling not in _SCALINGS:
        raise ValueError(f"scaling is {scaling!r}, but the choices are {', '.join(_SCALINGS)}")
    if not fs > 0:
        raise ValueError(f"fs must be positive, not {fs}")
    trend = _TRENDS.get(detrend) if isinstance(detrend, str) else None
    if callable(detrend) or not detrend:
        trend = Trend.NONE
    elif trend is None:
        raise ValueError(f"detrend is {detrend!r}, but it must be 'constant', 'linear', False or a function")
    is_density, hop = scaling == "density", length - overlap
    window, scale = unit_window(window, length, size, is_density, real, like)
    total, scale = (samples - length) // hop + 1, scale / fs if is_density else scale
    params = Segments(length, hop, total, size, one_sided, trend, Output.POWERS, scale, real)
    return Segmenting(params, window, detrend if callable(detrend) else None, fs)


def precision_of(*dtypes: DType) -> DType:
    """Integers of up to 16 bits are estimated in float32, as in SciPy."""
    return np.finfo(np.result_type(*dtypes, np.float32)).dtype
