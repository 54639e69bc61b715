"""Names the arrays whose bytes may depend on the order of threads. In any other, that is a race."""

from ..._core.arrays import Array


def may_affect(x: Array) -> Array:
    """Returns x, a whole array from `runtime.empty`. Only the emulator of the tests takes note."""
    return x
