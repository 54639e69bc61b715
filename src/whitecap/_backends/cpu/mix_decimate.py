"""`mix_decimate` on the CPU.

A thread converts and mixes a tile into two planes that stay in its cache, and takes each output as a dot
product along them. Mixing first keeps the taps real, which halves the multiplications.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div, round_up
from ..._core.memo import ArrayMemo, contents
from ..._core.mixing import Mixing
from . import mix_tuning, pool
from .compiler import helper, keep_compact, kernel
from .dot_products import read_register, write_totals
from .lines import address_of, zero_like
from .memory import read, size_of, write
from .oscillator import RUN, SCRATCH, described, job_format, mix_line
from .registers import REGISTER_BYTES, everywhere
from .stages import call

_BAND = 4  # outputs that share each load of the taps
_JOB = job_format("mix_decimate", "y", "taps", "depth", "down", "origin", "outputs", "tile", "tiles", "plane")
_rows = ArrayMemo()


def mix_decimate(
    out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], history: NDArray[Any] | None, p: Mixing
) -> None:
    if taps.dtype.kind == "c":
        part = np.empty_like(out)
        mix_decimate(out, x, taps.real, history, p)
        mix_decimate(part, x, taps.imag, history, p)
        with np.errstate(invalid="ignore", over="ignore"):
            out += 1j * part
        return
    assert p.filter is not None
    down, outputs, depth, real = p.filter.down, p.filter.outputs, len(taps), zero_like(p.dtype)
    signal, lines, fields = described(x, history, p, planar=True)
    row = _rows.get(contents(taps), lambda: _row(taps))
    samples = max(mix_tuning.DECIMATE_TILE * 4 // real.itemsize, mix_tuning.LEAST_WINDOWS * depth)
    tile = round_up((samples - depth) // down + 1, _BAND) if down < mix_tuning.SPARSE_WINDOWS * depth else 1
    tile = min(tile, outputs)
    tiles, plane = ceil_div(outputs, tile), round_up((tile - 1) * down + depth, 16)
    geometry = depth, down, p.filter.start - depth + 1, outputs, tile, tiles, plane * real.itemsize
    job = _JOB(signal, *fields, address_of(out), address_of(row), *geometry)

    def run(first: int, stop: int, owners: object = (out, signal, row)) -> None:
        scratch = np.empty(REGISTER_BYTES + SCRATCH + 2 * plane, real.dtype)
        _mix_decimate(job, round_up(address_of(scratch), REGISTER_BYTES), real, first, stop)

    multiplies = lines * (2 * outputs * depth + tiles * plane * mix_tuning.MIX_MULTIPLIES)
    pool.over_range(run, lines * tiles, pool.threads_for(multiplies * real.itemsize // 4))


def _row(taps: NDArray[Any]) -> NDArray[Any]:
    """The taps, oldest sample first, in whole and aligned registers.

    The last register ends where the window does, with zeros for the samples that it shares with the one
    before. So no sample outside a window is read, and a NaN spoils only the outputs that it must.
    """
    lanes = REGISTER_BYTES // taps.itemsize
    whole = len(taps) // lanes * lanes
    zeros = np.zeros(-len(taps) % lanes if whole else 0, taps.dtype)
    memory = np.empty(len(taps) + 2 * lanes, taps.dtype)
    row = memory[-address_of(memory) % REGISTER_BYTES // taps.itemsize :][: len(taps) + len(zeros)]
    return np.concatenate([taps[::-1][:whole], zeros, taps[::-1][whole:]], out=row)


@kernel
def _mix_decimate(jobs: Any, scratch: int, real: Any, first: int, stop: int) -> None:
    job, size = jobs[0], size_of(real)
    samples = scratch + SCRATCH * size
    call(job.table_maker, scratch, job.increment, min(RUN, job.plane // size))
    for task in range(first, stop):
        line = task // job.tiles
        output = (task - line * job.tiles) * job.tile
        count = min(job.tile, job.outputs - output)
        begin = job.origin + output * job.down
        end = begin + (count - 1) * job.down + job.depth
        low, high = max(begin, -job.history_length), min(end, job.length)
        if high - low < end - begin:
            _clear(samples, 2 * job.plane, real)
        mix_line(
            job, line, job.increment, low, high, samples + (low - begin) * size, job.plane, scratch, real
        )
        target = job.y + (line * job.outputs + output) * 2 * size
        if job.depth * size < REGISTER_BYTES:
            _filter_briefly(job, samples, count, target, real)
        else:
            _filter(job, samples, count, target, real)


@helper
def _clear(address: int, size: int, real: Any) -> None:
    keep_compact()
    for place in range(address, address + size, REGISTER_BYTES):
        write(place, everywhere(real, real))


@helper
def _filter(job: Any, samples: int, count: int, target: int, real: Any) -> None:
    keep_compact()
    size, taps, plane = size_of(real), job.taps, job.plane
    hop, window = job.down * size, job.depth * size
    last = window - REGISTER_BYTES
    done = 0
    while done < count:
        # The last band overlaps the one before. With too few outputs for a band, all four take the same.
        first, apart = (min(done, count - _BAND), hop) if count >= _BAND else (done, 0)
        re0 = im0 = re1 = im1 = re2 = im2 = re3 = im3 = everywhere(real, real)
        start, offset = samples + first * hop, 0
        while offset < window:
            tap, at = read_register(taps + offset, real), start + min(offset, last)
            re0 = re0 + tap * read_register(at, real)
            im0 = im0 + tap * read_register(at + plane, real)
            re1 = re1 + tap * read_register(at + apart, real)
            im1 = im1 + tap * read_register(at + apart + plane, real)
            re2 = re2 + tap * read_register(at + 2 * apart, real)
            im2 = im2 + tap * read_register(at + 2 * apart + plane, real)
            re3 = re3 + tap * read_register(at + 3 * apart, real)
            im3 = im3 + tap * read_register(at + 3 * apart + plane, real)
            offset += REGISTER_BYTES
        if apart:
            write_totals(target + first * 2 * size, (re0, im0, re1, im1, re2, im2, re3, im3))
        else:
            write_totals(target + first * 2 * size, (re0, im0))
        done += _BAND if apart else 1


@helper
def _filter_briefly(job: Any, samples: int, count: int, target: int, real: Any) -> None:
    """For fewer taps than a register holds."""
    keep_compact()
    size, taps, plane, depth, down = size_of(real), job.taps, job.plane, job.depth, job.down
    for output in range(count):
        re = im = real
        for k in range(depth):
            tap, at = read(taps + k * size, real), samples + (output * down + k) * size
            re += tap * read(at, real)
            im += tap * read(at + plane, real)
        write(target + 2 * output * size, re)
        write(target + (2 * output + 1) * size, im)
