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
        result = _run_kernel(primitive, operands, params)
        kept = (result if isinstance(result, tuple) else (result,)) if primitive.keeps_result else ()
        ctx.save_for_backward(*(each if isinstance(each, torch.Tensor) else None for each in operands), *kept)
        return result

    @staticmethod
    def backward(ctx: Any, *grads: Array) -> tuple[Array | None, ...]:
        saved, count = ctx.saved_tensors, len(ctx.host_operands)
        pairs = zip(saved[:count], ctx.host_operands, strict=True)
        operands, kept = [host if tensor is None else tensor for tensor, host in pairs], saved[count:]
        grad, result = (grads, kept or None) if len(grads) > 1 else (grads[0], kept[0] if kept else None)
        found = ctx.primitive.gradients(ctx.needs_input_grad[2:], grad, operands, result, ctx.params)
        return None, None, *map(_like, found, operands)


def _like(gradient: Array | None, operand: Array) -> Array | None:
    if gradient is None:
        return None
    return (gradient if operand.is_complex() else gradient.real).to(operand.dtype)
