"""The `output` argument: nothing, a dtype, or an array to fill."""

from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, DType, Shape
from .._core.warning import warn
from .._interop import NUMPY, library_of


class Output(NamedTuple):
    """Where a result goes. Nothing is written before `deliver`, or a primitive that is offered `array`."""

    dtype: DType  # in the machine's byte order
    array: Array | None = None

    def deliver(self, result: Array) -> Array:
        """What the public function returns, given a new array or `array` itself."""
        if result is self.array:
            return result
        result = converted(result, self.dtype)
        if self.array is None:
            return result
        source, target = library_of(result), library_of(self.array)
        if source is not target and target.gpu(self.array) is None:
            result = source.to_numpy(result)
        target.store(self.array, target.adopt(result, self.array))
        return self.array


def output_for(
    output: Any, x: Array, default: DType, shape: Shape | None = None, name: str = "output"
) -> Output:
    """Checks `output` for a result on x's device, of x's shape unless told.

    A complex `default` means that the result is complex, so that the output must be too.
    """
    if output is None:
        return Output(default)
    library, is_complex = library_of(x), default.kind == "c"
    is_spelled = isinstance(output, str)
    named = np.dtype(output) if isinstance(output, str | type | np.dtype) else library.dtype_named(output)
    if named is None:
        named = _checked_array(output, x, tuple(x.shape) if shape is None else shape, name)
        array, may_promote = output, False
    else:
        array, may_promote = None, not is_spelled
    if named.kind not in "biufc" or named.char in "gG":
        raise RuntimeError(f"{name} cannot have the dtype {named}; it must be a number of up to 64 bits")
    if is_complex and named.kind != "c":
        if not may_promote:
            raise RuntimeError(f"the result is complex, but {name} has the dtype {named}")
        warn(f"the result is complex, so {name}={named} becomes complex too")
        named = np.promote_types(named, np.complex64)
    return Output(named if named.isnative else named.newbyteorder("="), array)


def _checked_array(output: Any, x: Array, shape: Shape, name: str) -> DType:
    theirs, ours = library_of(output), library_of(x)
    if theirs is NUMPY and not isinstance(output, np.ndarray):
        raise RuntimeError(f"{name} must be an array or a dtype, not {type(output).__name__}")
    if tuple(output.shape) != shape:
        raise RuntimeError(f"{name} has the shape {tuple(output.shape)}, but the result's is {shape}")
    if ours.backend == "dask":
        raise NotImplementedError(
            f"the result of a Dask array is lazy, so {name} cannot be an array; use the result's .store()"
        )
    if not theirs.is_writable(output):
        raise ValueError(f"{name} is read-only")
    if theirs.gpu(output) != ours.gpu(x):
        raise ValueError(f"{name} is not on the same device as the input")
    if theirs is not ours and ours.tracks_gradient(x):
        raise TypeError(f"the input requires a gradient, which a {theirs.name} array cannot carry as {name}")
    return theirs.dtype(output if theirs is NUMPY else theirs.accept(output, name))


def converted(x: Array, dtype: DType) -> Array:
    """x in `dtype` as SciPy stores it: fractions are cut off, and then integers wrap around."""
    library = library_of(x)
    stored = library.dtype(x)
    if stored.kind == "f" and dtype.kind in "biu" and dtype.itemsize < 8:
        x = library.astype(x, np.dtype(np.int64))  # a GPU would saturate
    return library.astype(x, dtype)
