"""A thread's working set when each vector lane follows its own stretch of a line."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import helper, keep_compact
from .lines import address_of, outside
from .memory import converted, read, size_of, write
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


@helper
def note_interleaving(job: Any, space: Any, source: Any, real: Any) -> None:
    """Call this once the lanes have their sources and targets."""
    size = size_of(real)
    block = BLOCK_BYTES // size
    for first in range(0, VECTOR_BYTES // size, block):
        space.sources_abreast[first] = lines_abreast(space.source, first, block, size_of(source), job.step)
        space.targets_abreast[first] = lines_abreast(space.target, first, block, size, job.inner * size)


@helper
def load_samples(job: Any, space: Any, begin: int, end: int, source: Any, real: Any) -> None:
    """Fill the tile with each lane's samples from `begin` up to `end`, less its level."""
    keep_compact()
    size = size_of(real)
    block = BLOCK_BYTES // size
    samples, step, indices, sources = space.samples, job.step, space.index, space.source
    for first in range(0, VECTOR_BYTES // size, block):
        # Shuffles move the stretch that lies inside all of the block's lines; the rest goes one by one.
        low, high = begin, end
        for lane in range(first, first + block):
            low, high = max(low, -indices[lane]), min(high, job.length - indices[lane])
        abreast = space.sources_abreast[first]
        if abreast and high - low >= block:
            corner = samples + (low - begin) * VECTOR_BYTES + first * size
            gather_block(corner, sources, first, low * step, step, high - low, abreast, source, real)
        else:
            low = high = end
        if high - low < end - begin or job.level:
            for lane in range(first, first + block):
                column = samples + lane * size - begin * VECTOR_BYTES
                _load_singly(job, space, lane, column, begin, low, source, real)
                _load_singly(job, space, lane, column, high, end, source, real)
                if job.level:
                    level = read(space.levels + lane * size, real)
                    for place in range(max(begin, -indices[lane]), min(end, job.length - indices[lane])):
                        address = column + place * VECTOR_BYTES
                        write(address, read(address, real) - level)


@helper
def _load_singly(
    job: Any, space: Any, lane: int, column: int, begin: int, end: int, source: Any, real: Any
) -> None:
    keep_compact()
    index, address, step, length = space.index[lane], space.source[lane], job.step, job.length
    for place in range(begin, end):
        if 0 <= index + place < length:
            value = converted(read(address + place * step, source), real)
        else:
            value = outside(job, space.line[lane], address - index * step, index + place, source, real)
        write(column + place * VECTOR_BYTES, value)


@helper
def store_sums(job: Any, space: Any, begin: int, count: int, real: Any) -> None:
    """Write the tile's `count` sums as each lane's outputs from `begin` on, as far as it has outputs."""
    keep_compact()
    size = size_of(real)
    block = BLOCK_BYTES // size
    step, outputs, targets = job.inner * size, space.outputs, space.target
    for first in range(0, VECTOR_BYTES // size, block):
        common = count
        for lane in range(first, first + block):
            common = min(common, outputs[lane] - begin)
        abreast = space.targets_abreast[first]
        if abreast and common >= block:
            scatter_block(
                space.sums + first * size, targets, first, begin * step, step, common, abreast, real
            )
        else:
            common = 0
        for lane in range(first, first + block):
            column, target = space.sums + lane * size, targets[lane] + begin * step
            for place in range(common, min(count, outputs[lane] - begin)):
                write(target + place * step, read(column + place * VECTOR_BYTES, real))
