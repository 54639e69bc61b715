"""Each filter multiplies a spectrum by its gains.

With `n` at zero or above, `axis` holds the half spectrum of a real transform of that length.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis
from ..._core.frequency_response import Law, Response
from ..._interop import library_of
from ..._ops.frequency_response import frequency_response
from .._arguments import image, per_axis
from .._output import output_for


def fourier_gaussian(input: Any, sigma: Any, n: int = -1, axis: int = -1, output: Any = None) -> Array:
    """The spectrum of the image blurred by a Gaussian of `sigma` pixels."""
    return _filtered(
        input, Law.GAUSSIAN, "sigma", sigma, lambda sigma: math.sqrt(2) * math.pi * sigma, n, axis, output
    )


def fourier_uniform(input: Any, size: Any, n: int = -1, axis: int = -1, output: Any = None) -> Array:
    """The spectrum of the image averaged over a box. As in SciPy, a size of 0 or less keeps only the mean."""
    return _filtered(
        input, Law.BOX, "size", size, lambda size: math.pi * size if size > 0 else math.inf, n, axis, output
    )


def fourier_ellipsoid(input: Any, size: Any, n: int = -1, axis: int = -1, output: Any = None) -> Array:
    """The spectrum of the image averaged over an ellipsoid with these diameters, in up to three axes."""
    x, _ = image(input, allow_complex=True)
    if x.ndim > 3:
        raise NotImplementedError(f"an ellipsoid can have up to 3 axes, but the input has {x.ndim}")
    law = (Law.BOX, Law.BOX, Law.DISC, Law.BALL)[x.ndim]
    return _filtered(x, law, "size", size, lambda size: math.pi * size, n, axis, output)


def fourier_shift(input: Any, shift: Any, n: int = -1, axis: int = -1, output: Any = None) -> Array:
    """The spectrum of the image shifted by any number of pixels, with wrap-around."""
    return _filtered(input, Law.SHIFT, "shift", shift, lambda shift: -2 * math.pi * shift, n, axis, output)


def _filtered(
    input: Any,
    law: Law,
    name: str,
    setting: Any,
    angle: Callable[[float], float],
    n: int,
    axis: int,
    output: Any,
) -> Array:
    """`angle` turns an axis's setting into the law's argument at one cycle per pixel."""
    x, dtype = image(input, allow_complex=True)
    axis, n = checked_axis(axis, x.ndim), operator.index(n)
    if n == 0 and x.shape[axis]:
        raise ValueError("n must be the length of the real transform, or negative for a complex one, not 0")
    lengths, ascents = list(x.shape), [(extent + 1) // 2 for extent in x.shape]
    if n > 0:
        lengths[axis], ascents[axis] = n, x.shape[axis]
    settings = per_axis(setting, x.ndim, name)
    scales = tuple(
        angle(float(each)) / max(length, 1) for each, length in zip(settings, lengths, strict=True)
    )

    kept = "FD" if law is Law.SHIFT else "fFD"
    default = dtype if dtype.char in kept else np.dtype(np.complex128 if law is Law.SHIFT else np.float64)
    # These filters refuse a real dtype for a complex result, where a complex default would promote it.
    out = output_for(output, x, default if output is None else np.dtype(np.float64))
    if out.dtype.char not in ("FD" if default.kind == "c" else "fdFD"):
        raise RuntimeError(f"output cannot have the dtype {out.dtype}, where the result is {default}")
    working = np.promote_types(default, out.dtype) if dtype.kind in "fc" else out.dtype
    x = library_of(x).astype(x, working)
    return out.deliver(frequency_response(x, Response(law, scales, tuple(ascents), working), out.array))
