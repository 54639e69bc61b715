"""Binary erosion and dilation, and what is made of them."""

import functools
import operator
from typing import Any

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.packed_bits import Morphing, Rule
from ..._core.window import Window
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops.morph_bits import morph_bits
from .._arguments import centre_of, chosen_axes, image, per_axis, window_extents, window_origins
from .._learned import fixed
from .._masks import boolean_output, checked_mask
from .structures import generate_binary_structure


def binary_erosion(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: Any = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Array:
    """True where every sample under the structure is nonzero.

    `iterations` below 1 means until nothing changes. Only samples where `mask` is nonzero may change.
    `brute_force` has no effect, here or in the other binary functions.
    """
    x, window, count = _checked(input, structure, origin, axes, iterations)
    return _morphed(x, (_erosion(window, count),), mask, output, border_value)


def binary_dilation(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: Any = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Array:
    """True where the structure, laid on any nonzero sample, reaches. See `binary_erosion` for the options."""
    x, window, count = _checked(input, structure, origin, axes, iterations)
    return _morphed(x, (_dilation(window, count),), mask, output, border_value)


def binary_opening(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Array:
    """Erosions and then as many dilations, which remove what the structure does not fit into."""
    x, window, count = _checked(input, structure, origin, axes, iterations)
    return _morphed(x, (_erosion(window, count), _dilation(window, count)), mask, output, border_value)


def binary_closing(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Array:
    """Dilations and then as many erosions, which fill the gaps that the structure does not fit into."""
    x, window, count = _checked(input, structure, origin, axes, iterations)
    return _morphed(x, (_dilation(window, count), _erosion(window, count)), mask, output, border_value)


def binary_hit_or_miss(
    input: Any,
    structure1: Any = None,
    structure2: Any = None,
    output: Any = None,
    origin1: Any = 0,
    origin2: Any = None,
    *,
    axes: Any = None,
) -> Array:
    """True where `structure1` covers no zero, and `structure2`, by default its complement, only zeros."""
    x, _ = image(input)
    chosen = chosen_axes(axes, x.ndim)
    hits = (
        _default_structure(len(chosen)) if structure1 is None else host_array(fixed(structure1, "structure1"))
    )
    ones = _window(hits, origin1, chosen, x.ndim)
    misses = hits == 0 if structure2 is None else structure2
    zeros = _window(misses, origin1 if origin2 is None else origin2, chosen, x.ndim)
    return _morphed(x, (Rule(ones, zeros),), None, output, 0)


def iterate_structure(structure: Any, iterations: int, origin: Any = None) -> Any:
    """The structure dilated by itself `iterations - 1` times, and with it the new origin if one is given.

    As in SciPy, fewer than two iterations give a copy alone.
    """
    x, _ = image(structure, "structure")
    if iterations < 2:
        return library_of(x).copy(x)
    members, repeats = host_array(fixed(x, "structure")) != 0, operator.index(iterations) - 1
    margins = [(repeats * (extent // 2), repeats * ((extent - 1) // 2)) for extent in members.shape]
    grown = binary_dilation(np.pad(members, margins) if margins else members, members, repeats)
    grown = library_of(x).adopt(grown, x)
    if origin is None:
        return grown
    return grown, [iterations * each for each in per_axis(origin, x.ndim, "origin")]


def _erosion(window: Window, iterations: int | None) -> Rule:
    return Rule(window, None, False, iterations)


def _dilation(window: Window, iterations: int | None) -> Rule:
    return Rule(None, window.reflected(), True, iterations)


def _checked(
    input: Any, structure: Any, origin: Any, axes: Any, iterations: Any
) -> tuple[Array, Window, int | None]:
    try:
        count = operator.index(iterations)
    except TypeError:
        raise TypeError(f"iterations must be an integer, not {iterations!r}") from None
    x, _ = image(input)
    chosen = chosen_axes(axes, x.ndim)
    members = _default_structure(len(chosen)) if structure is None else structure
    return x, _window(members, origin, chosen, x.ndim), count if count >= 1 else None


@functools.cache
def _default_structure(rank: int) -> Array:
    return generate_binary_structure(rank, 1)


def _window(structure: Any, origin: Any, axes: Shape, ndim: int) -> Window:
    members = host_array(fixed(structure, "structure")) != 0
    return _placed(members.shape, members.tobytes(), window_origins(origin, axes, ndim), axes)


@functools.lru_cache(maxsize=256)
def _placed(shape: Shape, members: bytes, origins: Shape, axes: Shape) -> Window:
    extents = window_extents(shape, axes, len(origins), "structure")
    centres = tuple(map(centre_of, extents, origins))
    return Window(extents or (1,), centres or (0,), members if 0 in members else None)


def _morphed(x: Array, rules: tuple[Rule, ...], mask: Any, output: Any, border_value: Any) -> Array:
    mask, out = None if mask is None else checked_mask(mask, x), boolean_output(output, x)
    return out.deliver(morph_bits(x, mask, Morphing(rules, bool(border_value)), out.array))
