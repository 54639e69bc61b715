"""Convolution by one transform of each operand, as array code."""

from .._core.arrays import Array
from .._interop import library_of
from .whole_lines import with_whole_lines


def convolve_whole(first: Array, second: Array, axes: tuple[int, ...], kept: tuple[range, ...]) -> Array:
    """The `kept` part of the full convolution along `axes`, of arrays of one kind and precision."""
    from scipy.fft import next_fast_len

    library = library_of(first)
    first, second = with_whole_lines(first, axes), with_whole_lines(second, axes)
    is_real = library.dtype(first).kind == library.dtype(second).kind == "f"
    # A circular convolution may wrap onto the outputs that are dropped.
    periods = [
        max(kept[axis].stop, first.shape[axis] + second.shape[axis] - 1 - kept[axis].start) for axis in axes
    ]
    options = {"s": [next_fast_len(period, real=True) for period in periods], "axes": axes}
    forward, inverse = ("rfftn", "irfftn") if is_real else ("fftn", "ifftn")
    product = library.fft(forward, first, **options) * library.fft(forward, second, **options)
    circular = library.fft(inverse, product, **options)
    return library.copy(circular[tuple(slice(each.start, each.stop) for each in kept)])
