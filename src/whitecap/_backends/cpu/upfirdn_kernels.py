"""The CPU kernels of `upfirdn`, for real taps.

`source` and `real` are zeros of the signal's and the result's real types. `bank` holds a row of taps for each
phase, oldest sample first, with zeros between the rows.
"""

import math
from typing import Any

from ..._core.polyphase import Phases
from .compiler import helper, keep_compact, kernel
from .lanes import lane_job, place_of_lane
from .lines import dense_index, is_zero_outside, level_of, line_address, outside
from .memory import converted, read, size_of, write
from .stages import call
from .tuning import TILE_OUTPUTS, TILE_SAMPLES, VECTOR_BYTES
from .vectors import add, multiply_add, read_vector, splat

BAND = 6  # consecutive outputs that share each load of a sample
JOB = lane_job("upfirdn", *Phases._fields, "y", "bank", "bank_pitch", "segments", "segment_outputs")


@kernel
def in_bands(jobs: Any, workspaces: Any, real: Any, first_vector: int, stop_vector: int) -> bool:
    """Lines are cut into segments that all start at the same phase, and each lane of a vector takes one.

    Taps are then the same in every lane, whatever the ratio and the layout, and no sum crosses lanes.
    A band of outputs runs over the union of their windows, with zero taps where one does not reach.
    Those zeros can spread a NaN too far, so the result says whether `one_by_one` must repair any outputs.
    """
    job, space = jobs[0], workspaces[0]
    size, oldest, sums = size_of(real), space.oldest, space.sums
    total = splat(real)
    for vector in range(first_vector, stop_vector):
        longest = _assign_lanes(job, space, vector, real)
        for first in range(0, longest, TILE_OUTPUTS):
            count = min(TILE_OUTPUTS, longest - first)
            padded = (count + BAND - 1) // BAND * BAND
            _start_tile(job, space, first, padded, real)
            begin, end = oldest[0], oldest[padded - 1] + job.depth
            if job.segments == 1 and is_zero_outside(job):
                begin, end = max(begin, -job.history_length - job.origin), min(end, job.length - job.origin)
            for base in range(begin, end, TILE_SAMPLES):
                stop = min(base + TILE_SAMPLES, end)
                call(job.load, job, space, base, stop)
                for band in range(0, padded, BAND):
                    low, high = max(base, oldest[band]), min(stop, oldest[band + BAND - 1] + job.depth)
                    if low < high:
                        total = add(total, _accumulate(space, band, base, low, high, real))
            if job.level:
                for address in range(sums, sums + count * VECTOR_BYTES, VECTOR_BYTES):
                    write(address, add(read_vector(address, real), read_vector(space.levels, real)))
            call(job.store, job, space, first, count)
    write(sums, total)
    spoiled = False
    for address in range(sums, sums + VECTOR_BYTES, size):
        spoiled |= not math.isfinite(read(address, real))
    return spoiled


