"""One cache of GPU memory for CuPy and torch."""

import functools
from typing import Any

from .._core.extras import imported
from . import gpu


def share_pool_with_torch() -> None:
    """Make CuPy, and so whitecap, take GPU memory from torch's cache, for the rest of the process.

    Then neither library holds free memory that the other needs. Arrays that exist stay valid. Sharing arrays
    without a copy does not need this.
    """
    cupy = gpu.cupy("sharing a memory pool")
    cupy.cuda.set_allocator(_allocator().malloc)
    cupy.get_default_memory_pool().free_all_blocks()


def cached_bytes(number: int) -> int:
    """What torch holds unused of a GPU, if CuPy takes its memory from there."""
    if not _allocator.cache_info().currsize or gpu.cupy().cuda.get_allocator() != _allocator().malloc:
        return 0
    import torch

    return torch.cuda.memory_reserved(number) - torch.cuda.memory_allocated(number)


@functools.cache  # memory that it gave out refers to it
def _allocator() -> Any:
    torch = imported("torch", "sharing a memory pool", "torch")
    if not torch.cuda.is_available():
        raise RuntimeError("this build of torch cannot use the GPU, so it has no pool to share")
    cuda = gpu.cupy().cuda
    release = torch.cuda.caching_allocator_delete

    def allocate(size: int, number: int) -> int:
        """torch reuses a block only in the stream that it is told, so the two need not share a stream."""
        return (
            torch.cuda.caching_allocator_alloc(size, number, cuda.get_current_stream(number).ptr)
            if size
            else 0
        )

    def free(address: int, number: int) -> None:
        if address:
            release(address)

    return cuda.PythonFunctionAllocator(allocate, free)
