"""Binary morphology."""

from .operators import (
    binary_closing,
    binary_dilation,
    binary_erosion,
    binary_hit_or_miss,
    binary_opening,
    iterate_structure,
)
from .structures import generate_binary_structure

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_hit_or_miss",
    "binary_opening",
    "generate_binary_structure",
    "iterate_structure",
]
