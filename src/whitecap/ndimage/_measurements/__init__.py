"""Statistics and positions of labelled objects."""

from .extremes import extrema, maximum, maximum_position, minimum, minimum_position
from .objects import find_objects, value_indices
from .statistics import (
    area,
    center_of_mass,
    histogram,
    mean,
    median,
    standard_deviation,
    sum,
    sum_labels,
    variance,
)

__all__ = [
    "area", "center_of_mass", "extrema", "find_objects", "histogram", "maximum", "maximum_position", "mean",
    "median", "minimum", "minimum_position", "standard_deviation", "sum", "sum_labels", "value_indices",
    "variance",
]  # fmt: skip
