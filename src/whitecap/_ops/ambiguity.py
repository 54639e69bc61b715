"""The magnitude of the ambiguity function of two pulses, over every delay and Doppler bin."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.radar import Ambiguity
from .._interop import library_of
from .frame import frames, stretch
from .transforms import transformed


def ambiguity(u: Array, v: Array, params: Ambiguity) -> Array:
    """Row r is the centred spectrum of `u[n + r - (len(v) - 1)] * conj(v[n])`, in magnitude.

    Both pulses are complex, in the result's precision.
    """
    return run(_AMBIGUITY, (u, v), params)


class _Ambiguity(Primitive[Ambiguity]):
    name = "ambiguity"

    def result(self, shape: Shape, params: Ambiguity) -> tuple[Shape, DType]:
        return (params.delays, params.size), params.real

    def unfused(self, operands: Operands, params: Ambiguity) -> Array:
        u, v = operands
        library, length = library_of(u), v.shape[0]
        xp = library.xp
        products = frames(stretch(u, 0, 1 - length, params.delays), 0, length, 1) * xp.conj(v)
        magnitudes = xp.abs(transformed("fft", products, n=params.size))
        return library.astype(xp.roll(magnitudes, params.size // 2, axis=1), params.real)


_AMBIGUITY = _Ambiguity()