@helper
def _assign_lanes(job: Any, space: Any, vector: int, real: Any) -> int:
    """Returns the most outputs that a lane has."""
    keep_compact()
    size = size_of(real)
    longest = 0
    for lane in range(VECTOR_BYTES // size):
        line, segment = place_of_lane(job, vector, lane, real)
        first = segment * job.segment_outputs
        index = job.origin + first // job.up * job.down
        space.line[lane], space.index[lane] = line, index
        space.source[lane] = line_address(job, line) + index * job.step
        space.target[lane] = job.y + dense_index(job, line, first, job.outputs) * size
        space.outputs[lane] = min(job.segment_outputs, job.outputs - first)
        longest = max(longest, space.outputs[lane])
        write(space.levels + lane * size, level_of(job, line, real))
    call(job.note, job, space)
    return longest


@helper
def _start_tile(job: Any, space: Any, first: int, count: int, real: Any) -> None:
    up, bank, pitch, size = job.up, job.bank, job.bank_pitch, size_of(real)
    oldests, taps, sums, last_row = space.oldest, space.taps, space.sums, job.tap_count
    oldest, phase = divmod(job.start + first * job.down, up)
    advance, turn = divmod(job.down, up)
    for output in range(count):
        oldests[output], taps[output] = oldest, bank + (min(phase, last_row) * pitch - oldest) * size
        write(sums + output * VECTOR_BYTES, splat(real))
        carry = phase + turn >= up
        oldest, phase = oldest + advance + carry, phase + turn - carry * up


@helper
def _accumulate(space: Any, band: int, base: int, low: int, high: int, real: Any) -> Any:
    """Add samples `low` up to `high` to a band's sums. The result is finite only if all of them are."""
    taps, sums = space.taps, space.sums + band * VECTOR_BYTES
    taps0, sum0 = taps[band], read_vector(sums, real)
    taps1, sum1 = taps[band + 1], read_vector(sums + VECTOR_BYTES, real)
    taps2, sum2 = taps[band + 2], read_vector(sums + 2 * VECTOR_BYTES, real)
    taps3, sum3 = taps[band + 3], read_vector(sums + 3 * VECTOR_BYTES, real)
    taps4, sum4 = taps[band + 4], read_vector(sums + 4 * VECTOR_BYTES, real)
    taps5, sum5 = taps[band + 5], read_vector(sums + 5 * VECTOR_BYTES, real)
    address, offset, end = (
        space.samples + (low - base) * VECTOR_BYTES,
        low * size_of(real),
        high * size_of(real),
    )
    while offset < end:
        sample = read_vector(address, real)
        sum0 = multiply_add(sample, splat(read(taps0 + offset, real)), sum0)
        sum1 = multiply_add(sample, splat(read(taps1 + offset, real)), sum1)
        sum2 = multiply_add(sample, splat(read(taps2 + offset, real)), sum2)
        sum3 = multiply_add(sample, splat(read(taps3 + offset, real)), sum3)
        sum4 = multiply_add(sample, splat(read(taps4 + offset, real)), sum4)
        sum5 = multiply_add(sample, splat(read(taps5 + offset, real)), sum5)
        address += VECTOR_BYTES
        offset += size_of(real)
    write(sums, sum0)
    write(sums + VECTOR_BYTES, sum1)
    write(sums + 2 * VECTOR_BYTES, sum2)
    write(sums + 3 * VECTOR_BYTES, sum3)
    write(sums + 4 * VECTOR_BYTES, sum4)
    write(sums + 5 * VECTOR_BYTES, sum5)
    return add(add(add(sum0, sum1), add(sum2, sum3)), add(sum4, sum5))


@kernel
def one_by_one(jobs: Any, source: Any, real: Any, only_spoiled: bool, first: int, stop: int) -> None:
    """Each output from exactly its own window, in the order of the result's memory.

    It serves windows that barely overlap or that dwarf the signal, and repairs outputs that are not finite.
    """
    job = jobs[0]
    size, step, depth, inner = size_of(real), job.step, job.depth, job.inner
    row, channel = divmod(first, inner)
    outer, output = divmod(row, job.outputs)
    for target in range(job.y + first * size, job.y + stop * size, size):
        if not (only_spoiled and math.isfinite(read(target, real))):
            line = outer * inner + channel
            address, level = line_address(job, line), level_of(job, line, real)
            oldest, phase = divmod(job.start + output * job.down, job.up)
            oldest += job.origin
            taps = job.bank + (min(phase, job.tap_count) * job.bank_pitch - oldest) * size
            total = real
            for index in range(max(oldest, 0), min(oldest + depth, job.length)):
                sample = converted(read(address + index * step, source), real) - level
                total += sample * read(taps + index * size, real)
            begin, end = oldest, oldest + depth
            if is_zero_outside(job):
                begin, end = max(begin, -job.history_length), min(end, 0)
            for low, high in ((begin, min(end, 0)), (max(begin, job.length), end)):
                for index in range(low, high):
                    sample = outside(job, line, address, index, source, real)
                    total += sample * read(taps + index * size, real)
            write(target, total + level)
        channel += 1
        if channel == inner:
            channel, output = 0, output + 1
            if output == job.outputs:
                output, outer = 0, outer + 1
