"""Builds programs, and runs them through the CPU's emitter and through NumPy."""

import numpy as np
import scipy.special

from whitecap._fuse import cpu
from whitecap._fuse.program import Loop, Program, Step

from .reference import evaluate

UFUNCS = {
    each.__name__: each
    for each in (
        *vars(np).values(),
        np._core.umath.clip,
        *(getattr(scipy.special, name) for name in ("erf", "erfc", "ndtr", "expit")),
    )
    if isinstance(each, np.ufunc) and each.nout == 1 and each.signature is None
}
_MARGIN = 0xA5


class Builder:
    """Steps are named by their positions."""

    def __init__(self, shape, reduced=0):
        self.shape, self.reduced = shape, reduced
        self.steps, self.inputs, self.scalars = [], [], []

    def step(self, op, *args, dtype=None):
        """Unless given, the dtype is that of the ufunc's result, or else of the last argument."""
        dtypes = [self.steps[arg].dtype for arg in args]
        if dtype is None and op in UFUNCS:
            dtype = UFUNCS[op].resolve_dtypes((*dtypes, None))[-1]
        elif dtype is None:
            dtype = np.int64 if op.startswith("arg") else dtypes[-1]
        self.steps.append(Step(op, np.dtype(dtype), args))
        return len(self.steps) - 1

    def load(self, array):
        self.inputs.append(array)
        return self.step("load", dtype=array.dtype)

    def scalar(self, value, dtype):
        self.scalars.append(value)
        return self.step("scalar", dtype=dtype)

    def program(self, stored):
        return Program(tuple(self.steps), tuple(stored))

    def loop(self, outputs):
        arrays = [np.broadcast_to(array, self.shape) for array in (*self.inputs, *outputs)]
        strides = tuple(tuple(stride // array.itemsize for stride in array.strides) for array in arrays)
        return Loop(self.shape, strides, self.reduced)

    def output_shapes(self, stored):
        rows = (*self.shape[: len(self.shape) - self.reduced], *(1,) * self.reduced)
        per_row = self.program(stored).per_row()
        return [rows if per_row[step] else self.shape for step in stored]

    def run_into(self, stored, outputs):
        kernel = cpu.prepare(self.program(stored), self.loop(outputs))
        kernel([array.ctypes.data for array in (*self.inputs, *outputs)], self.scalars)

    def run(self, stored, arrange=None):
        """`arrange(shape)` gives a larger shape, and a function that takes the output from an array of it."""
        buffers, outputs = [], []
        for step, shape in zip(stored, self.output_shapes(stored), strict=True):
            larger, take = arrange(shape) if arrange else (shape, lambda array: array)
            dtype = self.steps[step].dtype
            buffers.append(np.full((np.prod(larger, dtype=int) + 128) * dtype.itemsize, _MARGIN, np.uint8))
            outputs.append(take(buffers[-1].view(dtype)[64:-64].reshape(larger)))
        self.run_into(stored, outputs)
        results = [output.copy() for output in outputs]
        for buffer, output in zip(buffers, outputs, strict=True):
            output[..., None].view(np.uint8)[...] = _MARGIN
            assert (buffer == _MARGIN).all(), "wrote outside an output"
        return results

    def expected(self, stored):
        values = evaluate(self.program(stored), self.shape, self.reduced, self.inputs, self.scalars)
        return [np.broadcast_to(*pair) for pair in zip(values, self.output_shapes(stored), strict=True)]


def parts(array):
    return np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array


def ulps(found, exact):
    """Errors in units of the last place of `found`'s dtype. A wrong NaN or infinity is infinitely far off."""
    with np.errstate(all="ignore"):
        rounded = exact.astype(found.dtype)
        limits = np.finfo(found.dtype)
        unit = np.spacing(np.minimum(np.abs(rounded), np.nextafter(limits.max, 0))).astype(exact.dtype)
        errors = np.abs(found - exact) / unit
    is_same = (found == rounded) | (np.isnan(found) & np.isnan(rounded))
    return np.where(np.isfinite(found) & np.isfinite(rounded), errors, np.where(is_same, 0, np.inf))
