"""Tensors: autograd for every primitive, over the CPU and CUDA kernels."""

import torch

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.torch import ORDINARY, TORCH, is_transforming
from .autograd import Differentiable, Transformable
from .kernels import run_kernel, run_on_memory


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    is_plain = not is_transforming()
    for each in operands:  # a generator would show in the cost of a small call
        if each is not None and isinstance(each, torch.Tensor):
            if TORCH.tracks_gradient(each):
                return _run_with_gradient(primitive, operands, params)
            is_plain &= type(each) in ORDINARY
    return (run_on_memory if is_plain else _run_without_gradient)(primitive, operands, params)


def _run_with_gradient(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    unfused = primitive.unfused(operands, params)
    if unfused is not None:
        return unfused
    if primitive.has_gradient:
        return (Transformable if is_transforming() else Differentiable).apply(primitive, params, *operands)
    if any(dtype.kind in "fc" for _, dtype in primitive.results(tuple(operands[0].shape), params)):
        raise NotImplementedError(
            f"whitecap's {primitive.name} has no gradient; detach its inputs or use torch.no_grad()"
        )
    with torch.no_grad():
        return _run_without_gradient(primitive, operands, params)


def _run_without_gradient(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    if is_transforming():
        return Transformable.apply(primitive, params, *operands)
    return run_kernel(primitive, operands, params)
