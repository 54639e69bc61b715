"""Symmetric recursive filters: one section run each way, started as if the signal were mirrored at its ends.

Each starting state is a weighted sum of the samples nearest an end, so the host needs to find only the
weights. Every run takes the place of its input, so that no more than two arrays are alive at once.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape, cut
from ..._interop import library_of
from ..._ops.recur import recur
from .sections import section_of

Response = Callable[[NDArray[Any]], NDArray[Any]]
_NEGLIGIBLE = 1e-40


def one_pole(
    x: Array, axes: Shape, dtype: DType, gain: complex, pole: complex, precision: float | None
) -> Array:
    """Sums stop at the first weight within `precision`, which the signal must outlast; None means exactly."""
    for axis in axes:
        weights = _weights(lambda k: pole ** (k + 1), abs(pole), x.shape[axis], precision)
        x = _run(x, axis, dtype, [1], [1, -pole], _weighted(x, axis, dtype, weights[:, None], False), False)
        state = _weighted(x, axis, dtype, np.array([[gain * pole / (1 - pole)]]), True)
        x = _run(x, axis, dtype, [gain], [1, -pole], state, True)
    return x


def two_poles(
    x: Array,
    axes: Shape,
    dtype: DType,
    radius: float,
    angle: float,
    precision: float | None,
    opening: tuple[int, int],
) -> Array:
    """Poles at `radius * exp(±i * angle)`, and unit gain at zero frequency.

    `opening` says which taps of the one-way response weigh the first two samples in the second output.
    """
    a = [1, -2 * radius * math.cos(angle), radius**2]
    gain = sum(a)
    one_way, two_way = _responses(radius, angle, gain)

    def first_outputs(
        first: Response, second: Response, length: int, precision: float | None
    ) -> NDArray[Any]:
        columns = [_weights(each, abs(radius), length, precision) for each in (first, second)]
        outputs = np.zeros((max(2, *map(len, columns)), 2))
        for index, column in enumerate(columns):
            outputs[: len(column), index] = column
        return outputs

    # A run's first two outputs are `gain * samples + state @ inverse(to_state)`.
    to_state = np.array([[1, a[1]], [0, 1]])
    looser = precision and math.sqrt(precision)  # where SciPy's backward sums stop
    for axis in axes:
        length = x.shape[axis]
        outputs = first_outputs(lambda k: one_way(k + 1), lambda k: one_way(k + 2), length, precision)
        outputs[0, 0] += gain
        outputs[:2, 1] += one_way(np.array(opening))
        start = _weighted(x, axis, dtype, outputs @ to_state - gain * np.eye(len(outputs), 2), False)
        outputs = first_outputs(
            lambda k: two_way(k) + two_way(k + 1), lambda k: two_way(k - 1) + two_way(k + 2), length, looser
        )
        end = _weighted(x, axis, dtype, outputs @ to_state, True)
        x = _run(x, axis, dtype, [gain], a, start, False)
        x = _run(x, axis, dtype, [gain], a, end - _weighted(x, axis, dtype, gain * np.eye(2), True), True)
    return x


def _responses(radius: float, angle: float, gain: float) -> tuple[Response, Response]:
    """The impulse responses of one run and of both."""
    cosine, squared = math.cos(angle), radius**2

    def sine_ratio(k: NDArray[Any]) -> NDArray[Any]:  # sin(k * angle) / sin(angle)
        return k * cosine ** (k + 1) if angle in (0, math.pi) else np.sin(k * angle) / math.sin(angle)

    def two_way(k: NDArray[Any]) -> NDArray[Any]:
        k, tilt = np.abs(k), (1 - squared) / (1 + squared)
        scale = gain**2 / tilt / (1 - 2 * squared * math.cos(2 * angle) + squared**2)
        return scale * radius**k * (np.cos(k * angle) + tilt * cosine * sine_ratio(k))

    return lambda k: gain * radius**k * sine_ratio(k + 1), two_way


def _weights(response: Response, radius: float, length: int, precision: float | None) -> NDArray[Any]:
    decayed = math.ceil(math.log(_NEGLIGIBLE * (precision or 1)) / math.log(radius)) if 0 < radius < 1 else 0
    weights = response(np.arange(min(length, decayed + 2) if radius < 1 else length))
    if precision is None:
        return weights
    (small,) = np.nonzero(np.abs(weights[: length - 1]) <= precision)
    if len(small) == 0:
        raise ValueError(
            f"{length} samples are too few for the filter's response to fall to {precision:g}; "
            "raise `precision`"
        )
    return weights[: small[0] + 1]


def _weighted(x: Array, axis: int, dtype: DType, weights: NDArray[Any], from_end: bool) -> Array:
    library, count = library_of(x), len(weights)
    nearest = cut(x, axis, -count, None) if from_end else cut(x, axis, 0, count)
    matrix = library.adopt((weights[::-1] if from_end else weights).astype(dtype), x)
    return library.xp.matmul(library.xp.moveaxis(library.astype(nearest, dtype), axis, -1), matrix)


def _run(x: Array, axis: int, dtype: DType, b: list[Any], a: list[Any], state: Array, reverse: bool) -> Array:
    is_real = not np.iscomplexobj([*b, *a])
    working = np.finfo(dtype).dtype if is_real else dtype
    return recur(x, section_of(np.array(b, working), np.array(a, working)), axis, dtype, state, reverse)[0]
