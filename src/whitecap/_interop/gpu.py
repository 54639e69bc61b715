"""CuPy, for the code that asks for a GPU before any array has come from one."""

import functools
import os
from typing import Any

from . import probe

problem = functools.cache(probe.gpu_problem)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=problem.cache_clear)  # a child cannot use its parent's context


def is_usable() -> bool:
    return problem() is None


def cupy(purpose: str = "this") -> Any:
    """The module, or an error that says why `purpose` has no GPU."""
    if reason := problem():
        raise RuntimeError(f"{purpose} needs a GPU, but {reason}")
    import cupy

    return cupy
