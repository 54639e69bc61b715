"""Binary morphology."""

from ... import ndimage
from ._laziness import adapted

__all__ = ["binary_closing", "binary_dilation", "binary_erosion", "binary_opening"]

binary_closing = adapted(ndimage.binary_closing)
binary_dilation = adapted(ndimage.binary_dilation)
binary_erosion = adapted(ndimage.binary_erosion)
binary_opening = adapted(ndimage.binary_opening)
