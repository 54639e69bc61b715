"""JAX arrays, which must never be written to."""

from typing import Any

import jax

from ..buffer import Buffer
from ..capsules import Exported, ask
from .kind import Kind, Layout


class _Jax(Kind):
    title = "JAX"
    layout = Layout.DENSE
    needs_wide_alignment = True

    def describe(self, x: Any) -> Buffer:
        if isinstance(x, jax.core.Tracer):
            raise TypeError(
                "a JAX tracer has no values; "
                "call whitecap outside jit, grad and vmap, or use jax.pure_callback"
            )
        if jax.dtypes.issubdtype(x.dtype, jax.dtypes.extended):
            raise TypeError(f"an array of {x.dtype} holds no numbers; for a key, see jax.random.key_data")
        if len(x.devices()) > 1:
            raise ValueError("the array is sharded over several devices; gather it with jax.device_put first")
        return ask(x)._replace(is_writable=False)

    def view(self, buffer: Buffer) -> Any:
        with jax.enable_x64(True), jax.ensure_compile_time_eval():  # or 64-bit types would be narrowed
            return jax.dlpack.from_dlpack(Exported(buffer, keeps_until_done=True))

    def own(self, x: Any, device: Any, copy: bool | None) -> Any | None:
        return None if isinstance(x, jax.core.Tracer) else super().own(x, device, copy)


JAX = _Jax()
