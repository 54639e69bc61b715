"""The user's Python function of each label's values."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._backends import load
from ..._core.arrays import Array, DType
from ..._interop import library_of
from ..._interop.host import host_array, hosted
from ..._ops.lazy import is_lazy, known, when_known
from .._arguments import companion, image
from .._learned import constant
from .._measurements.selection import common_shape, flat_lazy_index, lazy_pair, without_halves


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
    With any Dask argument the result is lazy: an array, or for one result of any type a `Delayed`.
    """
    if labels is None and index is not None:
        raise ValueError("index names labels, but there are no labels")
    constant(default, "default")
    if any(map(is_lazy, (input, labels, index))):
        return _lazily(input, labels, index, func, out_dtype, default, pass_positions)
    x = hosted(input)
    if labels is None:
        return func(x.ravel(), np.arange(x.size)) if pass_positions else func(x.ravel())
    labels, label_dtype = image(hosted(labels, "labels"), "labels")
    common_shape(x, labels)
    x, labels = np.broadcast_arrays(x, labels)
    if index is None:
        pixels = np.flatnonzero(labels > 0)
        return func(x.take(pixels), pixels) if pass_positions else func(x.take(pixels))

    index, _ = image(host_array(index, "index"), "index")
    entries, results = _entries(index, label_dtype), _defaults(index.size, out_dtype, default)
    _fill(results, func, x, labels, entries.reshape(-1), pass_positions)
    results = results.reshape(index.shape)
    return (
        library_of(input).adopt(results, input)
        if index.ndim and results.dtype.kind in "biufc"
        else results[()]
    )


def _lazily(
    input: Array, labels: Any, index: Any, func: Any, out_dtype: Any, default: Any, with_pixels: bool
) -> Any:
    x, _ = image(input, allow_complex=True)
    if labels is not None:
        x, labels = lazy_pair(x, labels)
        labels, label_dtype = companion(labels, "labels", x)
        labels = without_halves(labels, label_dtype)
    if index is None:
        return load("dask.members", "of_one_group")(x, labels, func, with_pixels)
    if is_lazy(index):
        flat = flat_lazy_index(index)
    else:
        index, _ = image(host_array(known(index, "index")), "index")
        flat = _entries(index, label_dtype).reshape(-1)
    blank = _defaults(1, out_dtype, default)
    results = load("dask.members", "of_each_label")(x, labels, flat, func, with_pixels, blank, _entries)
    if index.ndim:
        return results if index.ndim == 1 else results.reshape(index.shape)
    return when_known(operator.getitem, results, 0) if blank.dtype == object else results[0]


def _entries(index: NDArray[Any], label_dtype: DType) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):
        entries = index.astype(label_dtype)
        if (entries.astype(index.dtype) != index).any():
            raise ValueError(f"index holds values that the labels' dtype, {label_dtype}, cannot")
    return entries


def _defaults(count: int, dtype: Any, default: Any) -> NDArray[Any]:
    results = np.empty(count, dtype)
    results[:] = default
    return results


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
            found = func(group, pixels[start:stop]) if with_pixels else func(group)
            if results.dtype != object and hasattr(found, "requires_grad"):  # objects keep theirs
                constant(found, "the result of func")
            results[entry] = found
