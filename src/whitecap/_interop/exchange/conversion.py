"""`convert` and `convert_many`."""

import copy as copying
import numbers
from collections.abc import Callable, Mapping
from typing import Any

from .. import gpu, page_locked
from .buffer import Buffer
from .copies import copied
from .kinds import NAMES, Kind, kind_named, kind_of, kind_of_class


def convert(x: Any, to: Any, device: Any = None, copy: bool | None = None) -> Any:
    """Hand an array to another library, with the same values, dtype and shape.

    Parameters
    ----------
    x : array
        Of any library that `to` can name; any DLPack object or raw capsule, CUDA Array Interface object or
        buffer; or whatever NumPy can read.
    to : str, type or array
        "numpy", "cupy", "torch", "jax", "tensorflow", "gpumat", "pil", "pycuda", "numba", "list", "dlpack"
        (an object with `__dlpack__`) or "capsule" (a raw one); an array class; or an array whose kind and
        device the result takes.
    device : str or device, optional
        "cpu", "cuda" or "cuda:N". By default the array stays where it is, if the target can live there.
    copy : bool, optional
        By default the result shares x's memory wherever that is safe. True always copies. False never does,
        and raises ValueError with the reason.
    """
    if copy not in (None, True, False):
        raise TypeError(f"copy must be None, True or False, not {copy!r}")
    copy = None if copy is None else bool(copy)
    target, imitated_device = _target(to)
    device = imitated_device if device is None else device
    source = kind_of(x) or kind_named("numpy")
    is_own = source is target or source is kind_of_class(to if isinstance(to, type) else type(to))
    if is_own and (same := target.own(x, device, copy)) is not None:
        return same
    buffer = source.describe(x)
    number = _destination(buffer, target, device)
    can_view = target.views_mapped_memory and not copy and not target.obstacle(buffer)
    if number is not None and can_view and page_locked.is_mapped(x):
        buffer = seen_from_gpu(buffer, number)
    if is_own and number == buffer.gpu and not copy and (same := target.own(x, None, copy)) is not None:
        return same
    return delivered(buffer, target, number, copy)


def seen_from_gpu(mapped: Buffer, number: int) -> Buffer:
    """The host and every GPU share one address for mapped memory, and freeing it waits for its users."""
    page_locked.lend(mapped.owner, number)
    return mapped._replace(gpu=number, is_freed_safely=True)


def delivered(buffer: Buffer, target: Kind, number: int | None, copy: bool | None = None) -> Any:
    """An array of the target's kind, on that GPU or on the host for None."""
    if refusal := target.refusal(buffer):
        raise TypeError(refusal)
    obstacle = target.obstacle(buffer)
    if number != buffer.gpu:
        obstacle = f"the array is on {_place(buffer.gpu)}, and the result must be on {_place(number)}"
    paid = buffer.copied_because or target.cost(buffer)
    if copy is False and (obstacle or paid) and not buffer.is_empty:
        raise ValueError(f"copy=False, but {obstacle or paid}")
    if obstacle or buffer.is_empty or (copy and not paid):
        buffer = copied(buffer, number)
    return target.view(buffer)


def _place(number: int | None) -> str:
    return "the host" if number is None else f"GPU {number}"


def _target(to: Any) -> tuple[Kind, str | None]:
    """The kind, and the device if `to` is an array."""
    if isinstance(to, str):
        if to.lower() not in NAMES:
            raise ValueError(f"to is {to!r}, but the names are {', '.join(NAMES)}")
        return kind_named(to.lower()), None
    kind = kind_of_class(to) if isinstance(to, type) else kind_of(to)
    if kind is None:
        raise TypeError(f"to must be a library's name, an array class or an array, not {to!r:.60}")
    if isinstance(to, type) or not kind.lives_on_gpu or kind is kind_named("capsule"):
        return kind if isinstance(to, type) else kind.imitating(to), None
    number = kind.describe(to).gpu
    return kind.imitating(to), "cpu" if number is None else f"cuda:{number}"


def _destination(buffer: Buffer, target: Kind, device: Any) -> int | None:
    if device is None:
        if buffer.gpu is None:
            return None if target.lives_on_host else gpu.current(target.title)
        return buffer.gpu if target.lives_on_gpu else None
    name, number = gpu.name_and_number(device)
    if not (target.lives_on_host if name == "cpu" else target.lives_on_gpu):
        raise ValueError(f"{target.title} cannot hold an array on the device {device!r}")
    return (
        buffer.gpu if (name, number) == ("cuda", None) and buffer.gpu is not None else gpu.number_of(device)
    )


def convert_many(xs: Any, to: Any, device: Any = None, copy: bool | None = None) -> Any:
    """`convert` every array inside tuples, lists and dicts, which keep their types and their nesting.

    None, strings and Python's numbers pass through. An inner list of nothing but numbers is an array.
    """
    _target(to)

    def leaf(x: Any) -> Any:
        is_plain = x is None or isinstance(x, str) or type(x) in (bool, int, float, complex)
        return x if is_plain else convert(x, to, device, copy)

    return mapped_over(xs, leaf, lambda x: x is not xs and _shape_of_numbers(x) is not None)


def _shape_of_numbers(x: Any) -> tuple[int, ...] | None:
    """None unless x is a number, or nested lists of them that are neither ragged nor empty."""
    if not isinstance(x, list):
        return () if isinstance(x, numbers.Number) else None
    shapes = set(map(_shape_of_numbers, x))
    inner = shapes.pop() if len(shapes) == 1 else None
    return None if inner is None else (len(x), *inner)


def mapped_over(
    tree: Any, function: Callable[[Any], Any], is_leaf: Callable[[Any], bool] = lambda x: False
) -> Any:
    """The same tuples, lists and dicts, with `function` of all else."""
    if not isinstance(tree, tuple | list | Mapping) or is_leaf(tree):
        return function(tree)
    if isinstance(tree, Mapping):
        items = {key: mapped_over(value, function, is_leaf) for key, value in tree.items()}
        if not isinstance(tree, dict):
            return type(tree)(items)  # type: ignore[call-arg]
        result = copying.copy(tree)  # subclasses have constructors of every kind
        for key, value in items.items():
            result[key] = value
        return result
    values = [mapped_over(value, function, is_leaf) for value in tree]
    return tree._make(values) if hasattr(tree, "_make") else type(tree)(values)


def leaves(tree: Any) -> list[Any]:
    """All that `mapped_over` reaches."""
    found: list[Any] = []
    mapped_over(tree, found.append)
    return found
