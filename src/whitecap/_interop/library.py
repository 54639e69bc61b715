"""What whitecap needs to know of an array library."""

import contextlib
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType, cut
from .._core.cached import cached


class Library:
    """The defaults suit a library that follows NumPy."""

    name: str
    backend: str  # the package of `_backends` that runs primitives on its arrays
    namespace_module: str

    @cached
    def xp(self) -> Any:
        """Its functions under the array API standard's names."""
        return importlib.import_module(self.namespace_module)

    def fft(self, name: str, x: Array, *, spare: bool = False, **options: Any) -> Array:
        """A transform by its name and options in the array API, such as "rfft" with `n` and `axis`.

        It may overwrite a `spare` x.
        """
        with self.working_on(x):
            return getattr(self.xp.fft, name)(x, **options)

    def accept(self, x: Any, name: str) -> Array:
        """x in the form that the rest of whitecap handles, or an error that calls it `name`."""
        return x

    def widened(self, x: Array) -> Array:
        """x for a function to which SciPy allows no float16. Where models run in it, it becomes float32."""
        return x

    def dtype(self, x: Array) -> DType:
        return x.dtype

    def dtype_named(self, name: Any) -> DType | None:
        """The NumPy dtype for a dtype object that only this library knows."""
        return None

    def is_writable(self, x: Array) -> bool:
        return True

    def gpu(self, x: Array) -> int | None:
        """The number of the GPU that holds x, if one does."""
        return None

    def working_on(self, x: Array) -> contextlib.AbstractContextManager[Any]:
        """A context in which the library's own functions accept x."""
        return contextlib.nullcontext()

    def tracks_gradient(self, x: Array) -> bool:
        return False

    def makes_lasting_arrays(self, x: Array) -> bool:
        """Whether an array that is made like x now can serve later calls."""
        return True

    def to_numpy(self, x: Array) -> NDArray[Any]:
        return np.asarray(x)

    def adopt(self, small: Array, like: Array) -> Array:
        """A NumPy array, or an array on the same GPU, ready for arithmetic with `like`."""
        return small

    def astype(self, x: Array, dtype: DType) -> Array:
        return x if x.dtype == dtype else x.astype(dtype)

    def copy(self, x: Array) -> Array:
        return x.copy()

    def store(self, target: Array, values: Array) -> None:
        """Fill `target` from an array of its kind, shape and dtype."""
        target[...] = values

    def statistic(self, name: str, x: Array, axis: int) -> Array:
        """NumPy's "mean", "median", "min" or "max" along an axis, which stays with length one."""
        return getattr(self.xp, name)(x, axis=axis, keepdims=True)

    def _statistic_by_sorting(self, name: str, x: Array, axis: int) -> Array:
        """For libraries that lack NumPy's median, or its ordering of complex numbers."""
        xp, length = self.xp, x.shape[axis]
        keys = (xp.imag(x), xp.real(x)) if self.dtype(x).kind == "c" else (x,)
        order = xp.argsort(keys[0], axis=axis, stable=True)
        for key in keys[1:]:
            refined = xp.argsort(xp.take_along_axis(key, order, axis=axis), axis=axis, stable=True)
            order = xp.take_along_axis(order, refined, axis=axis)
        ranks = {"min": (0, 1), "max": (length - 1, length), "median": ((length - 1) // 2, length // 2 + 1)}
        chosen = xp.take_along_axis(x, cut(order, axis, *ranks[name]), axis=axis)
        spoiled = xp.any(xp.isnan(x), axis=axis, keepdims=True)
        return xp.where(spoiled, np.nan, self.statistic("mean", chosen, axis))
