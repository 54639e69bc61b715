"""A thread's working set when each vector lane follows its own stretch of a line."""

import functools
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from .compiler import helper, keep_compact
from .lines import JobFormat, Signal, address_of, outside
from .memory import converted, read, size_of, write
from .stages import Stage, call, stage
from .transpose import BLOCK_BYTES, gather_block, lines_abreast, scatter_block
from .tuning import TILE_OUTPUTS, TILE_SAMPLES, VECTOR_BYTES

_MOST_LANES = VECTOR_BYTES // 4
_WORKSPACE = np.dtype(
    [
        # Addresses of aligned vectors: a tile of samples, one of sums, and a single vector of levels.
        *((name, "i8") for name in ("samples", "sums", "levels")),
        # For each lane: its line, the index and address of its first sample, and where its outputs go.
        *((name, "i8", _MOST_LANES) for name in ("line", "index", "source", "target", "outputs")),
        # At each block's first lane: `lines_abreast` of its sources and of its targets.
        *((name, "i8", _MOST_LANES) for name in ("sources_abreast", "targets_abreast")),
        # For each output of the tile: its oldest sample, and the address of the tap for sample 0.
        *((name, "i8", TILE_OUTPUTS) for name in ("oldest", "taps")),
    ]
)


def lane_job(owner: str, *names: str) -> JobFormat:
    """A job whose signal is followed by its `movers`. They read no further, so they serve every such job."""
    return JobFormat(owner, "note", "load", "load_outside", "store", *names)


_ANY_JOB = lane_job("lanes").dtype


def movers(signal: Signal, real: DType) -> tuple[int, int, int, int]:
    """The addresses of the stages that move samples into the lanes, and sums out of them."""
    return _movers(signal.source.dtype, real, signal.has_values_outside)


@functools.cache
def _movers(source: DType, real: DType, has_values_outside: bool) -> tuple[int, int, int, int]:
    beyond = _outside_loader(source, real) if has_values_outside else 0
    return _noter(source.itemsize, real.itemsize), _loader(source, real), beyond, _storer(real)


class _Workspace(threading.local):
    def __init__(self) -> None:
        self._vectors = np.zeros((TILE_SAMPLES + TILE_OUTPUTS + 2) * VECTOR_BYTES, np.uint8)
        aligned = -(-address_of(self._vectors) // VECTOR_BYTES) * VECTOR_BYTES
        self.record = np.zeros(1, _WORKSPACE)
        self.record["samples"] = aligned
        self.record["sums"] = aligned + TILE_SAMPLES * VECTOR_BYTES
        self.record["levels"] = aligned + (TILE_SAMPLES + TILE_OUTPUTS) * VECTOR_BYTES


_workspace = _Workspace()


def workspace() -> NDArray[Any]:
    return _workspace.record


@helper
def place_of_lane(job: Any, vector: int, lane: int, real: Any) -> tuple[int, int]:
    """Its line, and which of the line's `job.segments` it takes. Lanes follow the order of memory."""
    first, total, bundle = vector * (VECTOR_BYTES // size_of(real)), job.lines * job.segments, job.bundle
    number = first + lane
    if number >= total:  # a spare lane repeats one of its own vector, so that no other thread writes there
        number = max(first, total - bundle + number % bundle)
    bundles = number // bundle
    return bundles // job.segments * bundle + number % bundle, bundles % job.segments


@stage(_ANY_JOB, _WORKSPACE)
def _noter(source_size: int, size: int) -> Stage:
    """Notes how the lanes' lines interleave. Call it once they have their sources and targets."""
    block = BLOCK_BYTES // size

    def note(job: Any, space: Any) -> None:
        keep_compact()
        for first in range(0, VECTOR_BYTES // size, block):
            space.sources_abreast[first] = lines_abreast(space.source, first, block, source_size, job.step)
            space.targets_abreast[first] = lines_abreast(space.target, first, block, size, job.inner * size)

    return note


@stage(_ANY_JOB, _WORKSPACE)
def _loader(source_dtype: DType, real_dtype: DType) -> Stage:
    """Fills the tile with each lane's samples from `begin` up to `end`, less its level."""
    source, real, size = source_dtype.type(0), real_dtype.type(0), real_dtype.itemsize
    block = BLOCK_BYTES // size

    def load(job: Any, space: Any, begin: int, end: int) -> None:
        keep_compact()
        samples, step, length, indices = space.samples, job.step, job.length, space.index
        for first in range(0, VECTOR_BYTES // size, block):
            # Shuffles move the stretch that lies inside all of the block's lines; the rest goes one by one.
            low, high = begin, end
            for lane in range(first, first + block):
                low, high = max(low, -indices[lane]), min(high, length - indices[lane])
            abreast = space.sources_abreast[first]
            if abreast and high - low >= block:
                corner = samples + (low - begin) * VECTOR_BYTES + first * size
                gather_block(corner, space.source, first, low * step, step, high - low, abreast, source, real)
            else:
                low = high = end
            if high - low == end - begin and not job.level:
                continue
            for lane in range(first, first + block):
                column = samples + lane * size - begin * VECTOR_BYTES
                index, address = indices[lane], space.source[lane]
                for number in range(begin, end - (high - low)):
                    place = number if number < low else number + high - low
                    target = column + place * VECTOR_BYTES
                    if 0 <= index + place < length:
                        write(target, converted(read(address + place * step, source), real))
                    elif job.load_outside:
                        call(job.load_outside, job, space, target, lane, place)
                    else:
                        write(target, real)
                if job.level:
                    level = read(space.levels + lane * size, real)
                    for place in range(max(begin, -index), min(end, length - index)):
                        target = column + place * VECTOR_BYTES
                        write(target, read(target, real) - level)

    return load


@stage(_ANY_JOB, _WORKSPACE)
def _outside_loader(source_dtype: DType, real_dtype: DType) -> Stage:
    """Writes one of a lane's samples that lies beyond an end of its line."""
    source, real = source_dtype.type(0), real_dtype.type(0)

    def load(job: Any, space: Any, target: int, lane: int, place: int) -> None:
        index = space.index[lane]
        start = space.source[lane] - index * job.step
        write(target, outside(job, space.line[lane], start, index + place, source, real))

    return load


@stage(_ANY_JOB, _WORKSPACE)
def _storer(real_dtype: DType) -> Stage:
    """Writes the tile's `count` sums as each lane's outputs from `begin` on, as far as it has outputs."""
    real, size = real_dtype.type(0), real_dtype.itemsize
    block = BLOCK_BYTES // size

    def store(job: Any, space: Any, begin: int, count: int) -> None:
        keep_compact()
        step, outputs, targets = job.inner * size, space.outputs, space.target
        for first in range(0, VECTOR_BYTES // size, block):
            common = count
            for lane in range(first, first + block):
                common = min(common, outputs[lane] - begin)
            abreast, sums = space.targets_abreast[first], space.sums
            if abreast and common >= block:
                scatter_block(sums + first * size, targets, first, begin * step, step, common, abreast, real)
            else:
                common = 0
            for lane in range(first, first + block):
                column, target = sums + lane * size, targets[lane] + begin * step
                for place in range(common, min(count, outputs[lane] - begin)):
                    write(target + place * step, read(column + place * VECTOR_BYTES, real))

    return store
