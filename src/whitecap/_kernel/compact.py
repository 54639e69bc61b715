"""A short way through the commonest call: a map over compact NumPy arrays of one shape, and numbers.

It runs the same compiled code as the long way, whose Python would be most of the cost of a small call.
"""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._backends.cpu.lines import address_of
from . import compilation, loops
from .compilation import Launch, Results
from .cpu import CPU
from .decorator import Kernel
from .errors import ArrayWanted
from .packing import NUMBERS, ArrayForm, Memory, TupleForm, computed_dtype, pack
from .snapshot import Snapshot, snapshot


def mapped_compactly(kernel: Kernel, arguments: Iterable[Any]) -> Any:
    """None if the call must go the long way."""
    first, forms = None, []
    words: list[int] = []
    for x in arguments:
        if type(x) is np.ndarray:
            first = x if first is None else first
            if x.shape != first.shape or not _is_usable(x):
                return None
            forms.append(pack(Memory(address_of(x), x.dtype, (x.size,), None, False), words))
        elif isinstance(x, NUMBERS):
            forms.append(pack(x, words))
        else:
            return None
    if first is None or not (found := _compiled(snapshot(kernel), kernel.__name__, tuple(forms), len(words))):
        return None
    (dtypes, is_tuple), launch = found
    outputs, head = [np.empty(first.shape, dtype) for dtype in dtypes], [first.size]
    for out in outputs:
        head += address_of(out), out.size
    launch(first.size, head + words)
    return tuple(outputs) if is_tuple else outputs[0]


def _is_usable(x: Any) -> bool:
    flags = x.flags
    is_computed = (
        x.dtype.kind in "biufc" and (dtype := computed_dtype(x.dtype)) is not None and dtype == x.dtype
    )
    return is_computed and flags.c_contiguous and flags.aligned and x.ndim > 0 and x.size > 0


@functools.lru_cache(compilation.MOST_KEPT)
def _compiled(
    function: Snapshot, name: str, inputs: tuple[Any, ...], input_words: int
) -> tuple[Results, Launch] | None:
    if function.is_checked:
        return None
    numbers = tuple(form.dtype.str if type(form) is ArrayForm else form for form in inputs)
    try:
        results = compilation.results_of(function, name, CPU, TupleForm(tuple, numbers))
    except ArrayWanted:
        return None
    head: list[int] = []
    loop = pack((0,), head)
    outputs = pack(tuple(Memory(0, dtype, (0,), None, True) for dtype in results.dtypes), head)
    forms = TupleForm(tuple, (loop, TupleForm(tuple, (outputs, TupleForm(tuple, inputs)))))
    return results, compilation.launcher(
        function, name, CPU, loops.on_elements, forms, len(head) + input_words
    )
