"""dask-image's modules, signatures and defaults: `from whitecap.compat.dask_image import ndfilters`.

Every function returns lazy results, also for an image that is in memory.
"""

from . import imread, ndfilters, ndfourier, ndinterp, ndmeasure, ndmorph

__all__ = ["imread", "ndfilters", "ndfourier", "ndinterp", "ndmeasure", "ndmorph"]
