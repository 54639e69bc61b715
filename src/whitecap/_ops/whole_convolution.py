"""Convolution by one transform of each operand, as array code."""

import functools
import math

from .._core.arrays import Array, Shape
from .._interop import library_of
from .transforms import transformed


def convolve_whole(first: Array, second: Array, axes: tuple[int, ...], kept: tuple[range, ...]) -> Array:
    """The `kept` part of the full convolution along `axes`, of arrays of one kind and precision."""
    library = library_of(first)
    sizes, part = _circle(tuple(first.shape), tuple(second.shape), axes, kept)
    is_real = library.dtype(first).kind == library.dtype(second).kind == "f"
    forward, inverse = ("rfft", "irfft") if is_real else ("fft", "ifft")
    suffix, options = (
        ("n", {"s": sizes, "axes": axes}) if len(axes) > 1 else ("", {"n": sizes[0], "axis": axes[0]})
    )
    forward, inverse = forward + suffix, inverse + suffix
    product = transformed(forward, first, **options) * transformed(forward, second, **options)
    circular = transformed(inverse, product, spare=True, norm="forward", **options)
    return circular[part] * (1 / math.prod(sizes))  # one pass both scales it and drops the other outputs


@functools.lru_cache(maxsize=256)
def _circle(
    first: Shape, second: Shape, axes: tuple[int, ...], kept: tuple[range, ...]
) -> tuple[Shape, tuple[slice, ...]]:
    """The sizes of a circular convolution that wraps only onto dropped outputs, and its part to keep."""
    from scipy.fft import next_fast_len

    periods = (max(kept[axis].stop, first[axis] + second[axis] - 1 - kept[axis].start) for axis in axes)
    return tuple(next_fast_len(period, real=True) for period in periods), tuple(
        slice(each.start, each.stop) for each in kept
    )
