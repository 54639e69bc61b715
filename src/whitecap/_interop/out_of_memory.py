"""One clear account of the several errors that mean that a GPU is full."""

import traceback

_ADVICE = (
    "whitecap ran out of GPU memory. Free other arrays or pass less at once; keep the data on the host and "
    "use whitecap.offload(); or, beside torch, call whitecap.memory.share_pool_with_torch()."
)
_LOW_LEVEL_SIGNS = (
    "CUDA_ERROR_OUT_OF_MEMORY",
    "cudaErrorMemoryAllocation",
    "CUFFT_ALLOC_FAILED",
    "CUBLAS_STATUS_ALLOC_FAILED",
)


def explain(error: Exception) -> None:
    """Adds advice to a pool's error, whose type callers may catch, and raises MemoryError for a driver's."""
    is_a_pools = type(error).__name__ == "OutOfMemoryError"
    if not (
        is_a_pools
        or (type(error) is not MemoryError and any(sign in str(error) for sign in _LOW_LEVEL_SIGNS))
    ):
        return
    traceback.clear_frames(
        error.__traceback__
    )  # or a shell that keeps the error would keep our scratch arrays
    if not is_a_pools:
        raise MemoryError(_ADVICE) from error
    if _ADVICE not in getattr(error, "__notes__", ()):
        error.add_note(_ADVICE)
