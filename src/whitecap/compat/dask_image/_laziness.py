"""dask-image's habits: every image is a Dask array, it is called `image`, and there is no `output`."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from ..._core.arrays import Array
from ..._core.extras import imported
from ..._interop import library_of

Function = Callable[..., Any]

dask_array = imported("dask.array", "whitecap.compat.dask_image", "dask")
_ABSENT = ("output", "axes", "radius")


def lazy(image: Any, chunks: Any = "auto") -> Array:
    """A Dask array as it is, and any other image in chunks of its own kind."""
    library = library_of(image)
    if library.backend == "dask":
        return image
    if library.backend not in ("cpu", "cuda"):
        raise TypeError(f"the image must be a Dask, NumPy or CuPy array, not a {library.name} one")
    return dask_array.from_array(library.accept(image, "the image"), chunks, asarray=False)


def adapted(function: Function, name: str | None = None, adds: Any = None, **defaults: Any) -> Function:
    """A function of `ndimage` under dask-image's signature, as a member of the calling module.

    That has other `defaults`, and it `adds` some names, with their defaults, before any `**kwargs`.
    """
    image, *others = inspect.signature(function).parameters.values()
    kept = [image.replace(name="image"), *(each for each in others if each.name not in _ABSENT)]
    kept += [inspect.Parameter(key, image.kind, default=value) for key, value in (adds or {}).items()]
    kept = [each.replace(default=defaults.get(each.name, each.default)) for each in kept]
    signature = inspect.Signature(sorted(kept, key=lambda each: each.kind))

    def call(*args: Any, **kwargs: Any) -> Array:
        given = signature.bind(*args, **kwargs).arguments
        return function(lazy(given.pop("image")), **given.pop("kwargs", {}), **given)

    call.__name__ = call.__qualname__ = name or function.__name__
    call.__doc__ = f"`whitecap.ndimage.{function.__name__}`, with dask-image's arguments."
    call.__module__ = sys._getframe(1).f_globals["__name__"]  # where pickle looks for it
    vars(call)["__signature__"] = signature
    return call
