"""Keeps `torch.compile` out of code that no graph can hold."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def has_dynamo() -> bool:
    return "torch._dynamo" in sys.modules


# The mark of `torch.compiler.assume_constant_result`. Dynamo must not trace `sys.modules`, which it changes.
vars(has_dynamo)["_dynamo_marked_constant"] = True


def uncompiled(function: Function) -> Function:
    """Under Dynamo, a call breaks the graph. Dynamo would otherwise trace our own compilers, and fail."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if has_dynamo():
            import torch

            if torch.compiler.is_dynamo_compiling():
                from .torch_graphs.entry import call_on_objects

                return call_on_objects(function, args, kwargs)
        return function(*args, **kwargs)

    return cast(Function, call)
