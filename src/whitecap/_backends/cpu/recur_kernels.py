"""The vector kernel of `recur`, for real coefficients."""

from typing import Any

from .compiler import helper, keep_compact, kernel
from .lanes import load_samples, note_interleaving, place_of_lane, store_sums
from .lines import JobFormat, dense_index, line_address
from .memory import read, size_of, write
from .tuning import TILE_OUTPUTS, VECTOR_BYTES
from .vectors import multiply_add, read_vector, splat

# `first` is the first sample of the first segment in the run's direction.
JOB = JobFormat(
    "recur",
    "y",
    "outputs",
    "reverse",
    "first",
    "segments",
    "segment_steps",
    "sections",
    "order",
)


@kernel
def in_lanes(
    jobs: Any,
    workspaces: Any,
    source: Any,
    real: Any,
    rows: Any,
    states: Any,
    held: int,
    first_vector: int,
    stop_vector: int,
) -> None:
    """Each lane of a vector follows one segment of a line, a tile at a time.

    `rows` has the feedback coefficients negated. `states[line, segment]` turns from each segment's initial
    state into its final one, and `held` is the address of room for a vector of each. Without `job.y`, nothing
    is stored.
    """
    job, space = jobs[0], workspaces[0]
    size, lanes, count = size_of(real), VECTOR_BYTES // size_of(real), states.shape[2]
    for vector in range(first_vector, stop_vector):
        _assign_lanes(job, space, vector, source, real)
        for lane in range(lanes):
            for state in range(count):
                write(
                    held + state * VECTOR_BYTES + lane * size,
                    states[space.line[lane], _segment(job, space, lane), state],
                )
        for done in range(0, job.segment_steps, TILE_OUTPUTS):
            steps = min(TILE_OUTPUTS, job.segment_steps - done)
            begin = job.segment_steps - done - steps if job.reverse else done
            load_samples(job, space, begin, begin + steps, source, real)
            offset, stride = ((steps - 1) * VECTOR_BYTES, -VECTOR_BYTES) if job.reverse else (0, VECTOR_BYTES)
            samples, sums = space.samples + offset, space.sums + offset
            section = 0
            while section < job.sections:
                state, inputs = held + section * job.order * VECTOR_BYTES, sums if section else samples
                if job.order == 2 and section + 1 < job.sections:
                    _run_two_biquads(rows, section, state, inputs, sums, stride, steps, real)
                    section += 2
                else:
                    _run_section(rows, section, state, inputs, sums, stride, steps, real)
                    section += 1
            if job.y:
                store_sums(job, space, begin, steps, real)
        for lane in range(lanes):
            for state in range(count):
                value = read(held + state * VECTOR_BYTES + lane * size, real)
                states[space.line[lane], _segment(job, space, lane), state] = value


@helper
def _segment(job: Any, space: Any, lane: int) -> int:
    return abs(space.index[lane] - job.first) // job.segment_steps


@helper
def _assign_lanes(job: Any, space: Any, vector: int, source: Any, real: Any) -> None:
    keep_compact()
    for lane in range(VECTOR_BYTES // size_of(real)):
        line, segment = place_of_lane(job, vector, lane, real)
        index = job.first + (-segment if job.reverse else segment) * job.segment_steps
        space.line[lane], space.index[lane] = line, index
        space.source[lane] = line_address(job, line) + index * job.step
        space.target[lane] = job.y + dense_index(job, line, index, job.outputs) * size_of(real)
        space.outputs[lane] = job.segment_steps
    note_interleaving(job, space, source, real)


@helper
def _run_section(
    rows: Any, section: int, state: int, source: int, target: int, stride: int, steps: int, real: Any
) -> None:
    order, b0 = rows.shape[1] // 2, splat(rows[section, 0])
    if order == 1:
        b1, a1, near = splat(rows[section, 1]), splat(rows[section, 2]), read_vector(state, real)
        for step in range(steps):
            sample = read_vector(source + step * stride, real)
            output = multiply_add(b0, sample, near)
            near = multiply_add(a1, output, multiply_add(b1, sample, splat(real)))
            write(target + step * stride, output)
        write(state, near)
        return
    if order == 2:
        biquad = _biquad(rows, section)
        near, far = read_vector(state, real), read_vector(state + VECTOR_BYTES, real)
        for step in range(steps):
            output, near, far = _step(biquad, read_vector(source + step * stride, real), near, far, real)
            write(target + step * stride, output)
        write(state, near)
        write(state + VECTOR_BYTES, far)
        return
    for step in range(steps):
        sample = read_vector(source + step * stride, real)
        output = multiply_add(b0, sample, read_vector(state, real))
        write(target + step * stride, output)
        for delay in range(1, order + 1):
            older = read_vector(state + delay * VECTOR_BYTES, real) if delay < order else splat(real)
            fed = multiply_add(splat(rows[section, delay]), sample, older)
            write(
                state + (delay - 1) * VECTOR_BYTES,
                multiply_add(splat(rows[section, order + delay]), output, fed),
            )


@helper
def _run_two_biquads(
    rows: Any, section: int, state: int, source: int, target: int, stride: int, steps: int, real: Any
) -> None:
    """One biquad alone would wait on its own feedback for half of the time."""
    first, second = _biquad(rows, section), _biquad(rows, section + 1)
    near, far = read_vector(state, real), read_vector(state + VECTOR_BYTES, real)
    next_near, next_far = (
        read_vector(state + 2 * VECTOR_BYTES, real),
        read_vector(state + 3 * VECTOR_BYTES, real),
    )
    for step in range(steps):
        between, near, far = _step(first, read_vector(source + step * stride, real), near, far, real)
        output, next_near, next_far = _step(second, between, next_near, next_far, real)
        write(target + step * stride, output)
    write(state, near)
    write(state + VECTOR_BYTES, far)
    write(state + 2 * VECTOR_BYTES, next_near)
    write(state + 3 * VECTOR_BYTES, next_far)


@helper
def _biquad(rows: Any, section: int) -> Any:
    return rows[section, 0], rows[section, 1], rows[section, 2], rows[section, 3], rows[section, 4]


@helper
def _step(biquad: Any, sample: Any, near: Any, far: Any, real: Any) -> Any:
    """The output, and the two new states."""
    b0, b1, b2, a1, a2 = biquad
    output = multiply_add(splat(b0), sample, near)
    near = multiply_add(splat(a1), output, multiply_add(splat(b1), sample, far))
    return output, near, multiply_add(splat(a2), output, multiply_add(splat(b2), sample, splat(real)))
