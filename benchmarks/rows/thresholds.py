"""Local thresholds. They have no target and no namesake in SciPy or CuPy."""

from ..row import Row

HEADLINE: list[Row] = []
FAMILIES: list[Row] = []
NAMESAKES = {
    "ndimage.threshold_local": lambda ndimage, data: ndimage.threshold_local(data("u1", -1, 1000), 35)
}
