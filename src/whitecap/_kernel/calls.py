"""The two ways to call a kernel: mapped over elements, and once for each index of a shape."""

import functools
import math
import operator
from typing import Any

import numpy as np

from .._core.arrays import Array, Shape
from .._interop import accepted
from .._interop.any_array import native
from .._interop.exchange.buffer import c_strides
from .._ops.lazy import as_one_chunk, is_lazy
from . import compilation, faults, loops
from .compact import mapped_compactly
from .compilation import Device, Results
from .decorator import Kernel
from .errors import ArrayWanted, WriteRefused
from .packing import Memory, TupleForm, pack
from .placement import Placement, is_array
from .snapshot import Snapshot, snapshot


def over_indices(
    kernel: Kernel, shape: Shape, arguments: dict[str, Any], body: loops.Body = loops.with_indices
) -> None:
    function, placement = snapshot(kernel), Placement(arguments, may_write=True)
    with placement.entered() as (device, values):
        try:
            _run(function, kernel.__name__, device, body, shape, values)
        except WriteRefused as error:
            causes = placement.read_only_arrays() or ["global arrays are constants"]
            raise ValueError(f"{error}\n  {'; '.join(causes)}") from None


def mapped(kernel: Kernel, arguments: dict[str, Any], may_take_whole: bool = True) -> Any:
    if (result := mapped_compactly(kernel, arguments.values())) is not None:
        return result
    if any(map(is_lazy, arguments.values())):
        return _mapped_lazily(kernel, arguments)
    function, placement = snapshot(kernel), Placement(arguments, may_write=False)
    with placement.entered() as (device, values):
        results, body = _results_and_body(function, kernel.__name__, device, values, may_take_whole)
        if body is loops.on_elements:
            named = zip(arguments, values, strict=True)
            shape = _broadcast_shape({name: x.shape for name, x in named if type(x) is Memory})
            loop, inputs = _aligned(shape, values)
        else:
            shape, loop, inputs = (), (1,), values
        arrays, memories = zip(*[placement.new(shape, dtype) for dtype in results.dtypes], strict=True)
        outputs = tuple([Memory(x.address, x.dtype, loop, None, True) for x in memories])
        _run(function, kernel.__name__, device, body, loop, (outputs, inputs))
    return tuple(map(placement.delivered, arrays)) if results.is_tuple else placement.delivered(arrays[0])


def _run(function: Snapshot, name: str, device: Device, body: loops.Body, shape: Shape, values: Any) -> None:
    words: list[int] = []
    forms, count = pack((shape, values), words), math.prod(shape)
    launch = compilation.launcher(function, name, device, body, forms, len(words))
    if count and function.is_checked:
        with faults.one_at_a_time:
            try:
                launch(count, words)
            finally:
                record = device.take_record()
        if any(record):
            raise faults.error_in(name, record)
    elif count:
        launch(count, words)


def _results_and_body(
    function: Snapshot, name: str, device: Device, values: Any, may_take_whole: bool
) -> tuple[Results, loops.Body]:
    """A function that cannot take numbers, such as a filter's callback, may still take the arrays whole."""
    numbers = TupleForm(tuple, tuple([x.dtype.str if type(x) is Memory else pack(x, []) for x in values]))
    try:
        return compilation.results_of(function, name, device, numbers), loops.on_elements
    except ArrayWanted:
        if not may_take_whole:
            raise
    try:
        return compilation.results_of(function, name, device, pack(values, [])), loops.on_whole_arrays
    except WriteRefused as error:
        raise ValueError(f"{error}\n  a kernel that writes is called as {name}[shape](...)") from None


def _broadcast_shape(shapes: dict[str, Shape]) -> Shape:
    distinct = set(shapes.values())
    try:
        return distinct.pop() if len(distinct) == 1 else np.broadcast_shapes(*distinct)
    except ValueError:
        listed = ", ".join(f"{name} has {shape}" for name, shape in shapes.items())
        raise ValueError(f"the shapes cannot be broadcast together: {listed}") from None


def _aligned(shape: Shape, values: tuple[Any, ...]) -> tuple[Shape, tuple[Any, ...]]:
    """A loop's shape, and the values with every array in that shape. It has one axis if that will do."""
    is_flat = not shape or all(x.shape == shape and not x.strides for x in values if type(x) is Memory)
    loop = (math.prod(shape),) if is_flat else shape

    def spread(x: Memory) -> Memory:
        if is_flat or (x.shape == shape and not x.strides):
            return Memory(x.address, x.dtype, loop, None, x.is_writable)
        own = zip(x.shape, x.strides or c_strides(x.shape, x.dtype.itemsize), strict=True)
        strides = (0,) * (len(shape) - len(x.shape)) + tuple(step * (length != 1) for length, step in own)
        return Memory(x.address, x.dtype, loop, strides, x.is_writable)

    return loop, tuple([spread(x) if type(x) is Memory else x for x in values])


def _mapped_lazily(kernel: Kernel, arguments: dict[str, Any]) -> Any:
    import dask.array

    arrays = {name: accepted(native(x), name)[0] for name, x in arguments.items() if is_array(x)}
    axes = tuple(range(len(_broadcast_shape({name: tuple(x.shape) for name, x in arrays.items()}))))
    lazy = [x if is_lazy(x) else as_one_chunk(x) for x in arrays.values()]
    on_chunks = functools.partial(_on_chunks, kernel, arguments | dict.fromkeys(arrays), list(arrays))
    metas = on_chunks(*(x._meta for x in lazy))
    pairs = (part for x in lazy for part in (x, axes[len(axes) - x.ndim :]))
    chunks = dask.array.blockwise(
        on_chunks, axes, *pairs, meta=metas[0] if isinstance(metas, tuple) else metas
    )
    if not isinstance(metas, tuple):
        return chunks
    return tuple(chunks.map_blocks(operator.getitem, i, meta=meta) for i, meta in enumerate(metas))


def _on_chunks(kernel: Kernel, others: dict[str, Any], names: list[str], *chunks: Array) -> Any:
    return mapped(kernel, others | dict(zip(names, chunks, strict=True)), may_take_whole=False)
