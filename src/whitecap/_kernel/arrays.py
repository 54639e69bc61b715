"""Arrays inside a kernel: Numba's, with checked subscripts, atomic addition and memory that needs no heap."""

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import intrinsic, lower_builtin, models, register_model
from numba.np.numpy_support import as_dtype

from . import faults
from .errors import NEEDS_ARRAY, READ_ONLY, refusal
from .promotion import is_complex, is_inexact, is_number

MOST_LOCAL_BYTES = 16 << 10  # a GPU reserves as much for every thread that it can hold
_ATOMIC = (types.int32, types.int64, types.uint32, types.uint64, types.float32, types.float64)


class View(types.Array):
    """`record` is the address at which a fault is recorded, or zero if subscripts are not checked."""

    def __init__(self, dtype: Any, ndim: int, layout: str, readonly: bool, record: int) -> None:
        self.record = record
        super().__init__(dtype, ndim, layout, readonly, name=f"{ndim}-D array of {dtype}")

    @property
    def key(self) -> tuple[Any, ...]:
        return *super().key, self.record

    def copy(self, dtype: Any = None, ndim: Any = None, layout: Any = None, readonly: Any = None) -> "View":
        ndim, readonly = (
            self.ndim if ndim is None else ndim,
            not self.mutable if readonly is None else readonly,
        )
        return View(dtype or self.dtype, ndim, layout or self.layout, readonly, self.record)

    def unify(self, typing: Any, other: Any) -> "View | None":
        common = super().unify(typing, other)
        return None if common is None else self.copy(layout=common.layout, readonly=not common.mutable)

    @property
    def plain(self) -> Any:
        return types.Array(self.dtype, self.ndim, self.layout, not self.mutable)


register_model(View)(models.ArrayModel)


def elements_of(array: Any) -> Any:
    if not isinstance(array, View):
        raise refusal(NEEDS_ARRAY if is_number(array) else f"an array is needed, and got: {array}")
    return array.dtype


def is_for_gpu(builder: Any) -> bool:
    return builder.module.triple.startswith("nvptx")


def assembled(
    context: Any,
    builder: Any,
    view: View,
    data: Any,
    shape: Sequence[Any],
    strides: Sequence[Any] | None = None,
) -> Any:
    """An array over a pointer. It is compact unless it is given `strides`, in bytes."""
    array = context.make_array(view)(context, builder)
    array.data = builder.bitcast(data, array.data.type)
    array.itemsize = context.get_constant(types.intp, as_dtype(view.dtype).itemsize)
    array.nitems = context.get_constant(types.intp, 1)
    compact: list[Any] = []
    for length in reversed(shape):
        compact.insert(0, builder.mul(array.nitems, array.itemsize))
        array.nitems = builder.mul(array.nitems, length)
    array.shape = cgutils.pack_array(builder, shape, cgutils.intp_t)
    array.strides = cgutils.pack_array(builder, strides or compact, cgutils.intp_t)
    return array._getvalue()


def _integers(
    context: Any, builder: Any, ndim: int, kind: Any, index: Any
) -> Iterator[tuple[int, bool, Any]]:
    """The axis, signedness and 64-bit value of each integer in a subscript."""
    is_tuple = isinstance(kind, types.BaseTuple)
    parts = zip(kind, cgutils.unpack_tuple(builder, index), strict=True) if is_tuple else [(kind, index)]
    parts, axis = [(part, value) for part, value in parts if part != types.none], 0
    for part, value in parts:
        if isinstance(part, types.Integer):
            yield axis, part.signed, context.cast(builder, value, part, types.intp)
        axis += ndim - len(parts) + 1 if part == types.ellipsis else 1


def _positions(context: Any, builder: Any, view: View, array: Any, kind: Any, index: Any) -> list[Any]:
    """The integers of a subscript counted from the front, and checked if the array asks for that."""
    shape = cgutils.unpack_tuple(builder, context.make_array(view)(context, builder, array).shape)
    positions = []
    for axis, is_signed, value in _integers(context, builder, view.ndim, kind, index):
        position, size = value, shape[axis]
        if is_signed:
            position = builder.select(cgutils.is_neg_int(builder, value), builder.add(value, size), value)
        if view.record:
            faults.check(
                context, builder, view.record, builder.icmp_unsigned(">=", position, size), axis, value, size
            )
        positions.append(position)
    return positions


def _subscript(operation: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    view, kind, *value = signature.args
    if view.record:
        _positions(context, builder, view, args[0], kind, args[1])
    return context.get_function(operation, signature.replace(args=(view.plain, kind, *value)))(builder, args)


@lower_builtin(operator.getitem, View, types.Integer)
@lower_builtin(operator.getitem, View, types.BaseTuple)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _subscript(operator.getitem, context, builder, signature, args)


@lower_builtin(operator.setitem, View, types.Any, types.Any)
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _subscript(operator.setitem, context, builder, signature, args)


def element_pointer(context: Any, builder: Any, view: View, array: Any, positions: Sequence[Any]) -> Any:
    fields = context.make_array(view)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, view, fields, positions)


