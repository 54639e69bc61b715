"""A pulse, scaled so that its squares add up to one."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.precision import DOUBLE
from .._core.primitive import Operands, Primitive, Result
from .._interop import library_of

_MOST_SAMPLES = 1 << 16  # for the kernel, which has one block of threads


def unit_energy(pulse: Array, dtype: DType) -> Array:
    """Of a 1-D pulse. It works in double precision, where no square of a single overflows or vanishes."""
    if pulse.shape[0] > _MOST_SAMPLES:
        return _UNIT_ENERGY.unfused((pulse,), dtype)
    return run(_UNIT_ENERGY, (pulse,), dtype)


class _UnitEnergy(Primitive[DType]):
    name = "unit_energy"

    def result(self, shape: Shape, params: DType) -> Result:
        return shape, params

    def unfused(self, operands: Operands, params: DType) -> Array:
        library = library_of(operands[0])
        pulse = library.astype(operands[0], np.promote_types(library.dtype(operands[0]), DOUBLE))
        with library.working_on(pulse):
            return library.astype(pulse / library.xp.linalg.vector_norm(pulse), params)


_UNIT_ENERGY = _UnitEnergy()
