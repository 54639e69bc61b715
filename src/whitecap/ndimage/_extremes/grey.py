"""Grey erosion and dilation, and what is made of them. A window that holds a NaN gives NaN."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._interop import library_of
from ..._ops.whole_lines import with_whole_lines
from .._output import Output, converted
from .neighbourhood import Neighbourhood, image_and_output, neighbourhood


def grey_erosion(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The least of the samples under the window, each less its height in `structure`."""
    return _apply(Neighbourhood.least, input, output, size, footprint, structure, mode, cval, origin, axes)


def grey_dilation(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The greatest of the samples under the reflected window, each plus its height in `structure`."""
    return _apply(Neighbourhood.dilated, input, output, size, footprint, structure, mode, cval, origin, axes)


def grey_opening(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """An erosion and then a dilation, which removes bright details."""
    return _apply(_opened, input, output, size, footprint, structure, mode, cval, origin, axes)


def grey_closing(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """A dilation and then an erosion, which removes dark details."""
    return _apply(_closed, input, output, size, footprint, structure, mode, cval, origin, axes)


def morphological_gradient(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The dilation less the erosion."""
    return _apply(_gradient, input, output, size, footprint, structure, mode, cval, origin, axes)


def morphological_laplace(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The dilation plus the erosion, less twice the input."""
    return _apply(_laplace, input, output, size, footprint, structure, mode, cval, origin, axes)


def white_tophat(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The input less its opening: its bright details."""
    return _apply(_white_tophat, input, output, size, footprint, structure, mode, cval, origin, axes)


def black_tophat(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The input's closing less the input: its dark details."""
    return _apply(_black_tophat, input, output, size, footprint, structure, mode, cval, origin, axes)


def _apply(
    operation: Callable[[Neighbourhood, Array, Output], Array], input: Any, output: Any, *options: Any
) -> Array:
    size, footprint, structure, mode, cval, origin, axes = options
    if size is None and footprint is None and structure is None:
        raise ValueError("the window is missing: give size, footprint or structure")
    x, out = image_and_output(input, output)
    x = with_whole_lines(x, ())  # in the chunks that the filters give, so that Dask can subtract it
    around = neighbourhood(x, size, footprint, structure, mode, cval, origin, axes)
    if operation in (_gradient, _laplace):
        if out.array is None:
            out = _like(x)  # SciPy takes no notice of a dtype
        if out.dtype.kind == "b":
            raise TypeError("booleans cannot be subtracted; convert the input, or give an output of numbers")
    return out.deliver(operation(around, x, out))


def _like(x: Array) -> Output:
    return Output(library_of(x).dtype(x))


def _opened(around: Neighbourhood, x: Array, out: Output) -> Array:
    return around.dilated(around.least(x, Output(around.working_dtype(x))), out)


def _closed(around: Neighbourhood, x: Array, out: Output) -> Array:
    return around.least(around.dilated(x, Output(around.working_dtype(x))), out)


def _gradient(around: Neighbourhood, x: Array, out: Output) -> Array:
    eroded = around.least(x, Output(out.dtype))
    return _combined("subtract", around.dilated(x, _like(x)), eroded, eroded)


def _laplace(around: Neighbourhood, x: Array, out: Output) -> Array:
    total = around.least(x, Output(out.dtype))
    total = _combined("add", around.dilated(x, _like(x)), total, total)
    for _ in range(2):
        total = _combined("subtract", total, x, total)
    return total


def _white_tophat(around: Neighbourhood, x: Array, out: Output) -> Array:
    opened = _opened(around, x, Output(out.dtype))
    return _combined("subtract", x, opened, opened)


def _black_tophat(around: Neighbourhood, x: Array, out: Output) -> Array:
    closed = _closed(around, x, Output(out.dtype))
    return _combined("subtract", closed, x, closed)


def _combined(name: str, left: Array, right: Array, spare: Array) -> Array:
    """A sum or difference in the dtype of `spare`, which is one of the two and may be overwritten."""
    library = library_of(spare)
    wanted, common = library.dtype(spare), np.promote_types(library.dtype(left), library.dtype(right))
    if not np.can_cast(common, wanted, "same_kind"):
        raise TypeError(f"the result has the dtype {common}, which an output of {wanted} cannot hold")
    xp = library.xp
    left, right, spare = (library.astype(each, common) for each in (left, right, spare))
    function = getattr(xp, "logical_xor" if common.kind == "b" else name)
    with library.working_on(spare):
        if library.tracks_gradient(left) or library.tracks_gradient(right):
            spare = function(left, right)
        elif common.kind == "u" and library.backend == "torch":
            # Signed integers wrap around to the same bits, and torch has arithmetic for them.
            signed = getattr(xp, f"int{8 * common.itemsize}")
            function(left.view(signed), right.view(signed), out=spare.view(signed))
        else:
            function(left, right, out=spare)
    return converted(spare, wanted)
