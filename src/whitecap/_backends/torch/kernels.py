"""A primitive's kernel on tensors, with no regard for gradients."""

import torch

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.torch import ORDINARY
from .. import cpu, load


def run_kernel(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    """Ordinary tensors skip torch's dispatcher, which costs more than a small kernel. Fake ones need it."""
    for each in operands:
        if type(each) not in ORDINARY and isinstance(each, torch.Tensor):
            return load("torch.operators", "call")(primitive, operands, params)
    return run_on_memory(primitive, operands, params)


def run_on_memory(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    if operands[0].is_cuda:
        return load("torch.on_gpu", "run")(primitive, operands, params)
    views = [each.numpy(force=True) if isinstance(each, torch.Tensor) else each for each in operands]
    out = cpu.run(primitive, views, params)
    return tuple(map(torch.from_numpy, out)) if isinstance(out, tuple) else torch.from_numpy(out)
