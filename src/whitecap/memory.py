"""Host memory that a GPU reaches quickly, and one pool of GPU memory for CuPy and torch."""

from ._interop.page_locked import mapped, pinned
from ._interop.shared_pool import share_pool_with_torch

__all__ = ["mapped", "pinned", "share_pool_with_torch"]
