"""Splines: the prefilter and the geometric transforms."""

from typing import Any

import numpy as np
from array_api_compat import array_namespace

from ..images import cucim, pixels
from ..row import Maker, Row

_COSINE, _SINE = np.cos(0.3), np.sin(0.3)
_TURN = np.array([[_COSINE, -_SINE], [_SINE, _COSINE]])
_matrices: dict[type, Any] = {}


def _turned(ndimage: Any, x: Any, **options: Any) -> Any:
    """CuPy takes its matrix only from the GPU, so it is kept there; we take ours from the host."""
    centre, matrix = (np.array(x.shape) - 1) / 2, _TURN
    if ndimage.__name__.startswith(("cupyx", "cucim")):
        if type(x) not in _matrices:
            _matrices[type(x)] = array_namespace(x).asarray(_TURN)
        matrix = _matrices[type(x)]
    return ndimage.affine_transform(x, matrix, (centre - _TURN @ centre).tolist(), **options)


def _affine(make: Maker, **options: Any) -> dict[str, Any]:
    def call(ndimage: Any, x: Any) -> Any:
        return _turned(ndimage, x, **options)

    return {"call": call, "inputs": (make,), "peers": {"cuda": cucim(call)}}


def _at_points(ndimage: Any, data: Any) -> Any:
    points = data.derived("warp", lambda field: np.indices(field.shape) + 3.0 * field, -1, 1024)
    return ndimage.map_coordinates(data("f4", -1, 1024), points)


_cubic = Row("affine_cubic", targets={"cuda": 8, "cpu": 5}, package="ndimage", **_affine(pixels("f4")))

HEADLINE = [_cubic]
FAMILIES = [
    _cubic.variant("odd shape, reflect", **_affine(pixels("f4", trim=13), mode="reflect")),
    _cubic.variant("uint8, nearest", **_affine(pixels("u1"), mode="nearest")),
    _cubic.variant("float64, order 5", **_affine(pixels("f8", scale=0.75), order=5)),
]
NAMESAKES = {
    "ndimage.spline_filter": lambda ndimage, data: ndimage.spline_filter(data("f4", -1, 1024)),
    "ndimage.spline_filter1d": lambda ndimage, data: ndimage.spline_filter1d(data("f4", -1, 1024)),
    "ndimage.affine_transform": lambda ndimage, data: _turned(ndimage, data("f4", -1, 1024)),
    "ndimage.map_coordinates": _at_points,
    "ndimage.shift": lambda ndimage, data: ndimage.shift(data("f4", -1, 1024), (2.5, -1.25)),
    "ndimage.zoom": lambda ndimage, data: ndimage.zoom(data("f4", -1, 1024), 1.5, mode="mirror"),
    "ndimage.rotate": lambda ndimage, data: ndimage.rotate(data("u1", -1, 1024), 17, order=1),
    "ndimage.geometric_transform": lambda ndimage, data: ndimage.geometric_transform(
        data("f4", 128, 128), lambda index: (index[1] * 0.9, index[0] + 0.3)
    ),
}
