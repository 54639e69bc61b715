"""A spectrum times a filter's gains, which are computed in the same pass."""

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.frequency_response import Law, Response
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Span, Tiling, apart


def frequency_response(x: Array, p: Response, into: Array | None = None) -> Array:
    return run(_FREQUENCY_RESPONSE, (x,), p, into)


class _FrequencyResponse(Primitive[Response]):
    name = "frequency_response"

    def result(self, shape: Shape, params: Response) -> Result:
        return shape, params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Response) -> Array:
        if params.law is Law.SHIFT:  # the only complex gain
            params = params._replace(scales=tuple(-scale for scale in params.scales))
        return frequency_response(grad, params)

    def reach(self, operands: Operands, chunks: Chunks, params: Response) -> Tiling:
        places = params.places(tuple(map(sum, chunks)))

        def params_of(tile: tuple[Span, ...]) -> Response:
            pairs = zip(tile, places, strict=True)
            return params._replace(
                part=tuple((first + span.first, length) for span, (first, length) in pairs)
            )

        return Tiling(tuple(map(apart, chunks)), params_of)


_FREQUENCY_RESPONSE = _FrequencyResponse()
