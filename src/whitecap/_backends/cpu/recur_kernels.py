"""The vector kernel of `recur`, for real coefficients."""

from typing import Any

from ..._core.arrays import DType
from .compiler import helper, keep_compact, kernel
from .lanes import lane_job, place_of_lane
from .lines import dense_index, line_address
from .memory import read, size_of, write
from .pointers import pointer_to
from .stages import Stage, call, stage
from .tuning import TILE_OUTPUTS, VECTOR_BYTES
from .vectors import multiply_add, read_vector, splat

_FIELDS = (
    "y outputs reverse first segments segment_steps "  # `first` is where the run opens its first segment
    "rows sections order "  # the coefficients' address; those of the feedback are negated
    "run_one run_two"  # the stages of `section_runners`
)
JOB = lane_job("recur", *_FIELDS.split())


def section_runners(real: DType, order: int, sections: int) -> tuple[int, int]:
    """The stages for one section and for two at once, or 0 for one that the cascade does not need.

    Each takes the addresses of its coefficients, states, inputs and outputs, the bytes between two steps,
    their number, and the order.
    """
    if order != 2:
        return (_first_order if order == 1 else _any_order)(real), 0
    return _one_biquad(real) if sections % 2 else 0, _two_biquads(real) if sections > 1 else 0


@kernel
def in_lanes(
    jobs: Any, workspaces: Any, real: Any, states: Any, held: int, first_vector: int, stop_vector: int
) -> None:
    """Each lane of a vector follows one segment of a line, a tile at a time.

    `states[line, segment]` turns from each segment's initial state into its final one, and `held` is the
    address of room for a vector of each. Without `job.y`, nothing is stored.
    """
    keep_compact()
    job, space = jobs[0], workspaces[0]
    size, lanes, count = size_of(real), VECTOR_BYTES // size_of(real), states.shape[2]
    for vector in range(first_vector, stop_vector):
        _assign_lanes(job, space, vector, real)
        for lane in range(lanes):
            line, segment = space.line[lane], _segment(job, space, lane)
            for state in range(count):
                write(held + state * VECTOR_BYTES + lane * size, states[line, segment, state])
        for done in range(0, job.segment_steps, TILE_OUTPUTS):
            steps = min(TILE_OUTPUTS, job.segment_steps - done)
            begin = job.segment_steps - done - steps if job.reverse else done
            call(job.load, job, space, begin, begin + steps)
            offset, stride = ((steps - 1) * VECTOR_BYTES, -VECTOR_BYTES) if job.reverse else (0, VECTOR_BYTES)
            samples, sums = space.samples + offset, space.sums + offset
            section = 0
            while section < job.sections:
                state, inputs = held + section * job.order * VECTOR_BYTES, sums if section else samples
                is_pair = job.run_two != 0 and section + 1 < job.sections
                row = job.rows + section * (2 * job.order + 1) * size
                call(
                    job.run_two if is_pair else job.run_one,
                    row,
                    state,
                    inputs,
                    sums,
                    stride,
                    steps,
                    job.order,
                )
                section += 1 + is_pair
            if job.y:
                call(job.store, job, space, begin, steps)
        for lane in range(lanes):
            line, segment = space.line[lane], _segment(job, space, lane)
            for state in range(count):
                states[line, segment, state] = read(held + state * VECTOR_BYTES + lane * size, real)


@helper
def _segment(job: Any, space: Any, lane: int) -> int:
    return abs(space.index[lane] - job.first) // job.segment_steps


@helper
def _assign_lanes(job: Any, space: Any, vector: int, real: Any) -> None:
    keep_compact()
    for lane in range(VECTOR_BYTES // size_of(real)):
        line, segment = place_of_lane(job, vector, lane, real)
        index = job.first + (-segment if job.reverse else segment) * job.segment_steps
        space.line[lane], space.index[lane] = line, index
        space.source[lane] = line_address(job, line) + index * job.step
        space.target[lane] = job.y + dense_index(job, line, index, job.outputs) * size_of(real)
        space.outputs[lane] = job.segment_steps
    call(job.note, job, space)


@stage()
def _first_order(dtype: DType) -> Stage:
    real = dtype.type(0)

    def run(row: int, state: int, source: int, target: int, stride: int, steps: int, order: int) -> None:
        terms, near = pointer_to(row, real), read_vector(state, real)
        b0, b1, a1 = splat(terms[0]), splat(terms[1]), splat(terms[2])
        for step in range(steps):
            sample = read_vector(source + step * stride, real)
            output = multiply_add(b0, sample, near)
            near = multiply_add(a1, output, multiply_add(b1, sample, splat(real)))
            write(target + step * stride, output)
        write(state, near)

    return run


@stage()
def _any_order(dtype: DType) -> Stage:
    real = dtype.type(0)

    def run(row: int, state: int, source: int, target: int, stride: int, steps: int, order: int) -> None:
        terms = pointer_to(row, real)
        b0 = splat(terms[0])
        for step in range(steps):
            sample = read_vector(source + step * stride, real)
            output = multiply_add(b0, sample, read_vector(state, real))
            write(target + step * stride, output)
            for delay in range(1, order + 1):
                older = read_vector(state + delay * VECTOR_BYTES, real) if delay < order else splat(real)
                fed = multiply_add(splat(terms[delay]), sample, older)
                write(
                    state + (delay - 1) * VECTOR_BYTES, multiply_add(splat(terms[order + delay]), output, fed)
                )

    return run


@stage()
def _one_biquad(dtype: DType) -> Stage:
    real = dtype.type(0)

    def run(row: int, state: int, source: int, target: int, stride: int, steps: int, order: int) -> None:
        biquad, near, far = (
            _biquad(row, real),
            read_vector(state, real),
            read_vector(state + VECTOR_BYTES, real),
        )
        for step in range(steps):
            output, near, far = _step(biquad, read_vector(source + step * stride, real), near, far, real)
            write(target + step * stride, output)
        write(state, near)
        write(state + VECTOR_BYTES, far)

    return run


@stage()
def _two_biquads(dtype: DType) -> Stage:
    """One biquad alone would wait on its own feedback for half of the time."""
    real, row_bytes = dtype.type(0), 5 * dtype.itemsize

    def run(row: int, state: int, source: int, target: int, stride: int, steps: int, order: int) -> None:
        first, second, next_state = (
            _biquad(row, real),
            _biquad(row + row_bytes, real),
            state + 2 * VECTOR_BYTES,
        )
        near, far = read_vector(state, real), read_vector(state + VECTOR_BYTES, real)
        next_near, next_far = read_vector(next_state, real), read_vector(next_state + VECTOR_BYTES, real)
        for step in range(steps):
            between, near, far = _step(first, read_vector(source + step * stride, real), near, far, real)
            output, next_near, next_far = _step(second, between, next_near, next_far, real)
            write(target + step * stride, output)
        write(state, near)
        write(state + VECTOR_BYTES, far)
        write(next_state, next_near)
        write(next_state + VECTOR_BYTES, next_far)

    return run


@helper
def _biquad(row: int, real: Any) -> Any:
    terms = pointer_to(row, real)
    return terms[0], terms[1], terms[2], terms[3], terms[4]


@helper
def _step(biquad: Any, sample: Any, near: Any, far: Any, real: Any) -> Any:
    """The output, and the two new states."""
    b0, b1, b2, a1, a2 = biquad
    output = multiply_add(splat(b0), sample, near)
    near = multiply_add(splat(a1), output, multiply_add(splat(b1), sample, far))
    return output, near, multiply_add(splat(a2), output, multiply_add(splat(b2), sample, splat(real)))
