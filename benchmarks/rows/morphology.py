"""Minimum and maximum filters, and grey and binary morphology."""

import functools
from typing import Any

import numpy as np
import scipy.ndimage
from array_api_compat import array_namespace

from ..images import blobs, cucim, opencv, pixels
from ..row import Maker, Row

_DISC = np.hypot(*np.ogrid[-4:5, -4:5]) <= 4


def _extreme(name: str, make: Maker, size: int, mode: str = "reflect") -> dict[str, Any]:
    def call(ndimage: Any, x: Any) -> Any:
        return getattr(ndimage, name)(x, size, mode=mode)

    def in_opencv(cv2: Any, x: Any) -> Any:
        """Its default border never wins, which for a centred box is what these modes come to."""
        return (cv2.dilate if name == "maximum_filter" else cv2.erode)(x, np.ones((size, size), np.uint8))

    return {"call": call, "inputs": (make,), "peers": {"cuda": cucim(call), "cpu": opencv(in_opencv)}}


def _iterated(ndimage: Any, name: str, x: Any, *arguments: Any) -> Any:
    """CuPy iterates only by brute force, which would slow SciPy down."""
    return getattr(ndimage, name)(x, *arguments, brute_force=ndimage is not scipy.ndimage)


def _binary(name: str, make: Maker, iterations: int, full: bool = False, rank: int = 2) -> dict[str, Any]:
    structure = scipy.ndimage.generate_binary_structure(rank, rank if full else 1)
    beside = functools.cache(lambda xp: xp.asarray(structure))

    def call(ndimage: Any, x: Any) -> Any:
        return _iterated(ndimage, name, x, beside(array_namespace(x)) if full else None, iterations)

    def in_opencv(cv2: Any, x: Any) -> Any:
        function = cv2.erode if name == "binary_erosion" else cv2.dilate
        options = {"iterations": iterations, "borderType": cv2.BORDER_CONSTANT, "borderValue": 0}
        return function(x.view(np.uint8), structure.view(np.uint8), **options).view(bool)

    return {
        "call": call,
        "inputs": (make,),
        "peers": {"cuda": cucim(call), "cpu": opencv(in_opencv) if rank == 2 else {}},
    }


_maximum = Row(
    "maximum",
    targets={"cuda": 12, "cpu": 1},
    package="ndimage",
    **_extreme("maximum_filter", pixels("f4"), 31),
)
_erosion = Row(
    "erosion", targets={"cuda": 30, "cpu": 2}, package="ndimage", **_binary("binary_erosion", blobs(-1), 10)
)

HEADLINE = [_maximum, _erosion]
FAMILIES = [
    _maximum.variant(
        "minimum of 15, uint8, odd shape", **_extreme("minimum_filter", pixels("u1", trim=3), 15, "nearest")
    ),
    _maximum.variant("21, float64", **_extreme("maximum_filter", pixels("f8", scale=0.75), 21, "mirror")),
    _maximum.variant("151, uint16", **_extreme("maximum_filter", pixels("u2"), 151)),
    _erosion.variant("dilation, 7 times, odd shape", **_binary("binary_dilation", blobs(1, trim=3), 7)),
    _erosion.variant("full 3 x 3, 12 times", **_binary("binary_erosion", blobs(-1), 12, full=True)),
    _erosion.variant("3-D, 8 times", **_binary("binary_erosion", blobs(-1, rank=3), 8, rank=3)),
]


def _grey(name: str, *arguments: Any) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data("f4", -1, 1024), *arguments)


def _on_blobs(name: str) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data.derived("positive", lambda x: x > 0, -1, 1024))


NAMESAKES = {
    **{
        f"ndimage.{name}": _grey(name, 5)
        for name in (
            "minimum_filter",
            "maximum_filter",
            "minimum_filter1d",
            "maximum_filter1d",
            "grey_opening",
            "grey_closing",
            "morphological_gradient",
            "morphological_laplace",
            "white_tophat",
            "black_tophat",
        )
    },
    **{
        f"ndimage.binary_{name}": _on_blobs(f"binary_{name}")
        for name in ("erosion", "dilation", "opening", "closing", "hit_or_miss")
    },
    "ndimage.grey_erosion": lambda ndimage, data: ndimage.grey_erosion(
        data("u1", -1, 1024), footprint=data.fixed(_DISC)
    ),
    "ndimage.grey_dilation": lambda ndimage, data: ndimage.grey_dilation(
        data("f4", -1, 1024), structure=data.fixed(_DISC[3:6, 2:5] * np.float32(0.5))
    ),
    "ndimage.generate_binary_structure": lambda ndimage, data: ndimage.generate_binary_structure(3, 2),
    "ndimage.iterate_structure": lambda ndimage, data: ndimage.iterate_structure(data.fixed(_DISC), 20),
}
