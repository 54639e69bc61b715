"""The scalar kernels of `recur`: for little data, complex coefficients and high orders, and to carry states.

`rows` has the feedback coefficients negated. Lines are the rows of C-ordered arrays.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from .compiler import ordered_kernel

BIQUADS_AT_ONCE = 4


@ordered_kernel
def biquads(rows: Any, x: Any, y: Any, states: Any, first_line: int, stop_line: int) -> None:
    """Four sections run at once, in registers, so that each one's latency hides behind the others."""
    for line in range(first_line, stop_line):
        for s in range(0, len(rows), BIQUADS_AT_ONCE):
            p0, p1, p2, p3, p4 = rows[s, 0], rows[s, 1], rows[s, 2], rows[s, 3], rows[s, 4]
            q0, q1, q2, q3, q4 = (
                rows[s + 1, 0],
                rows[s + 1, 1],
                rows[s + 1, 2],
                rows[s + 1, 3],
                rows[s + 1, 4],
            )
            r0, r1, r2, r3, r4 = (
                rows[s + 2, 0],
                rows[s + 2, 1],
                rows[s + 2, 2],
                rows[s + 2, 3],
                rows[s + 2, 4],
            )
            t0, t1, t2, t3, t4 = (
                rows[s + 3, 0],
                rows[s + 3, 1],
                rows[s + 3, 2],
                rows[s + 3, 3],
                rows[s + 3, 4],
            )
            z = states[line, 2 * s :]
            p_near, p_far, q_near, q_far, r_near, r_far, t_near, t_far = (
                z[0],
                z[1],
                z[2],
                z[3],
                z[4],
                z[5],
                z[6],
                z[7],
            )
            for step in range(x.shape[1]):
                sample = y[line, step] if s else x[line, step]
                p = p0 * sample + p_near
                p_near, p_far = p3 * p + (p1 * sample + p_far), p4 * p + p2 * sample
                q = q0 * p + q_near
                q_near, q_far = q3 * q + (q1 * p + q_far), q4 * q + q2 * p
                r = r0 * q + r_near
                r_near, r_far = r3 * r + (r1 * q + r_far), r4 * r + r2 * q
                t = t0 * r + t_near
                t_near, t_far = t3 * t + (t1 * r + t_far), t4 * t + t2 * r
                y[line, step] = t
            z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7] = (
                p_near,
                p_far,
                q_near,
                q_far,
                r_near,
                r_far,
                t_near,
                t_far,
            )


@ordered_kernel
def any_order(rows: Any, x: Any, y: Any, states: Any, first_line: int, stop_line: int) -> None:
    """A section at a time. The nearest state, on which the next step waits, stays in a register."""
    order = rows.shape[1] // 2
    for line in range(first_line, stop_line):
        for section in range(len(rows)):
            b, a, z = rows[section, 1:], rows[section, order + 1 :], states[line, section * order :]
            gain, near, last = rows[section, 0], z[0], order - 1
            for step in range(x.shape[1]):
                sample = y[line, step] if section else x[line, step]
                y[line, step] = output = gain * sample + near
                if last == 0:
                    near = a[0] * output + b[0] * sample
                    continue
                near = a[0] * output + (b[0] * sample + z[1])
                for delay in range(1, last):
                    z[delay] = a[delay] * output + (b[delay] * sample + z[delay + 1])
                z[last] = a[last] * output + b[last] * sample
            z[0] = near


@intrinsic
def _fma(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    return left(left, right, addend), lambda context, builder, signature, args: builder.fma(*args)


@ordered_kernel
def carry(power: Any, states: Any, wide: Any) -> None:
    """Turns `states[line, segment]` from end states run from rest into starting states, but for the first.

    Sums are pairs of doubles, as `_core/transition.py` explains; `wide` is room for two states of them.
    """
    lines, segments, size = states.shape
    for line in range(lines):
        for row in range(size):
            wide[0, row, 0], wide[0, row, 1] = states[line, 0, row], 0.0
        for segment in range(1, segments):
            old, new = (segment - 1) & 1, segment & 1
            for row in range(size):
                high, low = np.float64(states[line, segment, row]), 0.0
                states[line, segment, row] = wide[old, row, 0]
                for column in range(size):
                    weight, value = power[row, column, 0], wide[old, column, 0]
                    product = _fma(weight, value, 0.0)
                    total = high + product
                    taken = total - high
                    low += (high - (total - taken)) + (product - taken) + _fma(weight, value, -product)
                    low += weight * wide[old, column, 1] + power[row, column, 1] * value
                    high = total
                total = high + low
                taken = total - high
                wide[new, row, 0], wide[new, row, 1] = total, (high - (total - taken)) + (low - taken)
