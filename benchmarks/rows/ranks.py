"""Median, rank and percentile filters on images."""

from typing import Any

from ..images import cucim, opencv, pixels
from ..row import Maker, Row


def _median(make: Maker, size: int, *, in_opencv: bool = True) -> dict[str, Any]:
    """OpenCV has only its own boundary mode, and only 8-bit images beyond a size of 5."""
    on_gpu = cucim(lambda filters, x: filters.median(x, (size,) * x.ndim, mode="reflect"), "filters")
    return {
        "call": lambda ndimage, x: ndimage.median_filter(x, size),
        "inputs": (make,),
        "peers": {"cuda": on_gpu, "cpu": opencv(lambda cv2, x: cv2.medianBlur(x, size)) if in_opencv else {}},
    }


_small = Row("median_5", targets={"cuda": 11, "cpu": 1}, package="ndimage", **_median(pixels("u2"), 5))
_large = Row(
    "median_15", targets={"cuda": 25, "cpu": 1}, package="ndimage", **_median(pixels("u1", scale=0.5), 15)
)

HEADLINE = [_small, _large]
FAMILIES = [
    _small.variant("3, uint8, odd sides", **_median(pixels("u1", trim=3), 3)),
    _small.variant("float32, odd sides", **_median(pixels("f4", scale=0.5, trim=3), 5)),
    _small.variant("3, volume", **_median(pixels("u2", rank=3, scale=0.5), 3, in_opencv=False)),
    _large.variant("31, small odd sides", **_median(pixels("u1", scale=0.15, trim=3), 31)),
    _large.variant("13, float32", **_median(pixels("f4", scale=0.25), 13, in_opencv=False)),
    _large.variant("7, volume", **_median(pixels("u2", rank=3, scale=0.25), 7, in_opencv=False)),
]
NAMESAKES = {
    "ndimage.median_filter": lambda ndimage, data: ndimage.median_filter(data("f4", -1, 1024), 3),
    "ndimage.rank_filter": lambda ndimage, data: ndimage.rank_filter(data("u1", -1, 1024), 3, 5),
    "ndimage.percentile_filter": lambda ndimage, data: ndimage.percentile_filter(data("f4", -1, 1024), 20, 7),
}
