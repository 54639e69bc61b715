"""`column_spectra` on the CPU. Neighbouring columns are a register's lanes as they lie, with no transpose."""

from typing import Any, NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..._core.arrays import operand_dtype, real_dtype
from ..._core.integers import ceil_div
from ..._core.radar import Spectral
from ..._core.segments import Batch
from . import fft_tuning, pool
from . import radar_tuning as tuning
from .compiler import kernel
from .complex_lanes import read_parts, write_parts
from .fft_batches import in_batches
from .lane_fft import POINT_BYTES, LaneFft, forward, lane_fft_of_any_count, new_tile
from .lines import address_of, zero_like
from .memory import read, size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, everywhere, get, put


class _Planes(NamedTuple):
    """Each is cut into panels of `abreast` tiles. Strides count bytes."""

    address: int
    plane_stride: int
    row_stride: int
    rows: int
    columns: int
    parts: int
    abreast: int
    panels: int


def column_spectra(out: NDArray[Any], x: NDArray[Any], window: NDArray[Any] | None, p: Spectral) -> None:
    planes, results = x.reshape(-1, *x.shape[-2:]), out.reshape(-1, *out.shape[-2:])
    real, columns = real_dtype(p.dtype), x.shape[-1]
    fills_lanes = columns * real.itemsize >= REGISTER_BYTES
    fft = lane_fft_of_any_count(p.size, real) if fills_lanes else None
    if fft:
        _in_lanes(results, planes, np.ones(x.shape[-2]) if window is None else window, fft, p)
        return

    def work(run: list[Batch]) -> None:
        for batch in run:
            samples = planes[batch.lines, :, batch.segments].astype(p.dtype)
            if window is not None:
                samples *= window[:, None]
            spectra = scipy.fft.fft(samples, p.size, axis=1, overwrite_x=True, workers=1)
            results[batch.lines, :, batch.segments] = spectra

    in_batches(work, len(planes), columns, p.size, p.dtype)


def _in_lanes(
    results: NDArray[Any], planes: NDArray[Any], window: NDArray[Any], fft: LaneFft, p: Spectral
) -> None:
    dtype, weights, real = operand_dtype(planes.dtype, p.dtype), window.astype(p.dtype), zero_like(p.dtype)
    if planes.dtype != dtype or planes.strides[2] != dtype.itemsize:
        planes = np.ascontiguousarray(planes, dtype)
    abreast = min(max(tuning.PANEL_BYTES // (p.size * POINT_BYTES), 1), tuning.MOST_TILES_ABREAST)
    panels = ceil_div(planes.shape[2] * real.itemsize, abreast * REGISTER_BYTES)
    parts = 2 if dtype.kind == "c" else 1
    (_, rows, columns), (plane_stride, row_stride, _) = planes.shape, planes.strides
    job = _Planes(address_of(planes), plane_stride, row_stride, rows, columns, parts, abreast, panels)

    def work(first: int, stop: int) -> None:
        tiles = new_tile(2 * abreast * (p.size + 1))
        tables = address_of(weights), fft.passes, fft.places
        _transform_panels(address_of(results), job, first, stop, address_of(tiles), *tables, real)

    pool.over_range(
        work, len(planes) * panels, pool.threads_for(results.size * fft_tuning.MULTIPLIES_PER_POINT)
    )


@kernel
def _transform_panels(
    out: int, x: _Planes, first: int, stop: int, tiles: int, window: int, passes: Any, places: Any, real: Any
) -> None:
    size, weights, zero = len(places) - 1, pointer_to(window, real), everywhere(0, real)
    lanes, part_bytes = REGISTER_BYTES // size_of(real), size_of(real)
    pitch, last = 2 * (size + 1), x.columns - lanes  # the last tile overlaps the one before it
    for number in range(first, stop):
        plane, left = number // x.panels, number % x.panels * x.abreast * lanes
        count = min(x.abreast, (x.columns - left + lanes - 1) // lanes)
        for n in range(x.rows):
            row = x.address + plane * x.plane_stride + n * x.row_stride
            weight_re, weight_im = everywhere(weights[2 * n], real), everywhere(weights[2 * n + 1], real)
            for tile in range(count):
                source = row + min(left + tile * lanes, last) * x.parts * part_bytes
                re, im = read_parts(source, real) if x.parts == 2 else (read(source, zero), zero)
                put(tiles, tile * pitch + 2 * n, re * weight_re - im * weight_im)
                put(tiles, tile * pitch + 2 * n + 1, re * weight_im + im * weight_re)
        for tile in range(count):
            for place in range(2 * x.rows, 2 * size):
                put(tiles, tile * pitch + place, zero)
            forward(tiles + tile * pitch * REGISTER_BYTES, passes)
        for k in range(size):
            for tile in range(count):
                cell = (plane * size + k) * x.columns + min(left + tile * lanes, last)
                place = tile * pitch + 2 * places[k]
                write_parts(out + 2 * cell * part_bytes, get(tiles, place, real), get(tiles, place + 1, real))
