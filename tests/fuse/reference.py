"""What a program means, spelled out in NumPy: the oracle of both emitters."""

import math

import numpy as np
import scipy.special

from whitecap._fuse.program import REDUCTIONS


def evaluate(program, shape, reduced, inputs, scalars):
    """The outputs, of the loop's shape or of length one along each row. Inputs broadcast to `shape`."""
    inputs, scalars, values = iter(inputs), iter(scalars), []
    outer = shape[: len(shape) - reduced]
    with np.errstate(all="ignore"):
        for op, dtype, positions in program.steps:
            args = [values[position] for position in positions]
            if op == "load":
                value = np.broadcast_to(next(inputs), shape)
            elif op == "scalar":
                value = np.full((1,) * len(shape), next(scalars), dtype)
            elif op == "cast":
                value = args[0].astype(dtype)
            elif op in REDUCTIONS:
                rows = np.broadcast_to(args[0], shape).reshape(*outer, math.prod(shape[len(outer) :]))
                options = {"dtype": dtype} if op in ("sum", "prod") else {}
                value = getattr(np.ascontiguousarray(rows), op)(axis=-1, **options)
                value = np.reshape(value, outer + (1,) * reduced)
            else:
                function = (
                    getattr(np, op, None) or getattr(scipy.special, op, None) or getattr(np._core.umath, op)
                )
                value = function(*args)
            assert value.dtype == dtype, (op, dtype, value.dtype)
            values.append(np.asarray(value))
    return [values[position] for position in program.stored]
