"""One operator for any public call that needs values on the host, such as an `sos` or a footprint.

The values are inputs of the graph, so they may change from run to run. The backward pass repeats the call.
"""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import torch

from ..._core.arrays import Array
from ..any_array import outputs_among, public_function
from ..torch import without_autocast
from .arguments import unpacked
from .notation import leaves, read, written
from .rehearsal import Layout, Outcome, rehearsed

# Kernels take scratch memory from CuPy's pool, and may wait for the host; a CUDA graph can replay neither.
TAGS = (torch.Tag.cudagraph_unsafe, torch.Tag.pt2_compliant_tag)
_USUAL_KEYS = "AutogradFunctionality AutogradOther ADInplaceOrView Conjugate Negative ZeroTensor"


def record(name: str, args: Any, kwargs: Any) -> Any:
    """The call's result, from the operator."""
    if any(map(torch.is_tensor, leaves(outputs_among(public_function(name), args, kwargs)))):
        raise NotImplementedError("it would fill an array in place; use the array that it returns instead")
    tensors, call = written((name, args, kwargs))
    outcome = rehearsed(functools.partial(_results, call=call), tensors)
    results = _call(tensors, call, written(outcome)[1])
    pairs = zip(results, outcome.layouts, strict=True)
    return read([each if layout.has_gradient else each.detach() for each, layout in pairs], outcome.structure)


def _results(tensors: list[Array], call: str) -> tuple[list[Array], str]:
    name, args, kwargs = read(tensors, call)
    return written(public_function(name)(*unpacked(args), **unpacked(kwargs)))


@contextlib.contextmanager
def _as_outside_an_operator() -> Iterator[None]:
    """Inside one, torch may have switched off autograd, the tracking of views, and lazy conjugates."""
    with contextlib.ExitStack() as stack:
        for key in _USUAL_KEYS.split():
            stack.enter_context(
                torch._C._SetExcludeDispatchKeyGuard(getattr(torch._C.DispatchKey, key), False)
            )
        stack.enter_context(without_autocast())
        yield


@torch.library.custom_op("whitecap::call", mutates_args=(), tags=TAGS)
def _call(tensors: list[torch.Tensor], call: str, outcome: str) -> list[torch.Tensor]:
    promised: Outcome = read((), outcome)
    with _as_outside_an_operator(), torch.no_grad():
        results, structure = _results(tensors, call)
        if Outcome.of(results, structure).essence != promised.essence:
            raise RuntimeError(
                f"the size or dtype of {read(tensors, call)[0]}'s result depends on the values in "
                "an array, which a compiled graph cannot follow; pass Python numbers in its place"
            )
        return _laid_out(results, promised.layouts, tensors)


@_call.register_fake
def _(tensors: list[Array], call: str, outcome: str) -> list[Array]:
    return [layout.empty() for layout in read((), outcome).layouts]


@torch.library.custom_op("whitecap::call_backward", mutates_args=(), tags=TAGS)
def _call_backward(
    tensors: list[torch.Tensor], grads: list[torch.Tensor], wanted: list[bool], call: str
) -> list[torch.Tensor]:
    with _as_outside_an_operator(), torch.enable_grad():
        fresh = [each.detach().requires_grad_(wants) for each, wants in zip(tensors, wanted, strict=True)]
        sources = [each for each in fresh if each.requires_grad]
        pairs = [pair for pair in zip(_results(fresh, call)[0], grads, strict=True) if pair[0].requires_grad]
        results, weights = zip(*pairs, strict=True)
        found = torch.autograd.grad(results, sources, weights, materialize_grads=True)
        found = [each.detach() for each in found]
        return _laid_out(found, tuple(map(Layout.compact, sources)), [*tensors, *grads])


@_call_backward.register_fake
def _(tensors: list[Array], grads: list[Array], wanted: list[bool], call: str) -> list[Array]:
    return [Layout.compact(each).empty() for each, wants in zip(tensors, wanted, strict=True) if wants]


def _remember(ctx: Any, inputs: tuple[Any, ...], output: list[Array]) -> None:
    tensors, ctx.call, _ = inputs
    ctx.wanted = [each.requires_grad for each in tensors]
    ctx.save_for_backward(*tensors)


def _backward(ctx: Any, grads: list[Array]) -> tuple[Any, ...]:
    found = iter(_call_backward(list(ctx.saved_tensors), grads, ctx.wanted, ctx.call))
    return [next(found) if wants else None for wants in ctx.wanted], None, None


_call.register_autograd(_backward, setup_context=_remember)


def _laid_out(results: list[Array], layouts: tuple[Layout, ...], inputs: list[Array]) -> list[Array]:
    """Compiled code relies on the promised strides, and reuses each result's memory as its own."""
    taken, owned = {each.untyped_storage().data_ptr() for each in inputs}, []
    for result, layout in zip(results, layouts, strict=True):
        memory = result.untyped_storage().data_ptr()
        is_lazy = result.is_conj() or result.is_neg()
        fits = result.stride() == layout.strides and not (result.storage_offset() or is_lazy)
        owned.append(result.detach() if fits and memory not in taken else layout.empty().copy_(result))
        taken.add(memory)
    return owned
