"""Functions that call the user's code, or that can only run on the host."""

from .comprehension import labeled_comprehension
from .generic import generic_filter, generic_filter1d
from .vectorized import vectorized_filter
from .watershed import watershed_ift

__all__ = [
    "generic_filter",
    "generic_filter1d",
    "labeled_comprehension",
    "vectorized_filter",
    "watershed_ift",
]
