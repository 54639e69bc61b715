"""Converts rows between a buffer of floats and an array whose dtype is a run-time `type_code`.

One compiled kernel then serves every dtype. Stores follow SciPy on x86, as kernels/truncation.cuh does.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._core.precision import type_code
from .compiler import helper, keep_compact
from .memory import pointer

_LANES = 16
_DTYPES = [np.dtype(name) for name in ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")]
_FLOATS = {4: ir.FloatType(), 8: ir.DoubleType()}
_INDEX = ir.IntType(64)


def _resized(builder: Any, value: Any, kind: Any, grows: bool) -> Any:
    return value if value.type == kind else (builder.fpext if grows else builder.fptrunc)(value, kind)


def _shaped(element: Any, like: Any) -> Any:
    return ir.VectorType(element, like.type.count) if isinstance(like.type, ir.VectorType) else element


def _constant(kind: Any, number: float) -> Any:
    return kind([number] * kind.count) if isinstance(kind, ir.VectorType) else kind(number)


def _widened(builder: Any, value: Any, dtype: Any, size: int) -> Any:
    kind = _shaped(_FLOATS[size], value)
    if dtype.kind == "f":
        return _resized(builder, value, kind, size == 8)
    return (builder.sitofp if dtype.kind == "i" else builder.uitofp)(value, kind)


def _truncated(builder: Any, value: Any, dtype: Any, size: int) -> Any:
    if dtype.kind == "f":
        return _resized(builder, value, _shaped(_FLOATS[dtype.itemsize], value), size == 4)
    bits = 32 if size == 4 or dtype.itemsize < 4 or dtype == np.int32 else 64
    kind, half = _shaped(ir.IntType(bits), value), _constant(value.type, 2.0 ** (bits - 1))
    if size == 4:  # single precision serves only where sums are small
        whole = builder.fptosi(value, kind)
    else:
        least = builder.fneg(half)  # whatever is out of range becomes this
        below = builder.select(builder.fcmp_ordered("<", value, half), value, least)
        whole = builder.fptosi(builder.select(builder.fcmp_ordered(">", below, least), below, least), kind)
    if dtype == np.uint64 and size == 8:
        fits = builder.fcmp_ordered("<", value, builder.fadd(half, half))
        high = builder.select(fits, builder.fptoui(value, kind), _constant(kind, 0))
        whole = builder.select(builder.fcmp_ordered(">=", value, half), high, whole)
    stored = _shaped(ir.IntType(8 * dtype.itemsize), value)
    return builder.sext(whole, stored) if 8 * dtype.itemsize > bits else builder.trunc(whole, stored)


def _mover(convert: Callable[..., Any], loads: bool) -> Any:
    @intrinsic
    def move(typing: Any, code: Any, buffer: Any, row: Any, step: Any, count: Any, like: Any) -> Any:
        size = like.bitwidth // 8

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            code, buffer, row, step, count, _ = args

            def run(dtype: Any, first: Any, stop: Any, lanes: int) -> None:
                stored = _FLOATS[dtype.itemsize] if dtype.kind == "f" else ir.IntType(8 * dtype.itemsize)
                with cgutils.for_range_slice(builder, first, stop, _INDEX(lanes)) as (index, _):
                    ends = [
                        pointer(
                            builder,
                            builder.add(start, builder.mul(index, pitch)),
                            ir.VectorType(kind, lanes) if lanes > 1 else kind,
                        )
                        for start, pitch, kind in ((row, step, stored), (buffer, _INDEX(size), _FLOATS[size]))
                    ]
                    source, target = ends if loads else ends[::-1]
                    builder.store(
                        convert(builder, builder.load(source, align=1), dtype, size), target, align=1
                    )

            done = builder.append_basic_block()
            switch = builder.switch(code, done)
            for dtype in _DTYPES:
                case = builder.append_basic_block()
                switch.add_case(_INDEX(type_code(dtype)), case)
                builder.position_at_end(case)
                whole = _INDEX(0)
                if (
                    dtype.kind == "f" or dtype.itemsize < 4 or dtype == np.int32
                ):  # others lack vector conversions
                    is_dense = builder.icmp_signed("==", step, _INDEX(dtype.itemsize))
                    whole = builder.select(is_dense, builder.and_(count, _INDEX(-_LANES)), whole)
                    run(dtype, _INDEX(0), whole, _LANES)
                run(dtype, whole, count, 1)
                builder.branch(done)
            builder.position_at_end(done)

        return types.void(*[types.int64] * 5, like), emit

    return move


_load, _store = _mover(_widened, loads=True), _mover(_truncated, loads=False)


@helper
def load_row(code: int, buffer: int, row: int, step: int, count: int, like: Any) -> None:
    keep_compact()
    _load(code, buffer, row, step, count, like)


@helper
def store_row(code: int, buffer: int, row: int, step: int, count: int, like: Any) -> None:
    keep_compact()
    _store(code, buffer, row, step, count, like)
