"""Converts a stretch of a line and mixes it, for `mix` and `mix_decimate`.

A run's first phasor comes from the exact phase, and the others from it and a table of the steps within a
run, so no error builds up. A thread's `scratch` holds that table, cosines before sines, and then the seed.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.mixing import TURN, Mixing
from .compiler import helper, keep_compact
from .elementary import sine_and_cosine
from .lines import JobFormat, Signal, line_address, zero_like
from .memory import converted, read, size_of, write
from .pointers import pointer_to
from .stages import Stage, call, stage

RUN = 512
SCRATCH = 2 * RUN + 16  # numbers, in whole registers
_RADIANS = 2 * math.pi / TURN
_FIELDS = "phase increment zero scale_bits components sample_bytes mixer history_mixer table_maker"


def job_format(owner: str, *names: str) -> JobFormat:
    return JobFormat(owner, *_FIELDS.split(), *names)


def described(
    x: NDArray[Any], history: NDArray[Any] | None, p: Mixing, planar: bool
) -> tuple[Signal, int, tuple[int, ...]]:
    """The signal, its number of complex lines, and the values of the fields that `job_format` adds."""
    signal = Signal(x, p.time_axis(x.ndim), history=history)
    stored, real = signal.source.dtype, zero_like(p.dtype).dtype
    components = 2 if p.raw or x.dtype.kind == "c" else 1
    is_dense = signal.lines.step == components * stored.itemsize and x.flags.aligned
    is_dense = x.size == 0 or (is_dense and (not p.raw or x.strides[-1] == x.itemsize))
    mixer = _mixer(stored, real, components, is_dense, planar)
    history_mixer = mixer if history is None else _mixer(stored, real, components, True, planar)
    zero, scale = p.levels(stored)
    fields = p.phase_at(p.first), p.phase_at(1), bool(zero), scale.bit_length() - 1, components
    stages = mixer, history_mixer, _table_maker(real)
    return signal, signal.lines.total // components, (*fields, components * stored.itemsize, *stages)


@helper
def mix_line(
    job: Any,
    line: int,
    increment: int,
    begin: int,
    end: int,
    target: int,
    plane: int,
    scratch: int,
    real: Any,
) -> None:
    """Samples from `begin` up to `end`, which lie inside the line or its history.

    Imaginary parts go `plane` bytes after the real ones, or between them if that is 0.
    """
    keep_compact()
    size, components = size_of(real), job.components
    start = line_address(job, line * components)
    gap = line_address(job, line * components + components - 1) - start
    seed, gain = scratch + 2 * RUN * size, 1 / np.float64(np.uint64(1) << np.uint64(job.scale_bits))
    write(seed + 2 * size, converted(job.zero / gain, real))
    while begin < end:
        count = min(RUN, (end if begin >= 0 else min(end, 0)) - begin)
        phase = np.int64(np.uint64(job.phase) + np.uint64(begin) * np.uint64(increment))
        sine, cosine = sine_and_cosine(phase * _RADIANS)
        write(seed, converted(gain * cosine, real))
        write(seed + size, converted(gain * sine, real))
        mixer, source = job.mixer, start + begin * job.step
        if begin < 0:
            mixer = job.history_mixer
            source = job.history + ((line + 1) * job.history_length + begin) * job.sample_bytes
        call(mixer, source, job.step, gap, count, target, plane, scratch)
        begin += count
        target += count * size * (1 if plane else 2)


@stage()
def _table_maker(dtype: Any) -> Stage:
    real = dtype.type(0)

    def run(scratch: int, increment: int, count: int) -> None:
        table = pointer_to(scratch, real)
        for i in range(min(count, RUN)):
            table[RUN + i], table[i] = sine_and_cosine(
                np.int64(np.uint64(i) * np.uint64(increment)) * _RADIANS
            )

    return run


@stage()
def _mixer(stored: Any, dtype: Any, components: int, is_dense: bool, planar: bool) -> Stage:
    like, real = stored.type(0), dtype.type(0)

    def run(source: int, step: int, gap: int, count: int, target: int, plane: int, scratch: int) -> None:
        x, table = pointer_to(source, like), pointer_to(scratch, real)
        y, imaginary = pointer_to(target, real), pointer_to(target + plane, real)
        seed_cosine, seed_sine, zero = table[2 * RUN], table[2 * RUN + 1], table[2 * RUN + 2]
        for i in range(count):
            cosine = seed_cosine * table[i] - seed_sine * table[RUN + i]
            sine = seed_sine * table[i] + seed_cosine * table[RUN + i]
            a = converted(x[components * i] if is_dense else read(source + i * step, like), real) - zero
            re, im = a * cosine, a * sine
            if components == 2:
                b = converted(x[2 * i + 1] if is_dense else read(source + i * step + gap, like), real) - zero
                re, im = re - b * sine, im + b * cosine
            if planar:
                y[i], imaginary[i] = re, im
            else:
                y[2 * i], y[2 * i + 1] = re, im

    return run
