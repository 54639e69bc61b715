"""Brings an image to the host."""

from typing import Any

from numpy.typing import NDArray

from ..._core.arrays import Array
from ..._interop import library_of


def hosted(x: Array, name: str = "input") -> NDArray[Any]:
    library = library_of(x)
    if library.tracks_gradient(x):
        raise NotImplementedError(
            f"no gradient flows through the host to {name}; detach it or use torch.no_grad()"
        )
    return library.to_numpy(library.accept(x, name))
