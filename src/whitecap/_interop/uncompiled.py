"""Keeps `torch.compile` out of code that no graph can hold."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def uncompiled(function: Function) -> Function:
    """Under Dynamo, a call breaks the graph. Dynamo would otherwise trace our own compilers, and fail."""
    modules = sys.modules

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if "torch._dynamo" in modules and modules["torch"].compiler.is_dynamo_compiling():
            from .torch_graphs.entry import call_on_objects

            return call_on_objects(function, args, kwargs)
        return function(*args, **kwargs)

    return cast(Function, call)
