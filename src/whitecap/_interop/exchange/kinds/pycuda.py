"""PyCUDA's GPUArray."""

from typing import Any

from pycuda import driver, gpuarray

from ..buffer import Buffer
from .kind import Kind, Layout
from .protocols import of_cuda_interface


def _check_context() -> None:
    context = driver.Context.get_current()
    if context is None or context != context.get_device().retain_primary_context():
        raise RuntimeError(
            "PyCUDA shares memory only in the GPU's primary context; import pycuda.autoprimaryctx, "
            "and not pycuda.autoinit"
        )


class _PyCuda(Kind):
    title = "PyCUDA"
    layout = Layout.C_ORDER  # its arithmetic refuses anything else
    lives_on_host = False
    views_mapped_memory = True

    def describe(self, x: Any) -> Buffer:
        _check_context()
        return of_cuda_interface(x)

    def refusal(self, buffer: Buffer) -> str | None:
        return None if buffer.element.is_numpys else f"PyCUDA has no {buffer.element.name}"

    def view(self, buffer: Buffer) -> Any:
        _check_context()
        if buffer.is_empty:
            return gpuarray.GPUArray(buffer.shape, buffer.element.storage)
        lent = buffer.lent_to(None)
        return gpuarray.GPUArray(lent.shape, lent.element.storage, base=lent.owner, gpudata=lent.address)


PYCUDA = _PyCuda()
