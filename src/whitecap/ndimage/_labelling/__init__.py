"""Connected components, and the hole filling and propagation that they serve."""

from .flooding import binary_fill_holes, binary_propagation
from .objects import label

__all__ = ["binary_fill_holes", "binary_propagation", "label"]
