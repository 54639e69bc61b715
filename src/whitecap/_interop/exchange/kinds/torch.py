"""torch tensors. Its own DLPack export would drop the neg bit, and order no streams by default."""

from typing import Any

import torch

from ... import gpu, streams
from ...torch import check_is_plain
from .. import elements
from ..buffer import Buffer, described
from ..capsules import Exported
from .kind import Kind


class _Torch(Kind):
    title = "torch"
    is_native = True

    def describe(self, x: Any) -> Buffer:
        check_is_plain(x, "x")
        because = "the tensor is a lazy conjugate or negation" if x.is_conj() or x.is_neg() else None
        x = x.detach().resolve_conj().resolve_neg()
        element = elements.named(str(x.dtype).removeprefix("torch."))
        strides = [stride * x.element_size() for stride in x.stride()]
        buffer = described(x.data_ptr(), x.shape, strides, element, x, copied_because=because)
        if not x.is_cuda:
            return buffer
        stream = torch.cuda.current_stream(x.device).cuda_stream or streams.LEGACY
        return buffer._replace(gpu=x.get_device(), stream=stream, is_freed_in_stream=True)

    def view(self, buffer: Buffer) -> Any:
        return torch.from_dlpack(Exported(buffer))

    def own(self, x: Any, device: Any, copy: bool | None) -> Any | None:
        """Keeps the gradient, and needs no CuPy."""
        place = x.device
        if device is not None:
            name, number = gpu.name_and_number(device)
            place = torch.device(name, None if name == "cpu" else number)
        stays = place.type == x.device.type and place.index in (None, x.device.index)
        if copy is False and not stays:
            return None
        return x.to(x.device if stays else place, copy=bool(copy))


TORCH = _Torch()
