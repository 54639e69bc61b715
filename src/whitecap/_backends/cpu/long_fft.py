"""Fourier transforms of lines that outgrow the cache, where SciPy's would use one lane of one thread.

A real line of even length is a complex one of half that. A length that makes no matrix of small factors
becomes a convolution with a chirp, at a length that does.
"""

import functools
import math
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.integers import ceil_div
from ..._core.memo import ArrayMemo
from ..._core.transforms import LEAST_LONG_LINE, transform_result
from . import fft_tuning as tuning
from . import pool
from .butterflies import RADICES
from .lane_fft import POINT_BYTES, LaneFft, lane_fft_of_any_count, new_tile
from .lines import address_of, zero_like
from .long_fft_kernels import Pass, Roots, join_opposites, transform_columns
from .registers import REGISTER_BYTES

Line = NDArray[Any]
_LONGEST = (tuning.MOST_TILE_BYTES // POINT_BYTES) ** 2 // 16  # so that a chirp's padding makes a matrix too
_tables, _chirps, _chirp_spectra = ArrayMemo(), ArrayMemo(), ArrayMemo()


def line_fft(
    name: str, x: NDArray[Any], size: int, norm: str | None = None, spare: bool = False, workers: int = 1
) -> NDArray[Any]:
    """What the function `name` of `scipy.fft` gives for `n=size`. Lines that gain nothing are left to it."""
    if not (LEAST_LONG_LINE <= size <= _LONGEST and _gains(size)):
        return getattr(scipy.fft, name)(x, size, norm=norm, overwrite_x=spare, workers=workers)
    out = np.empty(*transform_result(name, x.shape, x.dtype, {"n": size}))
    sign = 1 if name.startswith("i") else -1
    gain = size**-0.5 if norm == "ortho" else 1 / size if (norm == "forward") == (sign < 0) else 1.0
    transform = {"rfft": _of_real, "irfft": _to_real}.get(name, _of_complex)
    with np.errstate(all="ignore"):
        for line in np.ndindex(x.shape[:-1]):
            transform(out[line], x[line], size, sign, gain)
    return out


@functools.lru_cache(maxsize=256)
def _gains(size: int) -> bool:
    """A prime just too large for our butterflies costs SciPy less than a chirp costs us."""
    largest = 1
    for factor in range(2, tuning.LEAST_CHIRP_PRIME):
        while size % factor == 0:
            size, largest = size // factor, factor
    return size > 1 or largest <= max(RADICES)


def _fitted(x: Line, size: int, dtype: Any) -> Line:
    """Compact and aligned, and cut or padded with zeros."""
    if len(x) >= size:
        return np.require(x[:size], dtype, ["C", "A"])
    padded = np.zeros(size, dtype)
    padded[: len(x)] = x
    return padded


def _of_real(out: Line, x: Line, size: int, sign: int, gain: float) -> None:
    half = size // 2
    if size % 2:
        whole = np.empty(size, out.dtype)
        _of_complex(whole, x, size, sign, gain)
        out[...] = whole[: half + 1]
        out.imag[0] = 0
        return
    _of_complex(out[:half], _fitted(x, size, real_dtype(out.dtype)).view(out.dtype), half, sign, gain)
    out[0], out[half] = out[0].real + out[0].imag, out[0].real - out[0].imag
    _join(out, out, half, sign, 0.5)


def _to_real(out: Line, x: Line, size: int, sign: int, gain: float) -> None:
    half, dtype = size // 2, np.result_type(out.dtype, np.complex64)
    if size % 2:  # twice the real part stands for a bin and its opposite
        bins, whole = _fitted(x[: half + 1], size, dtype), np.empty(size, dtype)
        bins[0] = bins[0].real / 2
        _of_complex(whole, bins, size, sign, 2 * gain)
        out[...] = whole.real
        return
    bins, pairs = _fitted(x, half + 1, dtype), np.empty(half, dtype)
    pairs[0] = complex(bins[0].real + bins[half].real, bins[0].real - bins[half].real)
    _join(pairs, bins, half, sign, 1.0)
    _of_complex(out.view(dtype), pairs, half, sign, gain)


def _join(out: Line, x: Line, half: int, sign: int, gain: float) -> None:
    table, roots = _roots(2 * half)

    def work(first: int, stop: int, owner: Line = table) -> None:
        join_opposites(
            address_of(out), address_of(x), half, roots, sign, gain, first, stop, zero_like(x.dtype)
        )

    pool.over_range(work, half // 2, pool.threads_for(half * tuning.MULTIPLIES_PER_POINT))


def _of_complex(out: Line, x: Line, size: int, sign: int, gain: float) -> None:
    real = real_dtype(out.dtype)
    if (sides := _sides(size, real)) is None:
        return _by_chirp(out, x[:size], sign, gain)
    (down, across), x, (_table, roots) = sides, _fitted(x, size, out.dtype), _roots(size)
    rows, lanes = len(down.places) - 1, REGISTER_BYTES // real.itemsize
    lane_roots = _tables.get(
        (size, rows, real),
        lambda: _turned(np.outer(np.arange(rows), np.arange(lanes)), size).astype(out.dtype),
    )
    first = Pass(
        address_of(out), address_of(x), size // rows, 0, address_of(lane_roots), roots, 1.0, -1.0 * sign
    )
    _run(first, down, real)
    _run(
        first._replace(x=first.out, columns=rows, lane_roots=0, real_gain=gain, imag_gain=-sign * gain),
        across,
        real,
    )


def _run(p: Pass, fft: LaneFft, real: Any) -> None:
    size, tile_count = len(fft.places) - 1, ceil_div(p.columns * real.itemsize, REGISTER_BYTES)
    abreast = min(max(tuning.BATCH_BYTES // (size * POINT_BYTES), 2), tuning.MOST_LONG_TILES_ABREAST)
    p = p._replace(panels=max(tile_count // abreast, 1))

    def work(first: int, stop: int) -> None:
        tiles = new_tile(2 * (ceil_div(tile_count, p.panels) + 1) * (size + 1))
        transform_columns(p, first, stop, address_of(tiles), fft.passes, fft.places, zero_like(real))

    pool.over_range(work, p.panels, pool.threads_for(size * p.columns * tuning.MULTIPLIES_PER_POINT))


@functools.lru_cache(maxsize=16)
def _sides(size: int, real: Any) -> tuple[LaneFft, LaneFft] | None:
    """The transforms down and across the squarest matrix, or None if the size has a large factor."""
    rows = next(rows for rows in range(math.isqrt(size), 0, -1) if size % rows == 0)
    down, across = (lane_fft_of_any_count(side, real) for side in (rows, size // rows))
    return (down, across) if down and across and rows >= tuning.LEAST_LANE_SIZE else None


def _turned(powers: NDArray[Any], size: int) -> NDArray[Any]:
    """The forward root of unity to these powers, from angles of at most half a turn."""
    return np.exp(-2j * math.pi / size * ((powers + size // 2) % size - size // 2))


def _roots(size: int) -> tuple[Line, Roots]:
    """The table, which the caller must keep, and what kernels know of it."""
    fine = 1 << (bits := size.bit_length() // 2)
    table = _tables.get(size, lambda: _turned(np.r_[:fine, :size:fine], size))
    return table, Roots(address_of(table[fine:]), address_of(table), bits)


def _by_chirp(out: Line, x: Line, sign: int, gain: float) -> None:
    """Bluestein's identity."""
    size, dtype = len(out), out.dtype
    padded = scipy.fft.next_fast_len(2 * size - 1, real=True)

    def make_chirp() -> Line:
        squares = np.arange(size, dtype=np.int64) ** 2
        return _turned(squares if sign < 0 else -squares, 2 * size).astype(dtype, copy=False)

    def make_spectrum() -> Line:
        both_ways, found = np.zeros(padded, dtype), np.empty(padded, dtype)
        both_ways[padded - size + 1 :] = np.conjugate(chirp, out=both_ways[:size])[:0:-1]
        _of_complex(found, both_ways, padded, -1, 1 / padded)
        return found

    chirp = _chirps.get((size, sign, dtype), make_chirp)
    spectrum = _chirp_spectra.get((size, sign, dtype), make_spectrum)
    line, product = np.empty(padded, dtype), np.empty(padded, dtype)
    np.multiply(x, chirp[: len(x)], out=line[: len(x)])
    line[len(x) :] = 0
    _of_complex(product, line, padded, -1, 1.0)
    product *= spectrum
    _of_complex(line, product, padded, 1, gain)
    np.multiply(line[:size], chirp, out=out)
