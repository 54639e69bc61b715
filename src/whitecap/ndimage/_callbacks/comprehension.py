"""The user's Python function of each label's values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._backends import load
from ..._core.arrays import Array
from ..._interop import library_of
from ..._interop.host import host_array
from .._arguments import image
from .hosting import hosted


def labeled_comprehension(
    input: Array,
    labels: Any,
    index: Any,
    func: Callable[..., Any],
    out_dtype: Any,
    default: Any,
    pass_positions: bool = False,
) -> Any:
    """`func(values)` for each label of `index`, or `default` for a label without pixels.

    It runs on the host. `func` gets a NumPy array in C order, and with `pass_positions` the pixels' flat
    indices too. An array of numbers goes back to the input's device; any other result stays on the host.
    """
    if labels is None and index is not None:
        raise ValueError("index names labels, but there are no labels")
    x = hosted(input)
    if labels is None:
        return func(x.ravel(), np.arange(x.size)) if pass_positions else func(x.ravel())
    labels, label_dtype = image(hosted(labels, "labels"), "labels")
    try:
        x, labels = np.broadcast_arrays(x, labels)
    except ValueError:
        raise ValueError(
            f"the input's shape {x.shape} and the labels' {labels.shape} do not broadcast"
        ) from None
    if index is None:
        pixels = np.flatnonzero(labels > 0)
        return func(x.take(pixels), pixels) if pass_positions else func(x.take(pixels))

    index, _ = image(host_array(index), "index")
    with np.errstate(invalid="ignore", over="ignore"):
        entries = index.astype(label_dtype)
        if (entries.astype(index.dtype) != index).any():
            raise ValueError(f"index holds values that the labels' dtype, {label_dtype}, cannot")
    results = np.empty(index.size, out_dtype)
    results[:] = default
    _fill(results, func, x, labels, entries.reshape(-1), pass_positions)
    results = results.reshape(index.shape)
    return (
        library_of(input).adopt(results, input)
        if index.ndim and results.dtype.kind in "biufc"
        else results[()]
    )


def _fill(
    results: NDArray[Any],
    func: Any,
    x: NDArray[Any],
    labels: NDArray[Any],
    entries: NDArray[Any],
    with_pixels: bool,
) -> None:
    if labels.dtype.char == "e":
        labels, entries = labels.astype(np.float32), entries.astype(np.float32)
    starts, stops, pixels = load("cpu.members", "members_of_entries")(labels, entries)
    values = x.take(pixels)
    order = entries.argsort(kind="stable")
    for entry, start, stop in zip(order.tolist(), starts[order].tolist(), stops[order].tolist(), strict=True):
        if start < stop:
            group = values[start:stop]
            results[entry] = func(group, pixels[start:stop]) if with_pixels else func(group)
