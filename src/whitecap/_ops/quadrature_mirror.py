"""A 1-D array reversed, with every second entry negated."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._interop import library_of
from .frame import places


def quadrature_mirror(taps: Array) -> Array:
    """The taps have a dtype with a sign."""
    dtype = library_of(taps).dtype(taps)
    return run(_QUADRATURE_MIRROR, (taps,), dtype if dtype.isnative else dtype.newbyteorder("="))


class _QuadratureMirror(Primitive[DType]):
    name = "quadrature_mirror"

    def result(self, shape: Shape, params: DType) -> tuple[Shape, DType]:
        return shape, params

    def unfused(self, operands: Operands, params: DType) -> Array:
        library = library_of(operands[0])
        taps = library.xp.flip(operands[0], axis=0)
        return library.xp.where(places(taps, 0) % 2 == 1, -taps, taps)


_QUADRATURE_MIRROR = _QuadratureMirror()
