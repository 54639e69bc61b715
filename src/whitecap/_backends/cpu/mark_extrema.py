"""`mark_extrema` on the CPU. The extreme of each side is found by doubling, so a high order costs little."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import cut
from ..._core.peaks import Neighbourhood
from .marks import set_marks

_RELATIONS = ((np.less, np.less_equal), (np.greater, np.greater_equal))


def mark_extrema(out: tuple[NDArray[Any], NDArray[Any]], x: NDArray[Any], around: Neighbourhood) -> None:
    axis, length = around.axis, x.shape[around.axis]
    order = min(around.order, length)
    mode: Any = "wrap" if around.wraps else "clip"
    before, after = (x.take(np.arange(first, first + order), axis, mode=mode) for first in (-order, length))
    extremes, covered = np.concatenate([before, x, after], axis), 1
    while covered < order:
        shift = min(covered, order - covered)
        parts = cut(extremes, axis, None, -shift), cut(extremes, axis, shift, None)
        extremes, covered = (np.maximum if around.maxima else np.minimum)(*parts), covered + shift
    beats = _RELATIONS[around.maxima][around.or_equal]
    set_marks(
        out, beats(x, cut(extremes, axis, None, length)) & beats(x, cut(extremes, axis, order + 1, None))
    )
