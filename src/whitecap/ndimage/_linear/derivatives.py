"""Edge filters, Laplacians and gradient magnitudes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape, checked_axis
from ..._core.precision import DOUBLE
from ..._core.separable import Separable
from ..._interop import library_of
from ..._ops.roots import root
from ..._ops.separable import separable
from .._arguments import chosen_axes, over_all_axes, per_axis, widened_image
from .._output import Output, output_for
from .chains import COPY, Chain, centred, copied, fill_of, filtered, packed, remembered, summed_dtype
from .smoothing import gaussian_chain

_SLOPE, _CURVATURE = packed(-1, 0, 1), packed(1, -2, 1)
_SOBEL, _PREWITT = packed(1, 2, 1), packed(1, 1, 1)


def sobel(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0) -> Array:
    """The central difference along `axis`, smoothed by [1, 2, 1] along every other. Integers wrap around."""
    x, dtype = widened_image(input, allow_complex=True)
    return filtered(x, dtype, output_for(output, x, dtype), _edge_chain(axis, x.ndim, mode, _SOBEL), cval)


def prewitt(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0) -> Array:
    """The central difference along `axis`, smoothed by [1, 1, 1] along every other. Integers wrap around."""
    x, dtype = widened_image(input, allow_complex=True)
    return filtered(x, dtype, output_for(output, x, dtype), _edge_chain(axis, x.ndim, mode, _PREWITT), cval)


@remembered
def _edge_chain(axis: int, ndim: int, mode: Any, smoothing: bytes) -> Chain:
    axis, modes = checked_axis(axis, ndim), per_axis(mode, ndim, "mode")
    others = (centred(other, smoothing, modes[other]) for other in range(ndim) if other != axis)
    return centred(axis, _SLOPE, modes[axis]), *others


def laplace(
    input: Any, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, *, axes: Any = None
) -> Array:
    """The sum of the second differences along `axes`."""
    x, dtype = widened_image(input, allow_complex=True)
    terms = [(centred(axis, _CURVATURE, rule),) for axis, rule in _with_modes(axes, x.ndim, mode)]
    return _combined(x, dtype, output_for(output, x, dtype), terms, cval, is_norm=False)


def gaussian_laplace(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Array:
    """The sum of a Gaussian's second derivatives along `axes`. It takes `truncate` and `radius` too."""
    x, dtype = widened_image(input, allow_complex=True)
    axes = chosen_axes(axes, x.ndim)
    sigmas = per_axis(sigma, len(axes), "sigma")
    if len(axes) < x.ndim:  # as in SciPy, a choice of every axis has no order
        sigmas = over_all_axes(sigmas, axes, x.ndim, 0)
    terms = _gaussian_terms(x.ndim, axes, sigmas, 2, mode, kwargs)
    return _combined(x, dtype, output_for(output, x, dtype), terms, cval, is_norm=False)


