"""Each primitive's gradient rule as a node of autograd."""

import contextlib
from typing import Any

import numpy as np
import torch

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.torch import ORDINARY, is_autocasting, without_autocast
from ..._interop.uncompiled import uncompiled
from .. import run
from .kernels import run_kernel


class Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, primitive: Primitive[Params], params: Params, *operands: Array) -> Array:
        result = run_kernel(primitive, operands, params)
        _remember(ctx, (primitive, params, *operands), result, primitive.keeps_result)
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
        _remember(ctx, inputs, output, keeps_result=False)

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
        if not info.batch_size:
            raise ValueError(
                "vmap's batch is empty; pass the whole array instead, with an axis for the batch"
            )
        results = [
            run(primitive, [x if axis is None else x.select(axis, member) for x, axis in pairs], params)
            for member in range(info.batch_size)
        ]
        if isinstance(results[0], tuple):
            return tuple(map(torch.stack, zip(*results, strict=True))), 0
        return torch.stack(results), 0


def _remember(ctx: Any, inputs: tuple[Any, ...], result: Array, keeps_result: bool) -> None:
    ctx.primitive, ctx.params, *operands = inputs
    ctx.is_tuple = isinstance(result, tuple)
    ctx.others = [None if isinstance(each, torch.Tensor) else _snapshot(each) for each in operands]
    results = (result if ctx.is_tuple else (result,)) if keeps_result else ()
    ctx.watches = [_Watch(each) for each in results if type(each) in ORDINARY]
    # Saved as they are, results could not be changed in place. In a graph, a clone costs nothing.
    kept = [each.data if type(each) in ORDINARY else each.clone() for each in results]
    ctx.save_for_backward(*(each if isinstance(each, torch.Tensor) else None for each in operands), *kept)


def _snapshot(operand: Any) -> Any:
    return operand.copy() if isinstance(operand, np.ndarray) else operand


class _Watch:
    """Tells whether a tensor has been changed in place, without holding on to its memory."""

    def __init__(self, tensor: Array) -> None:
        self._twin, self._version = tensor.detach(), tensor._version
        self._twin.data = tensor.new_empty(0)  # the two still share their count of changes

    def saw_a_change(self) -> bool:
        return self._twin._version != self._version


@uncompiled
def _gradients(ctx: Any, grads: Operands, saved: Operands) -> tuple[Array | None, ...]:
    count = len(ctx.others)
    pairs = zip(saved[:count], ctx.others, strict=True)
    operands = [other if tensor is None else tensor for tensor, other in pairs]
    with without_autocast() if is_autocasting() else contextlib.nullcontext():
        result = _result(ctx, operands, tuple(saved[count:])) if ctx.primitive.keeps_result else None
        grad = grads if ctx.is_tuple else grads[0]
        found = ctx.primitive.gradients(ctx.needs_input_grad[2:], grad, operands, result, ctx.params)
    return None, None, *map(_like, found, operands)


def _result(ctx: Any, operands: Operands, kept: tuple[Array, ...]) -> Array:
    """Computed again if it was not kept, has changed, or must carry a second derivative."""
    if not kept or torch.is_grad_enabled() or any(watch.saw_a_change() for watch in ctx.watches):
        return run(ctx.primitive, operands, ctx.params)
    return kept if ctx.is_tuple else kept[0]


def _like(gradient: Array | None, operand: Array) -> Array | None:
    if gradient is None:
        return None
    return (gradient if operand.is_complex() else gradient.real).to(operand.dtype)
