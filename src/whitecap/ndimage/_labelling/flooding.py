"""Dilation until nothing changes, in one labelling where the structure allows it."""

from typing import Any

from ..._core.arrays import Array
from ..._core.neighbours import Flood, Steps, steps_across_faces
from ..._core.window import Window
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops.components import flood
from .._arguments import centre_of, chosen_axes, image, window_extents, window_origins
from .._binary import binary_dilation
from .._learned import fixed
from .._masks import boolean_output, checked_mask, truth_image


def binary_fill_holes(
    input: Any, structure: Any = None, output: Any = None, origin: Any = 0, *, axes: Any = None
) -> Array:
    """Sets the zeros that the outside cannot reach through other zeros, in steps of the structure.

    As in SciPy, it returns None if `output` is an array.
    """
    x = truth_image(input)
    steps, out = _steps(structure, origin, axes, x.ndim), boolean_output(output, x)
    if steps is not None:
        filled = flood(x, None, Flood(steps, True, True, True), out.array)
    else:
        with library_of(x).working_on(x):
            zeros = x == 0
            filled = ~binary_dilation(zeros & False, structure, -1, zeros, None, 1, origin, axes=axes)
    filled = out.deliver(filled)
    return filled if out.array is None else None


def binary_propagation(
    input: Any,
    structure: Any = None,
    mask: Any = None,
    output: Any = None,
    border_value: Any = 0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """Spreads the nonzero samples, in steps of the structure, as far as they can go inside the mask."""
    x, _ = image(input)
    steps = _steps(structure, origin, axes, x.ndim)
    if steps is None:
        return binary_dilation(x, structure, -1, mask, output, border_value, origin, axes=axes)
    # The seeds and their complement cover everything.
    region, out = x if mask is None else checked_mask(mask, x), boolean_output(output, x)
    return out.deliver(flood(region, x, Flood(steps, bool(border_value), mask is None, False), out.array))


def _steps(structure: Any, origin: Any, axes: Any, ndim: int) -> Steps | None:
    """None unless the structure holds its centre, is symmetric about it, and reaches no further than 1."""
    chosen = chosen_axes(axes, ndim)
    origins = window_origins(origin, chosen, ndim)
    if structure is None:
        return None if any(origins) else tuple(steps_across_faces(ndim)[axis] for axis in sorted(chosen))
    members = host_array(fixed(structure, "structure")) != 0
    extents = window_extents(members.shape, chosen, ndim, "structure")
    return Window(extents, tuple(map(centre_of, extents, origins)), members.tobytes()).steps()
