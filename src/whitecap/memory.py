"""Host memory that a GPU reaches quickly."""

from ._interop.page_locked import mapped, pinned

__all__ = ["mapped", "pinned"]
