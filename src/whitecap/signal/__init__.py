"""SciPy's signal processing functions, for NumPy, CuPy, torch and Dask arrays."""

from ._resampling import resample_poly, upfirdn

__all__ = ["resample_poly", "upfirdn"]
