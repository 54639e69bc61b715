"""A filter bank, one group of strips at a time. A strip is one row of the signal, or a few narrow ones.

The sums take a register of neighbouring columns down a run of strips, so each load serves several taps. A
transpose then gives each lane a strip of its own for the FFT.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .compiler import helper, keep_compact, kernel
from .lane_fft import POINT_BYTES, Rows, forward, load_rows, store_rows
from .memory import pointer, size_of, write
from .pointers import pointer_to
from .prefetching import prefetch
from .registers import REGISTER_BYTES, everywhere, get, put

# With their taps, this many sums fill 16 registers and hide the multiplier's latency.
RUN, _TAPS_AT_ONCE = 8, 4


def _adder(count: int) -> Any:
    @intrinsic
    def add(typing: Any, sums: Any, samples: Any, taps: Any, pitch: Any, tap_pitch: Any) -> Any:
        """Add `count` ever older taps to a run of sums. The first tap joins `samples` to the first sum."""

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            run, kind = args[0], args[0].type.element

            def load(start: Any, step: Any, index: int) -> Any:
                address = builder.add(start, builder.mul(step, ir.IntType(64)(index)))
                return builder.load(pointer(builder, address, kind), align=1)

            weights = [load(args[2], args[4], age) for age in range(count)]
            for strip in range(1 - count, RUN):
                sample = load(args[1], args[3], strip)
                for age in range(max(0, -strip), min(count, RUN - strip)):
                    term = builder.fmul(weights[age], sample)
                    total = builder.fadd(builder.extract_value(run, strip + age), term)
                    run = builder.insert_value(run, total, strip + age)
            return run

        return sums(sums, *[types.int64] * 4), emit

    return add


_add_several, _add_one = _adder(_TAPS_AT_ONCE), _adder(1)


@helper
def _sum_run(
    to: int, samples: int, turned: int, bank: int, pitch: int, joined: int, depth: int, real: Any
) -> None:
    """Complex taps have a second part, which filters i times the samples. Those lie `turned` bytes on."""
    keep_compact()
    zero, tap_pitch = everywhere(0, real), joined * pitch
    row_bytes = pitch // joined
    for place in range(0, pitch, REGISTER_BYTES):
        column = min(place, pitch - REGISTER_BYTES)
        for line in range(0, RUN * REGISTER_BYTES, 64):
            prefetch(samples + RUN * (pitch + place) + line)
        sums = (zero, zero, zero, zero, zero, zero, zero, zero)
        for part in range(2 if turned else 1):
            # Taps that lie a whole strip apart see the same samples.
            for youngest in range(min(joined, depth)):
                x = samples + part * turned + column - youngest * row_bytes
                taps = bank + (part * depth + youngest) * pitch + column
                left = depth - youngest
                while left > (_TAPS_AT_ONCE - 1) * joined:
                    sums = _add_several(sums, x, taps, pitch, tap_pitch)
                    x, taps = x - _TAPS_AT_ONCE * pitch, taps + _TAPS_AT_ONCE * tap_pitch
                    left -= _TAPS_AT_ONCE * joined
                while left > 0:
                    sums = _add_one(sums, x, taps, pitch, tap_pitch)
                    x, taps, left = x - pitch, taps + tap_pitch, left - joined
        for strip, total in enumerate(sums):
            write(to + strip * pitch + column, total)


@helper
def _move_point(to: int, source: int, real: Any) -> None:
    put(to, 0, get(source, 0, real))
    put(to, 1, get(source, 1, real))


@kernel
def in_groups(
    out: int, samples: int, turned: int, bank: int, table: int, passes: Any, places: Any, lines: int,
    groups: int, strips: int, joined: int, width: int, depth: int, real: Any,
) -> None:  # fmt: skip
    """Each line of samples begins with the older rows under its first output.

    Without passes, `out` gets the sums in the order in which the FFT takes them.
    """
    row_bytes, points = 2 * width * size_of(real), joined * width
    pitch, tile, every = joined * row_bytes, table + 2 * POINT_BYTES, np.int64(1)
    results = tile + points * POINT_BYTES
    sums, turned = results + points * POINT_BYTES, turned - samples if turned else 0
    for group in range(lines * groups):
        offset = group * strips * pitch
        newest = samples + offset + (group // groups + 1) * (depth - 1) * row_bytes
        for run in range(0, strips * pitch, RUN * pitch):
            _sum_run(sums + run, newest + run, turned, bank, pitch, joined, depth, real)
        if len(passes) == 0:
            for row in range(0, strips * pitch, row_bytes):
                source, to = pointer_to(sums + row, real), pointer_to(out + offset + row, real)
                to[0], to[1] = source[2 * width - 2], source[2 * width - 1]
                for place in range(2 * width - 2):
                    to[place + 2] = source[place]
            continue
        for first in range(0, strips, REGISTER_BYTES // size_of(real)):
            load_rows(
                tile, every, table, Rows(sums, strips, strips, pitch, pitch), first, 0, 2 * points, real
            )
            for row in range(joined):
                # The row's last sum goes before its first, where the row before has just left.
                spectrum = tile + (row * width - 1) * POINT_BYTES
                _move_point(spectrum, spectrum + width * POINT_BYTES, real)
                forward(spectrum, passes)
                for k in range(width):
                    _move_point(
                        results + (row * width + k) * POINT_BYTES, spectrum + places[k] * POINT_BYTES, real
                    )
            store_rows(
                results,
                every,
                table,
                Rows(out + offset, strips, strips, pitch, pitch),
                first,
                0,
                2 * points,
                real,
            )
