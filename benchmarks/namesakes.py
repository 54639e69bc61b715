"""The data of the calls that time every function beside its namesake."""

import math
from collections.abc import Callable
from typing import Any

from .images import smooth
from .row import gaussian

_IMAGE_WIDTH, _MOST_OBLONG = 1000, 32


class Data:
    """The `data` of a call in `NAMESAKES`.

    `put` turns NumPy arrays into the kind under test; `fixed`, if given, does that for coefficients.
    """

    def __init__(
        self, put: Callable[[Any], Any], size: int, fixed: Callable[[Any], Any] | None = None
    ) -> None:
        self._put, self.size, self._put_fixed = put, size, fixed or put
        self._made: dict[Any, Any] = {}

    def __call__(self, dtype: str, *shape: int) -> Any:
        if (dtype, shape) not in self._made:
            self._made[dtype, shape] = self._put(gaussian(self._filled(shape), dtype, seed=len(self._made)))
        return self._made[dtype, shape]

    def derived(self, name: str, make: Callable[[Any], Any], *shape: int) -> Any:
        """What `make` does on the host to smooth noise of unit spread, such as a mask or its labels."""
        if (name, shape) not in self._made:
            self._made[name, shape] = self._put(make(smooth(self._filled(shape))))
        return self._made[name, shape]

    def fixed(self, coefficients: Any) -> Any:
        key = coefficients.shape, coefficients.tobytes()
        if key not in self._made:
            self._made[key] = self._put_fixed(coefficients)
        return self._made[key]

    def _filled(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """-1 makes up the size. An image that would be a mere strip becomes a square."""
        given = abs(math.prod(shape))
        rest = self.size // given
        is_image = len(shape) == 2 and -1 in shape and given >= _IMAGE_WIDTH
        if is_image and max(rest, given) > _MOST_OBLONG * min(rest, given):
            side = math.isqrt(self.size)
            return self.size // side, side
        return tuple(rest if length == -1 else length for length in shape)


def package_of(name: str) -> str:
    return name.rpartition(".")[0] or "signal"
