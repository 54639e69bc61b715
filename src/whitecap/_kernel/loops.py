"""What runs for each index. A body takes the compiled function, and returns `step(index, arguments)`."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .arrays import View, element_pointer

Body = Callable[[Any], Callable[[Any, Any], None]]


def with_indices(function: Any) -> Callable[[Any, Any], None]:
    def step(index: Any, arguments: Any) -> None:
        function(*(index + arguments))

    return step


def with_index_tuple(function: Any) -> Callable[[Any, Any], None]:
    def step(index: Any, arguments: Any) -> None:
        function(index, *arguments)

    return step


def on_elements(function: Any) -> Callable[[Any, Any], None]:
    """The arguments are a tuple of outputs and a tuple of inputs, all of the loop's shape."""

    def step(index: Any, arguments: Any) -> None:
        _store(arguments[0], index, function(*_elements(arguments[1], index)))

    return step


def on_whole_arrays(function: Any) -> Callable[[Any, Any], None]:
    def step(index: Any, arguments: Any) -> None:
        _store(arguments[0], index, function(*arguments[1]))

    return step


@intrinsic
def unravelled(typing: Any, flat: Any, shape: Any) -> Any:
    """The index at a position in C order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rest = args[0]
        index: list[Any] = []
        for length in reversed(cgutils.unpack_tuple(builder, args[1])[1:]):
            quotient = builder.udiv(rest, length)
            index.insert(0, builder.sub(rest, builder.mul(quotient, length)))
            rest = quotient
        for position in (rest, *index):  # spares subscripts the test for counting from the end
            builder.assume(builder.icmp_signed(">=", position, position.type(0)))
        return context.make_tuple(builder, shape, [rest, *index])

    return shape(types.int64, shape), emit


@intrinsic
def _elements(typing: Any, inputs: Any, index: Any) -> Any:
    result = types.BaseTuple.from_types([each.dtype if isinstance(each, View) else each for each in inputs])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values, positions = (cgutils.unpack_tuple(builder, each) for each in args)
        for i, kind in enumerate(inputs):
            if isinstance(kind, View):
                pointer = element_pointer(context, builder, kind, values[i], positions)
                values[i] = context.unpack_value(builder, kind.dtype, pointer)
        return context.make_tuple(builder, result, values)

    return result(inputs, index), emit


@intrinsic
def _store(typing: Any, outputs: Any, index: Any, result: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        arrays, positions = (cgutils.unpack_tuple(builder, each) for each in args[:2])
        is_tuple = isinstance(result, types.BaseTuple)
        values, kinds = (
            (cgutils.unpack_tuple(builder, args[2]), result) if is_tuple else ([args[2]], [result])
        )
        for view, array, kind, value in zip(outputs, arrays, kinds, values, strict=True):
            pointer = element_pointer(context, builder, view, array, positions)
            context.pack_value(builder, view.dtype, context.cast(builder, value, kind, view.dtype), pointer)

    return types.void(outputs, index, result), emit
