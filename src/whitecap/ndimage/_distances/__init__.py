"""Distance transforms."""

from .transforms import distance_transform_bf, distance_transform_cdt, distance_transform_edt

__all__ = ["distance_transform_bf", "distance_transform_cdt", "distance_transform_edt"]
