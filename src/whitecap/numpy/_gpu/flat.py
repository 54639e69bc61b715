"""`x.flat`. CuPy's takes only integers and slices, and gives its own arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.arrays import Array


class Flat:
    def __init__(self, base: Array) -> None:
        self.base = base

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Any]:
        return iter(self.base.ravel())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.base.ravel().__array__(dtype, copy)

    def __getitem__(self, index: Any) -> Any:
        return self.base.ravel()[index].copy()

    def __setitem__(self, index: Any, values: Any) -> None:
        is_one = isinstance(index, int | np.integer)
        self.base.put([index] if is_one else np.arange(len(self), like=self.base)[index], values)
