"""Linear image filters."""

from typing import Any

import numpy as np

from ..images import cube, cucim, opencv, pixels
from ..row import Array, Maker, Row, gaussian

_BORDERS = {"reflect": "BORDER_REFLECT", "mirror": "BORDER_REFLECT_101", "nearest": "BORDER_REPLICATE"}


def _colour(device: str) -> Array:
    return gaussian((*cube(device, scale=0.5), 3), "f4")


def _gaussian(make: Maker, sigma: Any, mode: str = "reflect", is_flat: bool = True) -> dict[str, Any]:
    spread = float(np.max(sigma))
    side = 2 * int(4 * spread + 0.5) + 1

    def with_opencv(cv2: Any, x: Any) -> Any:
        return cv2.GaussianBlur(x, (side, side), spread, borderType=getattr(cv2, _BORDERS[mode]))

    def with_cucim(ndimage: Any, x: Any) -> Any:
        return ndimage.gaussian_filter(x, sigma, mode=mode, algorithm="shared_memory")

    return {
        "call": lambda ndimage, x: ndimage.gaussian_filter(x, sigma, mode=mode),
        "inputs": (make,),
        "operations": lambda y: 1.5 * y.size * side * (2 if is_flat else 3),
        "peers": {"cpu": opencv(with_opencv) if is_flat else {}, "cuda": cucim(with_cucim)},
    }


def _uniform(make: Maker, size: int, mode: str = "reflect") -> dict[str, Any]:
    def call(ndimage: Any, x: Any) -> Any:
        return ndimage.uniform_filter(x, size, mode=mode)

    def with_opencv(cv2: Any, x: Any) -> Any:
        return cv2.blur(x, (size, size), borderType=getattr(cv2, _BORDERS[mode]))

    return {"call": call, "inputs": (make,), "peers": {"cpu": opencv(with_opencv), "cuda": cucim(call)}}


def _row(name: str, cuda: float, cpu: float, fields: dict[str, Any]) -> Row:
    return Row(name, targets={"cuda": cuda, "cpu": cpu}, package="ndimage", **fields)


_2d = _row("gaussian_2d", 4, 1, _gaussian(pixels("f4"), 2))
_3d = _row("gaussian_3d", 3, 7, _gaussian(pixels("f4", rank=3), 2, is_flat=False))
_box = _row("uniform", 3.5, 1, _uniform(pixels("f4"), 31))

HEADLINE = [_2d, _3d, _box]
FAMILIES = [
    _2d.variant("uint8", **_gaussian(pixels("u1"), 2)),
    _2d.variant("sigma 5, odd size, mirror", **_gaussian(pixels("f4", trim=13), 5, "mirror")),
    _2d.variant("three channels", **_gaussian(_colour, (2, 2, 0))),
    _3d.variant(
        "float64, odd size", **_gaussian(pixels("f8", rank=3, scale=0.8, trim=3), 1.5, is_flat=False)
    ),
    _box.variant("size 101, odd size, nearest", **_uniform(pixels("f4", trim=13), 101, "nearest")),
    _box.variant("size 15, uint8", **_uniform(pixels("u1"), 15)),
    _box.variant("size 8, float64", **_uniform(pixels("f8"), 8)),
]


def _on_an_image(name: str, *arguments: Any) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data("f4", -1, 1000), *arguments)


def _with_weights(name: str, *shape: int) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data("f4", -1, 1000), data("f4", *shape))


def _with_sobel(name: str) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data("f4", -1, 1000), ndimage.sobel)


NAMESAKES = {
    f"ndimage.{name}": make(name, *arguments)
    for make, name, *arguments in [
        (_with_weights, "convolve", 5, 5),
        (_with_weights, "convolve1d", 9),
        (_with_weights, "correlate", 3, 3),
        (_with_weights, "correlate1d", 5),
        (_on_an_image, "gaussian_filter", 2),
        (_on_an_image, "gaussian_filter1d", 2),
        (_on_an_image, "gaussian_gradient_magnitude", 2),
        (_on_an_image, "gaussian_laplace", 2),
        (_with_sobel, "generic_gradient_magnitude"),
        (_with_sobel, "generic_laplace"),
        (_on_an_image, "laplace"),
        (_on_an_image, "prewitt"),
        (_on_an_image, "sobel"),
        (_on_an_image, "uniform_filter", 9),
        (_on_an_image, "uniform_filter1d", 9),
    ]
}
