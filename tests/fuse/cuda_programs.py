"""Builds programs by hand, and runs them through the CUDA emitter beside the reference."""

import numpy as np

from tests.fuse import reference
from whitecap._backends.cuda import runtime
from whitecap._fuse import cuda
from whitecap._fuse.program import Loop, Program, Step


class Builder:
    def __init__(self):
        self.steps = []

    def __call__(self, op, *args, dtype=None):
        """The position of a new step, which has its last argument's dtype unless given another."""
        self.steps.append(Step(op, np.dtype(dtype or self.steps[args[-1]].dtype), args))
        return len(self.steps) - 1

    def storing(self, *stored):
        return Program(tuple(self.steps), stored)


def loop_over(shape, arrays, reduced=0):
    def strides(x):
        own = [0 if n == 1 else stride // x.itemsize for n, stride in zip(x.shape, x.strides, strict=True)]
        return (0,) * (len(shape) - x.ndim) + tuple(own)

    return Loop(shape, tuple(map(strides, arrays)), reduced)


def output_shapes(program, shape, reduced):
    once, per_row = shape[: len(shape) - reduced] + (1,) * reduced, program.per_row()
    return [once if reduced and per_row[step] else shape for step in program.stored]


def launch(program, shape, arrays, scalars=(), reduced=0):
    kernel = cuda.prepare(program, loop_over(shape, arrays, reduced))
    kernel([runtime.address(x) for x in arrays], scalars)


def run(kind, program, inputs, scalars=(), reduced=0):
    """Pairs of a result and the reference's."""
    shape = np.broadcast_shapes(*(x.shape for x in inputs))
    outputs = [
        runtime.empty(own, program.steps[step].dtype)
        for own, step in zip(output_shapes(program, shape, reduced), program.stored, strict=True)
    ]
    launch(program, shape, [*map(kind.wrap, inputs), *outputs], scalars, reduced)
    expected = reference.evaluate(program, shape, reduced, inputs, scalars)
    return [
        (kind.unwrap(out), np.broadcast_to(value, out.shape))
        for out, value in zip(outputs, expected, strict=True)
    ]
