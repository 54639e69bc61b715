"""Which device `whitecap.numpy` works on. It is chosen once, since names that were handed out stay."""

import functools

from .._core.settings import chosen_device
from .._interop import gpu


@functools.cache
def reason_for_cpu() -> str | None:
    """None if arrays go to the GPU."""
    chosen = chosen_device()
    if chosen == "cpu":
        return "WHITECAP_DEVICE is cpu"
    problem = gpu.problem()
    if problem and chosen == "cuda":
        raise RuntimeError(f"WHITECAP_DEVICE is cuda, but the GPU cannot be used: {problem}")
    return problem
