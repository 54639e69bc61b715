"""Each primitive's gradient rule as a node of autograd."""

from typing import Any

import numpy as np
import torch

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.torch import is_autocasting, without_autocast
from .. import run
from .kernels import run_kernel


class Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, primitive: Primitive[Params], params: Params, *operands: Array) -> Array:
        result = run_kernel(primitive, operands, params)
        _remember(ctx, (primitive, params, *operands), result)
        return result

    @staticmethod
    def backward(ctx: Any, *grads: Array) -> tuple[Array | None, ...]:
        return _gradients(ctx, grads, ctx.saved_tensors)


class Transformable(torch.autograd.Function):
    """The same in the form that `torch.func` needs, which takes longer to call."""

    @staticmethod
    def forward(primitive: Primitive[Params], params: Params, *operands: Array) -> Array:
        if primitive.changes:
            raise NotImplementedError(f"whitecap's {primitive.name} works in place, so not under torch.func")
        return run_kernel(primitive, operands, params)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Array) -> None:
        _remember(ctx, inputs, output)

    @staticmethod
    def backward(ctx: Any, *grads: Array) -> tuple[Array | None, ...]:
        # Once `vjp` has returned, what it saved are wrappers without memory. A view is of what they wrap.
        return _gradients(ctx, grads, [each if each is None else each[...] for each in ctx.saved_tensors])

    @staticmethod
    def vmap(
        info: Any, axes: tuple[Any, ...], primitive: Primitive[Params], params: Params, *operands: Array
    ) -> tuple[Array, int]:
        """One call for each member of the batch, since parameters name axes and shapes in many ways."""
        pairs = list(zip(operands, axes[2:], strict=True))
        results = [
            run(primitive, [x if axis is None else x.select(axis, member) for x, axis in pairs], params)
            for member in range(info.batch_size)
        ]
        if isinstance(results[0], tuple):
            return tuple(map(torch.stack, zip(*results, strict=True))), 0
        return torch.stack(results), 0


def _remember(ctx: Any, inputs: tuple[Any, ...], result: Array) -> None:
    ctx.primitive, ctx.params, *operands = inputs
    ctx.is_tuple = isinstance(result, tuple)
    ctx.others = [None if isinstance(each, torch.Tensor) else _snapshot(each) for each in operands]
    kept = (result if ctx.is_tuple else (result,)) if ctx.primitive.keeps_result else ()
    ctx.save_for_backward(*(each if isinstance(each, torch.Tensor) else None for each in operands), *kept)


def _snapshot(operand: Any) -> Any:
    return operand.copy() if isinstance(operand, np.ndarray) else operand


def _gradients(ctx: Any, grads: Operands, saved: Operands) -> tuple[Array | None, ...]:
    if is_autocasting():
        with without_autocast():
            return _rule_applied(ctx, grads, saved)
    return _rule_applied(ctx, grads, saved)


def _rule_applied(ctx: Any, grads: Operands, saved: Operands) -> tuple[Array | None, ...]:
    count = len(ctx.others)
    pairs = zip(saved[:count], ctx.others, strict=True)
    operands, kept = [other if tensor is None else tensor for tensor, other in pairs], tuple(saved[count:])
    grad, result = (grads, kept or None) if ctx.is_tuple else (grads[0], kept[0] if kept else None)
    found = ctx.primitive.gradients(ctx.needs_input_grad[2:], grad, operands, result, ctx.params)
    return None, None, *map(_like, found, operands)


def _like(gradient: Array | None, operand: Array) -> Array | None:
    if gradient is None:
        return None
    return (gradient if operand.is_complex() else gradient.real).to(operand.dtype)
