"""The windows of a `ShortTimeFFT` as array code, for those that require a gradient."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..._core.arrays import Array, operand_dtype
from ..._interop import accepted, beside, library_of
from ..._ops.any_library import is_trained
from ..._ops.frame import stretch
from .arguments import COMPLEX128, host_numbers


def snapshot(window: Any, name: str) -> NDArray[Any]:
    """Its present values, for SciPy's checks and arithmetic of slices."""
    return host_numbers(window.detach() if is_trained(window) else window, name).copy()


class TrainedWindows(NamedTuple):
    """The windows as they were given. One that is None is the canonical dual of the other."""

    window: Array | None
    dual: Array | None
    scaling: str | None = None
    interval: float = 1  # between samples, when they were scaled

    def analysis(self, hop: int, like: Array) -> Array:
        window = _either(self.window, self.dual, hop, like)
        return window / self._norm(window)

    def synthesis(self, hop: int, like: Array) -> Array:
        return _either(self.dual, self.window, hop, like) * self._norm(
            _either(self.window, self.dual, hop, like)
        )

    def _norm(self, window: Array) -> Any:
        xp = library_of(window).xp
        if self.scaling == "psd":
            return xp.linalg.vector_norm(window) / self.interval**0.5
        return xp.abs(xp.sum(window)) if self.scaling == "magnitude" else 1


def _either(given: Array | None, other: Array | None, hop: int, like: Array) -> Array:
    """The given window beside the data, or else the canonical dual of the other."""
    window, dtype = accepted(other if given is None else given, "the window")
    window = beside(window, like, operand_dtype(dtype, COMPLEX128))
    if library_of(like).backend == "torch":  # a fixed window may have to meet a trained one
        window = library_of(like).adopt(window, like)
    if given is not None:
        return window
    xp, length = library_of(window).xp, window.shape[0]
    depth = -(-length // hop)
    powers = xp.reshape(stretch(xp.real(window * xp.conj(window)), 0, 0, depth * hop), (depth, hop))
    return window / xp.tile(xp.sum(powers, axis=0), (depth,))[:length]
