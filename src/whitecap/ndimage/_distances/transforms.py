"""The distance from each sample to the nearest zero."""

import math
import sys
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.distances import Chamfer, Euclidean, Ties
from ..._core.neighbours import Steps, steps_across_faces, steps_all_around, steps_of
from ..._interop import library_of
from ..._interop.host import host_array, refuse_gradient
from ..._ops.distance_steps import flipped, stacked
from ..._ops.distances import chamfer, euclidean
from .._arguments import per_axis
from .._learned import fixed
from .._masks import truth_image
from .results import results_for

_NAMED_STEPS = {
    "taxicab": steps_across_faces,
    "cityblock": steps_across_faces,
    "manhattan": steps_across_faces,
    "chessboard": steps_all_around,
}
_REAL, _SIGNED, _UNSIGNED = map(np.dtype, (np.float64, np.int32, np.uint32))


def distance_transform_edt(
    input: Any,
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The exact Euclidean distance to the nearest zero, and that zero's coordinates.

    `sampling` is the spacing along each axis. A result that is given an array to fill is not returned.
    """
    x = _with_an_axis(truth_image(input))
    if return_distances:
        refuse_gradient(input, "the input of distance_transform_edt")
    results = results_for(x, _REAL, (return_distances, return_indices), (distances, indices))
    params = Euclidean(_spacings(sampling, x.ndim), bool(return_distances), bool(return_indices))
    return results.deliver(*euclidean(x, params))


def distance_transform_cdt(
    input: Any,
    metric: Any = "chessboard",
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The fewest steps to a zero, or -1, and that zero's coordinates.

    `metric` is "chessboard", "taxicab" or a structure of steps; any other structure runs on the host.
    """
    x = truth_image(input)
    results = results_for(x, _SIGNED, (return_distances, return_indices), (distances, indices), ValueError)
    if x.ndim == 0:
        raise TypeError("the input must have at least one axis")
    params, library = Chamfer(_steps(metric, x.ndim), Ties.SCAN if return_indices else None), library_of(x)
    if params.name(x.ndim) or library.backend in ("cpu", "dask"):
        return results.deliver(*chamfer(x, params))
    return results.deliver(*(library.adopt(each, x) for each in chamfer(library.to_numpy(x), params)))


def distance_transform_bf(
    input: Any,
    metric: str = "euclidean",
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """What a search of all zeros would find, where the last of equally near ones wins, without that search.

    `metric` is "euclidean", "taxicab" or "chessboard". Only the first takes notice of `sampling`.
    """
    given = truth_image(input)
    name = metric.lower() if isinstance(metric, str) else None
    if name != "euclidean" and name not in _NAMED_STEPS:
        raise RuntimeError(f"metric must be 'euclidean' or one of {list(_NAMED_STEPS)}, not {metric!r}")
    if name == "euclidean" and return_distances:
        refuse_gradient(input, "the input of distance_transform_bf")
    dtype = _REAL if name == "euclidean" else _UNSIGNED
    results = results_for(given, dtype, (return_distances, return_indices), (distances, indices))
    x, library = _with_an_axis(given), library_of(given)
    spacings, xp = _spacings(sampling, given.ndim) or (1.0,), library.xp
    with library.working_on(x):
        # With no zero, SciPy's search keeps the values that it starts from.
        if name == "euclidean":
            params = Euclidean(spacings, bool(return_distances), bool(return_indices))
            lengths, places = _last_nearest(x, params)
            lengths = xp.where(xp.any(x == 0), lengths, math.sqrt(sys.float_info.max))
        else:
            ties = Ties.LAST if return_indices else None
            lengths, places = chamfer(x, Chamfer(_NAMED_STEPS[name](x.ndim), ties))
        if return_indices:
            places = places * xp.any(x == 0)
    if given.ndim == 0:
        lengths, places = xp.reshape(lengths, ()) if return_distances else None, xp.reshape(places[:0], (0,))
    return results.deliver(lengths, places)


def _last_nearest(x: Array, params: Euclidean) -> tuple[Array, Array]:
    """The last in C order is the first in Fortran order, once each axis and their order are reversed."""
    if not params.indices:
        return euclidean(x, params)
    library, axes = library_of(x), tuple(range(x.ndim))

    def turned(array: Array) -> Array:
        return flipped(library.xp.permute_dims(array, tuple(reversed(range(array.ndim)))))

    lengths, places = euclidean(turned(x != 0), params._replace(spacings=params.spacings[::-1]))
    places = stacked([x.shape[axis] - 1 - turned(places[-1 - axis]) for axis in axes])
    return library.copy(turned(lengths)), places


def _with_an_axis(x: Array) -> Array:
    return x if x.ndim else x[None]


def _spacings(sampling: Any, rank: int) -> tuple[float, ...]:
    if sampling is None:
        return (1.0,) * rank
    spacings = tuple(abs(float(each)) for each in per_axis(sampling, rank, "sampling"))
    if not all(map(math.isfinite, spacings)):
        raise ValueError(f"sampling must be finite, but it is {sampling!r}")
    return spacings


def _steps(metric: Any, rank: int) -> Steps:
    if isinstance(metric, str):
        if metric not in _NAMED_STEPS:
            raise ValueError(f"metric must be a structure or one of {list(_NAMED_STEPS)}, not {metric!r}")
        return _NAMED_STEPS[metric](rank)
    members = host_array(fixed(metric, "metric")) != 0
    if members.shape != (3,) * rank:
        raise ValueError(
            f"a structure given as metric must have the shape {(3,) * rank}, not {members.shape}"
        )
    return steps_of(members)