@intrinsic
def atomic_add(typing: Any, array: Any, index: Any, value: Any) -> Any:
    parts = list(index) if isinstance(index, types.BaseTuple) else [index]
    if elements_of(array) not in _ATOMIC:
        raise refusal(f"atomic_add needs an array of 32- or 64-bit integers or floats, and got: {array}")
    if not array.mutable:
        raise refusal(READ_ONLY)
    if len(parts) != array.ndim or not all(isinstance(part, types.Integer) for part in parts):
        raise refusal(f"atomic_add needs one integer for each axis of the {array}, and got: {index}")
    is_float = isinstance(array.dtype, types.Float)
    if not is_number(value) or is_complex(value) or (is_inexact(value) and not is_float):
        raise refusal(f"atomic_add cannot add {value} to a {array}")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        positions = _positions(context, builder, array, args[0], index, args[1])
        pointer = element_pointer(context, builder, array, args[0], positions)
        addend = context.cast(builder, args[2], value, array.dtype)
        if is_float and is_for_gpu(builder):  # NVVM's dialect of LLVM has no `atomicrmw fadd`
            name = "llvm.nvvm.atomic.load.add.f{0}.p0f{0}".format(array.dtype.bitwidth)  # noqa: UP032
            kind = ir.FunctionType(addend.type, [pointer.type, addend.type])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [pointer, addend])
        return builder.atomic_rmw("fadd" if is_float else "add", pointer, addend, "monotonic")

    return array.dtype(array, index, value), emit


def _dtype_named(name: Any) -> Any:
    python_types = {float: types.float64, int: types.int64, bool: types.boolean, complex: types.complex128}
    if isinstance(name, types.Omitted) or name in (None, types.none):
        return types.float64
    if isinstance(name, types.DTypeSpec):
        return name.dtype
    if isinstance(name, types.Function) and name.typing_key in python_types:
        return python_types[name.typing_key]
    raise refusal(f"a dtype must be written like np.float32 or x.dtype, and got: {name}")


@functools.cache
def allocator(record: int, is_zeroed: bool) -> Any:
    """`np.zeros` or `np.empty`, in the frame of the function that calls it."""

    @intrinsic(prefer_literal=True)
    def allocate(typing: Any, shape: Any, dtype: Any = None) -> Any:
        parts = list(shape) if isinstance(shape, types.BaseTuple) else [shape]
        if not all(isinstance(part, types.IntegerLiteral) and part.literal_value > 0 for part in parts):
            raise refusal("the shape of a local array must be positive numbers, or globals that hold them")
        lengths = [part.literal_value for part in parts]
        view = View(_dtype_named(dtype), len(lengths), "C", False, record)
        if (size := math.prod(lengths) * as_dtype(view.dtype).itemsize) > MOST_LOCAL_BYTES:
            raise refusal(
                f"a local array may have {MOST_LOCAL_BYTES} bytes, not {size}; pass one as an argument"
            )

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            with builder.goto_entry_block():
                memory = builder.alloca(ir.ArrayType(context.get_data_type(view.dtype), math.prod(lengths)))
            array = assembled(context, builder, view, memory, list(map(cgutils.intp_t, lengths)))
            if is_zeroed:
                first = builder.bitcast(memory, memory.type.pointee.element.as_pointer())
                with cgutils.for_range(builder, cgutils.intp_t(math.prod(lengths))) as loop:
                    builder.store(first.type.pointee(None), builder.gep(first, [loop.index]))
            return array

        return view(shape, types.Omitted(None) if dtype is None else dtype), emit

    return allocate


class Table:
    """A global array, compiled into the kernel."""

    def __init__(self, view: View, shape: Sequence[int], contents: bytes) -> None:
        self._numba_type_, self.shape, self.contents = view, shape, contents


@lower_constant(View)
def _table(context: Any, builder: Any, view: View, table: Table) -> Any:
    contents = cgutils.make_bytearray(table.contents)
    memory = cgutils.add_global_variable(builder.module, contents.type, "table")
    memory.linkage, memory.global_constant, memory.initializer = "internal", True, contents
    memory.align = np.dtype(complex).itemsize
    return assembled(context, builder, view, memory, list(map(cgutils.intp_t, table.shape)))


@intrinsic
def each(typing: Any, array: Any) -> Any:
    """The elements in C order, for our own loops: a kernel's code has no `.flat`, which evades the checks."""
    elements_of(array)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_getattr(array, "flat")(context, builder, array, args[0], "flat")

    return types.NumpyFlatType(array)(array), emit


@intrinsic
def reshaped(typing: Any, array: Any, *given: Any) -> Any:
    """A length of -1 is what the others leave. Too large a shape counts as an index out of range."""
    if elements_of(array) and array.layout != "C":
        raise refusal("only a contiguous array can be reshaped in a kernel")
    is_nested = len(given) == 1 and isinstance(given[0], types.BaseTuple)
    parts = given[0] if is_nested else given
    if not parts or not all(isinstance(part, types.Integer) for part in parts):
        raise refusal("reshape takes integers")
    view = array.copy(ndim=len(parts))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, one = context.make_array(array)(context, builder, args[0]), cgutils.intp_t(1)
        values = cgutils.unpack_tuple(builder, builder.extract_value(args[1], 0) if is_nested else args[1])
        lengths = [context.cast(builder, *each, types.intp) for each in zip(values, parts, strict=True)]

        is_free = [cgutils.is_neg_int(builder, length) for length in lengths]
        known = [builder.select(free, one, length) for free, length in zip(is_free, lengths, strict=True)]
        size = functools.reduce(builder.mul, known)
        rest = builder.udiv(source.nitems, builder.select(cgutils.is_null(builder, size), one, size))
        lengths = [builder.select(free, rest, length) for free, length in zip(is_free, lengths, strict=True)]
        if array.record:
            last = builder.sub(functools.reduce(builder.mul, lengths), one)
            is_outside = builder.icmp_signed(">=", last, source.nitems)
            faults.check(context, builder, array.record, is_outside, 0, last, source.nitems)
        return assembled(context, builder, view, source.data, lengths)

    return view(array, types.StarArgTuple.from_types(given)), emit
