"""The data of the calls that time every function beside its namesake."""

import math
from collections.abc import Callable
from typing import Any

from .images import smooth
from .row import gaussian


class Data:
    """The `data` of a call in `NAMESAKES`.

    `put` turns NumPy arrays into the kind under test; `fixed`, if given, does that for coefficients.
    """

    def __init__(
        self, put: Callable[[Any], Any], size: int, fixed: Callable[[Any], Any] | None = None
    ) -> None:
        self._put, self._size, self._put_fixed = put, size, fixed or put
        self._made: dict[Any, Any] = {}

    def __call__(self, dtype: str, *shape: int) -> Any:
        if (dtype, shape) not in self._made:
            rest = self._size // abs(math.prod(shape))
            self._made[dtype, shape] = self._put(
                gaussian(tuple(rest if n == -1 else n for n in shape), dtype, seed=len(self._made))
            )
        return self._made[dtype, shape]

    def derived(self, name: str, make: Callable[[Any], Any], *shape: int) -> Any:
        """What `make` does on the host to smooth noise of unit spread, such as a mask or its labels."""
        if (name, shape) not in self._made:
            rest = self._size // abs(math.prod(shape))
            self._made[name, shape] = self._put(make(smooth(tuple(rest if n == -1 else n for n in shape))))
        return self._made[name, shape]

    def fixed(self, coefficients: Any) -> Any:
        key = coefficients.shape, coefficients.tobytes()
        if key not in self._made:
            self._made[key] = self._put_fixed(coefficients)
        return self._made[key]


def package_of(name: str) -> str:
    return name.rpartition(".")[0] or "signal"
