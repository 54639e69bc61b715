"""Arguments as text, which a graph carries by value: torch keys its caches by it, and may save it.

The text is JSON. Reading it makes only plain data and whitecap's own records, and runs no code.
"""

import base64
import enum
import functools
import json
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ..._core.arrays import Array

_PACKAGE = __name__.partition(".")[0]


class _Slot(NamedTuple):
    """The place of a tensor, which travels beside the text."""

    number: int


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """The function of each thing that lists, dicts and plain tuples hold."""
    if isinstance(value, list):
        return [mapped(function, each) for each in value]
    if type(value) is tuple:
        return tuple(mapped(function, each) for each in value)
    if isinstance(value, dict):
        return {key: mapped(function, each) for key, each in value.items()}
    return function(value)


def leaves(value: Any) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, value)
    return found


def written(value: Any) -> tuple[list[Array], str]:
    """The tensors in a value, and the text for all the rest."""
    tensors: list[Array] = []

    def set_aside(leaf: Any) -> Any:
        if not isinstance(leaf, torch.Tensor):
            return leaf
        tensors.append(leaf)
        return _Slot(len(tensors) - 1)

    return tensors, json.dumps(_encoded(mapped(set_aside, value)), separators=(",", ":"))


def read(tensors: Sequence[Array], text: str) -> Any:
    """The value that was `written`, with these tensors in it."""
    return mapped(lambda leaf: tensors[leaf.number] if type(leaf) is _Slot else leaf, _parsed(text))


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> Any:
    return _decoded(json.loads(text))


def _encoded(value: Any) -> Any:
    """Whatever JSON lacks is a list that starts with a tag."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in (tuple, list):
        return [kind.__name__, *map(_encoded, value)]
    if _is_a_record(kind):
        fields = [value.value] if isinstance(value, enum.Enum) else value
        return ["record", kind.__module__, kind.__name__, *map(_encoded, fields)]
    match value:
        case np.ndarray() | np.generic() if not value.dtype.hasobject:
            shape = value.shape if isinstance(value, np.ndarray) else None
            return ["array", *map(_encoded, (value.tobytes(), value.dtype, shape))]
        case dict():
            return ["dict", *map(_encoded, value.items())]
        case bytes():
            return ["bytes", base64.b64encode(value).decode()]
        case complex():
            return ["complex", value.real, value.imag]
        case range() | slice():
            return [kind.__name__, *map(_encoded, (value.start, value.stop, value.step))]
        case torch.Size():
            return _encoded(tuple(value))
        case np.dtype():
            return ["dtype", value.str]
        case torch.dtype():
            return ["torch dtype", str(value).removeprefix("torch.")]
    raise NotImplementedError(f"a graph cannot hold an argument of type {kind.__name__}")


def _decoded(item: Any) -> Any:
    if not isinstance(item, list):
        return item
    return _MAKERS[item[0]](*map(_decoded, item[1:]))


def _is_a_record(kind: Any) -> bool:
    return (
        isinstance(kind, type)
        and kind.__module__.partition(".")[0] == _PACKAGE
        and (issubclass(kind, enum.Enum) or (issubclass(kind, tuple) and hasattr(kind, "_fields")))
    )


def _record(module: str, name: str, *fields: Any) -> Any:
    kind: Any = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    if not _is_a_record(kind):
        raise ValueError(f"the graph names {module}.{name}, which is none of this whitecap's parameters")
    return kind(*fields)


def _array(data: bytes, dtype: np.dtype[Any], shape: tuple[int, ...] | None) -> Any:
    flat = np.frombuffer(data, dtype)
    if shape is None:
        return flat[0]
    return flat if shape == flat.shape else flat.reshape(shape)  # unshaped, it counts as `frozen`


_TORCH_DTYPES = {name: each for name, each in vars(torch).items() if isinstance(each, torch.dtype)}
_MAKERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "list": lambda *items: list(items),
    "dict": lambda *pairs: dict(pairs),
    "record": _record,
    "array": _array,
    "bytes": base64.b64decode,
    "complex": complex,
    "range": range,
    "slice": slice,
    "dtype": np.dtype,
    "torch dtype": _TORCH_DTYPES.__getitem__,
}