def gaussian_gradient_magnitude(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Array:
    """The norm of a Gaussian's first derivatives along `axes`. It takes `truncate` and `radius` too.

    As in SciPy, `sigma` applies to every axis of the input, also to those outside `axes`.
    """
    x, dtype = widened_image(input, allow_complex=True)
    terms = _gaussian_terms(x.ndim, axes, sigma, 1, mode, kwargs)
    return _combined(x, dtype, output_for(output, x, dtype), terms, cval, is_norm=True)


def _gaussian_terms(
    ndim: int, axes: Any, sigma: Any, order: int, mode: Any, options: dict[str, Any]
) -> list[Chain]:
    truncate, radius = options.pop("truncate", 4.0), options.pop("radius", None)
    if options:
        raise TypeError(
            f"only truncate and radius can be passed on to the Gaussian, not {', '.join(options)}"
        )
    return [
        gaussian_chain(
            ndim, None, sigma, [order * (other == axis) for other in range(ndim)], rule, truncate, radius
        )
        or COPY
        for axis, rule in _with_modes(axes, ndim, mode)
    ]


def generic_laplace(
    input: Any,
    derivative2: Callable[..., Any],
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    extra_arguments: Any = (),
    extra_keywords: Any = None,
    *,
    axes: Any = None,
) -> Array:
    """The sum over `axes` of `derivative2(input, axis, output, mode, cval)`, with the extras passed on.

    The function gets arrays of the input's kind. Its `output` is an array to fill for the first axis; for the
    others, and for every axis of a Dask array, it is a dtype, and the function returns the result.
    """
    x, dtype = widened_image(input, allow_complex=True)
    out, modes = output_for(output, x, dtype), _with_modes(axes, x.ndim, mode)
    return _generic(x, out, derivative2, modes, (cval, *extra_arguments), extra_keywords or {}, is_norm=False)


def generic_gradient_magnitude(
    input: Any,
    derivative: Callable[..., Any],
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    extra_arguments: Any = (),
    extra_keywords: Any = None,
    *,
    axes: Any = None,
) -> Array:
    """The length of the vector of `derivative` along `axes`. It is called as in `generic_laplace`.

    As in SciPy, the arrays that it returns may be overwritten.
    """
    x, dtype = widened_image(input, allow_complex=True)
    out, modes = output_for(output, x, dtype), _with_modes(axes, x.ndim, mode)
    return _generic(x, out, derivative, modes, (cval, *extra_arguments), extra_keywords or {}, is_norm=True)


def _with_modes(axes: Any, ndim: int, mode: Any) -> list[tuple[int, Any]]:
    chosen: Shape = chosen_axes(axes, ndim)
    return list(zip(chosen, per_axis(mode, len(chosen), "mode"), strict=True))


def _generic(
    x: Array,
    out: Output,
    derivative: Callable[..., Any],
    modes: list[tuple[int, Any]],
    extras: tuple[Any, ...],
    options: dict[str, Any],
    is_norm: bool,
) -> Array:
    if not modes:
        return copied(x, out)
    library = library_of(x)
    with library.working_on(x):
        first = library.xp.zeros_like(x, dtype=library.adopt(np.empty(0, out.dtype), x).dtype)
    if library.is_writable(first):
        derivative(x, modes[0][0], first, modes[0][1], *extras, **options)
    elif (first := derivative(x, modes[0][0], out.dtype, modes[0][1], *extras, **options)) is None:
        raise TypeError(f"a {library.name} array cannot be filled, so the derivative must return its result")
    others = (derivative(x, axis, out.dtype, rule, *extras, **options) for axis, rule in modes[1:])
    return out.deliver(_accumulated(first, others, out.dtype, is_norm))


def _combined(x: Array, dtype: DType, out: Output, terms: Sequence[Chain], cval: Any, is_norm: bool) -> Array:
    if not terms:
        return copied(x, out)
    summed, fill = summed_dtype(dtype, out), fill_of(cval, dtype)
    if summed.kind == "f" or (summed.kind == "c" and not is_norm):
        return out.deliver(separable(x, Separable(tuple(terms), summed, fill, is_norm), out.array))
    each = (filtered(x, dtype, Output(out.dtype), term, fill) for term in terms)
    return out.deliver(_accumulated(next(each), each, out.dtype, is_norm))


def _accumulated(total: Array, others: Iterable[Array], dtype: DType, is_norm: bool) -> Array:
    """The sum or the norm in `dtype`'s own arithmetic, which may overwrite every term."""
    library = library_of(total)
    # Signs do not change the bits of sums and products, and torch has none for wide unsigned integers.
    working = np.dtype(f"i{dtype.itemsize}") if dtype.kind == "u" and library.backend == "torch" else dtype
    total = library.astype(total, working)
    with library.working_on(total):
        if is_norm:
            total = _squared(total)
        for term in others:
            term = library.astype(library.adopt(term, total), working)
            total += _squared(term) if is_norm else term
            del term  # before the next is made
        total = library.astype(total, dtype)
        if not is_norm or dtype.kind == "b":
            return total
        if dtype.kind in "fc":
            return root(total)
        roots = library.xp.sqrt(
            library.astype(total, np.result_type(dtype, np.float32) if dtype.itemsize < 4 else DOUBLE)
        )
        return separable(roots, Separable((COPY,), dtype))  # which cuts off fractions and NaN as SciPy does


def _squared(term: Array) -> Array:
    library = library_of(term)
    if library.tracks_gradient(term) or not library.is_writable(term):
        return term * term
    term *= term
    return term
