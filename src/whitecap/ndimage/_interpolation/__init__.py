"""Spline interpolation under maps of coordinates."""

from .coefficients import spline_filter, spline_filter1d
from .linear_maps import affine_transform, rotate, shift, zoom
from .point_maps import geometric_transform, map_coordinates

__all__ = [
    "affine_transform",
    "geometric_transform",
    "map_coordinates",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "zoom",
]
