"""What Dynamo sees of a public call: one node, which it does not look into.

Below Dynamo, torch runs that node on fake tensors and records the primitives' operators and the array code
between them. A call that cannot be recorded so becomes one operator (`whole_call`).
"""

import contextlib
from collections.abc import Callable
from typing import Any

import torch
from torch._subclasses.fake_tensor import is_fake
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from ..any_array import public_function
from ..torch import is_autocasting, without_autocast, without_values
from . import whole_call
from .arguments import packed, specialised, unpacked
from .notation import leaves


def call_while_compiling(function: Callable[..., Any], name: str | None, args: Any, kwargs: Any) -> Any:
    """Dynamo traces this function. `name` is for `public_function`, which knows no methods."""
    given = (*args, *kwargs.values())
    if name is None or any(_is_code(each) for each in given):
        return call_on_objects(function, args, kwargs)
    if not any(isinstance(each, torch.Tensor) for each in given):
        return _call_without_tensors(function, args, kwargs)
    return _node(name, packed(args), {key: packed(each) for key, each in kwargs.items()})


def _is_code(value: Any) -> bool:
    return not isinstance(value, type | torch.Tensor) and callable(value)


def _call(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return function(*args, **kwargs)


call_on_objects = torch.compiler.disable(
    _call, reason="a graph cannot hold whitecap's objects, or a function that is passed to whitecap"
)
_call_without_tensors = torch.compiler.disable(
    _call, reason="a graph holds only those calls of whitecap's that have a tensor among their arguments"
)


@torch.compiler.allow_in_graph
@torch.compiler.disable
def _node(name: str, args: Any, kwargs: Any) -> Any:
    """NotImplementedError makes Dynamo break the graph, and then run this node on real tensors."""
    if not any(map(is_fake, leaves((args, kwargs)))):
        return public_function(name)(*unpacked(args), **unpacked(kwargs))
    try:
        return _recorded(name, *specialised((args, kwargs)))
    except GuardOnDataDependentSymNode:
        raise NotImplementedError(f"{name} cannot be compiled: it needs a number from the data") from None
    except Exception as error:  # if the arguments are at fault, the real call will raise it in its own type
        raise NotImplementedError(f"{name} cannot be compiled: {error}") from error


class _UntraceableError(Exception):
    """The call's steps must stay out of torch's sight."""


def _refuse_to_read(tensor: Any) -> Any:
    raise _UntraceableError


class _RefuseProducts(torch.overrides.TorchFunctionMode):
    """torch compiles the backward pass under the caller's autocast, which would narrow these."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function.__name__.strip("_") in ("matmul", "rmatmul", "einsum", "tensordot", "linalg_vecdot"):
            raise _UntraceableError
        return function(*args, **(kwargs or {}))


def _recorded(name: str, args: Any, kwargs: Any) -> Any:
    precaution = _RefuseProducts() if is_autocasting() else contextlib.nullcontext()
    with without_autocast():
        try:
            with without_values(_refuse_to_read), precaution:
                result = public_function(name)(*unpacked(args), **unpacked(kwargs))
        except _UntraceableError:
            result = whole_call.record(name, args, kwargs)
    if not all(each is None or isinstance(each, torch.Tensor) for each in leaves(result)):
        raise NotImplementedError("it returns something other than tensors")
    return result
