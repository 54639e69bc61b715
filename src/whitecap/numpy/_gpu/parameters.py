"""Turns the arguments of a NumPy function into those of CuPy's, which is stricter and has other names."""

import inspect
import numbers
from collections.abc import Callable, Iterator
from typing import Any

import cupy
import numpy as np

from .transfers import SEQUENCES, download, mapped, upload

# Parameters are known by name. One with no default holds an array, and any other a setting, except for these.
_REQUIRED_SETTINGS = {
    "M", "N", "axes", "axis", "axis1", "axis2", "deg", "destination", "dimensions", "dims", "dtype",
    "indices_or_sections", "k", "kth", "n", "new_shape", "newshape", "pad_width", "reps", "setting", "shape",
    "shift", "source", "start_or_stop", "window_shape",
}  # fmt: skip
_OPTIONAL_ARRAYS = {
    "a_max", "a_min", "append", "aweights", "bins", "default", "fweights", "max", "min", "out", "prepend",
    "sorter", "to_begin", "to_end", "w", "weights", "where", "x", "y",
}  # fmt: skip
_SEVERAL_ARRAYS = {"arrays", "choicelist", "condlist", "multi_index", "tup"}
_INDEX = "index"  # what stands between square brackets
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Parameters:
    def __init__(self, names: list[str], rest: str = "operand") -> None:
        """For functions that agree on these positional parameters. Any further one counts as `rest`."""
        self._names, self._rest = names, rest
        self._required = {*names, rest}
        self._defaults: dict[str, Any] = {}
        self._agreed = len(names)
        self._cupys_names: dict[str, str] = {}

    @classmethod
    def of(cls, numpys: Callable[..., Any], cupys: Callable[..., Any] | None) -> "Parameters":
        theirs = _listed(cupys)
        ours = _listed(numpys) or theirs
        names, their_names = ([p.name for p in each if p.kind in _POSITIONAL] for each in (ours, theirs))
        self = cls(names)
        self._defaults = {p.name: p.default for p in ours if p.default is not p.empty}
        self._required -= self._defaults.keys()
        all_theirs = {p.name for p in theirs}
        for place, (name, their_name) in enumerate(zip(names, their_names, strict=False)):
            if name not in all_theirs and their_name not in names and name not in self._defaults:
                self._cupys_names[name] = their_name
            elif name != their_name:
                self._agreed = min(self._agreed, place)
        return self

    def named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for place, value in enumerate(args):
            yield self._names[place] if place < len(self._names) else self._rest, value
        yield from kwargs.items()

    def for_cupy(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], *, uploads_numbers: bool
    ) -> tuple[list[Any], dict[str, Any]]:
        positional, keywords = [], {}
        last = len(args) if self._agreed == len(self._names) else min(len(args), self._agreed)
        for place, (name, value) in enumerate(self.named(args, kwargs)):
            if place < last:
                positional.append(self._converted(name, value, uploads_numbers))
            elif name in keywords:
                raise TypeError(f"{name} is given twice")
            elif not self._is_left_out(name, value):
                keywords[self._cupys_names.get(name, name)] = self._converted(name, value, uploads_numbers)
        return positional, keywords

    def _is_left_out(self, name: str, value: Any) -> bool:
        """CuPy may lack the parameter, so a default that stands for no value is not passed on."""
        return value is self._defaults.get(name, ...) and (value is None or repr(value) == "<no value>")

    def _converted(self, name: str, value: Any, uploads_numbers: bool) -> Any:
        if name == _INDEX:
            return tuple(map(_index, value)) if isinstance(value, tuple) else _index(value)
        if (name in _SEVERAL_ARRAYS and not isinstance(value, np.ndarray | cupy.ndarray)) or (
            name == "out" and isinstance(value, tuple)
        ):
            return tuple(_array(item, uploads_numbers) for item in value)
        if name in _OPTIONAL_ARRAYS or (name in self._required and name not in _REQUIRED_SETTINGS):
            return _array(value, uploads_numbers and name in self._required)
        return mapped(value, _setting)


def _listed(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def _array(value: Any, uploads_numbers: bool) -> Any:
    if isinstance(value, numbers.Number | np.generic):
        return upload(value) if uploads_numbers else value
    return upload(value) if isinstance(value, (np.ndarray, range, *SEQUENCES)) else value


def _index(value: Any) -> Any:
    return upload(np.empty(0, np.intp)) if isinstance(value, list) and not value else _array(value, False)


def _setting(value: Any) -> Any:
    return download(value).tolist() if isinstance(value, np.ndarray | cupy.ndarray) else value
