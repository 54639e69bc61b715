"""Tensors: autograd for every primitive, over the CPU and CUDA kernels."""

from typing import Any

import numpy as np
import torch

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.torch import TORCH
from .. import cpu, load


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    if not any(isinstance(each, torch.Tensor) and TORCH.tracks_gradient(each) for each in operands):
        return _run_kernel(primitive, operands, params)
    unfused = primitive.unfused(operands, params)
    if unfused is not None:
        return unfused
    if primitive.has_gradient:
        return _Differentiable.apply(primitive, params, *operands)
    if any(dtype.kind in "fc" for _, dtype in primitive.results(tuple(operands[0].shape), params)):
        raise NotImplementedError(
            f"whitecap's {primitive.name} has no gradient; detach its inputs or use torch.no_grad()"
        )
    return _run_kernel(primitive, operands, params)


def _run_kernel(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    if operands[0].is_cuda:
        return load("torch.on_gpu", "run")(primitive, operands, params)
    views = [TORCH.to_numpy(each) if isinstance(each, torch.Tensor) else each for each in operands]
    out = cpu.run(primitive, views, params)
    return tuple(map(torch.from_numpy, out)) if isinstance(out, tuple) else torch.from_numpy(out)


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, primitive: Primitive[Params], params: Params, *operands: Array) -> Array:
        ctx.primitive, ctx.params = primitive, params
        ctx.host_operands = [each.copy() if isinstance(each, np.ndarray) else None for each in operands]
        ctx.save_for_backward(*(each if isinstance(each, torch.Tensor) else None for each in operands))
        return _run_kernel(primitive, operands, params)

    @staticmethod
    def backward(ctx: Any, *grads: Array) -> tuple[Array | None, ...]:
        grad = grads if len(grads) > 1 else grads[0]
        pairs = zip(ctx.saved_tensors, ctx.host_operands, strict=True)
        operands = [host if tensor is None else tensor for tensor, host in pairs]

        def gradient(index: int) -> Array:
            found, operand = ctx.primitive.gradient(index, grad, operands, ctx.params), operands[index]
            return (found if operand.is_complex() else found.real).to(operand.dtype)

        wanted = ctx.needs_input_grad[2:]
        return None, None, *(gradient(index) if wanted[index] else None for index in range(len(operands)))
