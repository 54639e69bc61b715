"""Linear, rank and callback filters."""

from ... import ndimage
from ._laziness import adapted

__all__ = [
    "convolve", "correlate", "gaussian", "gaussian_filter", "gaussian_gradient_magnitude", "gaussian_laplace",
    "generic_filter", "laplace", "maximum_filter", "median_filter", "minimum_filter", "percentile_filter",
    "prewitt", "rank_filter", "sobel", "threshold_local", "uniform_filter",
]  # fmt: skip

convolve = adapted(ndimage.convolve)
correlate = adapted(ndimage.correlate)
gaussian = adapted(ndimage.gaussian_filter, "gaussian")
gaussian_filter = adapted(ndimage.gaussian_filter)
gaussian_gradient_magnitude = adapted(ndimage.gaussian_gradient_magnitude, adds={"truncate": 4.0})
gaussian_laplace = adapted(ndimage.gaussian_laplace, adds={"truncate": 4.0})
generic_filter = adapted(ndimage.generic_filter, extra_keywords={})
laplace = adapted(ndimage.laplace)
maximum_filter = adapted(ndimage.maximum_filter)
median_filter = adapted(ndimage.median_filter)
minimum_filter = adapted(ndimage.minimum_filter)
percentile_filter = adapted(ndimage.percentile_filter)
prewitt = adapted(ndimage.prewitt)
rank_filter = adapted(ndimage.rank_filter)
sobel = adapted(ndimage.sobel)
threshold_local = adapted(ndimage.threshold_local)
uniform_filter = adapted(ndimage.uniform_filter)
