"""Detection at a constant rate of false alarms."""

import math
import operator
from typing import Any

import numpy as np

from .._core.arrays import Array, DType
from .._core.precision import DOUBLE
from .._core.radar import Cfar
from .._core.waveforms import Law, Waveform, evaluate
from .._interop import NUMPY, accepted, library_of
from .._interop.host import on_host
from .._ops.cfar import cfar
from ..signal._numbers import finite_number
from ..signal._waveforms.sampling import sampled, sampler
from ._arguments import common_dtype, data_and_operand

_THRESHOLD = Waveform(Law.THRESHOLD, (), DOUBLE)


def cfar_alpha(pfa: Any, N: Any) -> Any:
    """The factor on the mean of `N` training cells that noise exceeds with probability `pfa`.

    It is `N * (pfa ** (-1 / N) - 1)`, for exponentially distributed power. Two numbers give a float, and
    arrays broadcast to a float64 array.
    """
    if library_of(pfa) is not NUMPY and type(N) in (int, float) and N > 0:  # a launch costs less than checks
        return _sample_threshold(pfa, float(N))
    pfa, N = data_and_operand(pfa, N, ("pfa", "N"))
    for name, values, most, meaning in (
        ("pfa", pfa, 1, "above 0 and at most 1"),
        ("N", N, np.inf, "positive"),
    ):
        if common_dtype(values).kind == "c":
            raise TypeError(f"{name} must be real")
        if library_of(values) is NUMPY and not np.all((values > 0) & (values <= most)):
            raise ValueError(f"{name} must be {meaning}, but is {values}")
    if library_of(pfa) is NUMPY and pfa.ndim == N.ndim == 0:  # which starts no compiler
        return float(evaluate(np, float(pfa), float(N), _THRESHOLD)[0])
    return sampled(pfa, N, _THRESHOLD)


def _threshold_for(dtype: DType) -> Waveform:
    if dtype.kind == "c":
        raise TypeError("pfa must be real")
    return _THRESHOLD


_sample_threshold = sampler("pfa", _threshold_for)


def ca_cfar(array: Any, guard_cells: Any, reference_cells: Any, pfa: float = 1e-3) -> tuple[Array, Array]:
    """The cell-averaging detector: a threshold for each cell of real power, and whether the cell exceeds it.

    On each side of a cell, `guard_cells` are skipped and the next `reference_cells` train the threshold,
    which is their mean times `cfar_alpha(pfa, their number)`. Whole numbers apply along the last axis, and
    pairs to the last two; any axes before those are a batch. Near an edge, the cells that exist train the
    threshold, so that `pfa` holds there too.
    """
    power, dtype = accepted(array, "array")
    if dtype.kind == "c":
        raise TypeError(f"array must hold real power, such as abs(x) ** 2, but its dtype is {dtype}")
    guards, references = _counts(guard_cells, "guard_cells"), _counts(reference_cells, "reference_cells")
    if len(guards) != len(references):
        raise TypeError("guard_cells and reference_cells must both be whole numbers, or both be pairs")
    if power.ndim < len(guards):
        raise TypeError(f"the cells are counted along {len(guards)} axes, but array has {power.ndim}")
    if not any(references):
        raise ValueError("reference_cells is zero, which leaves no cell to train the threshold")
    for axis, guard, reference in zip(range(-len(guards), 0), guards, references, strict=True):
        if power.shape[axis] <= 2 * (guard + reference):
            raise ValueError(
                f"axis {power.ndim + axis} of array has {power.shape[axis]} cells, "
                f"but the window needs {2 * (guard + reference) + 1}"
            )
    if not 0 < (pfa := finite_number(pfa, "pfa")) <= 1:
        raise ValueError(f"pfa must be above 0 and at most 1, but is {pfa}")
    down = (guards[0], references[0]) if len(guards) == 2 else (0, 0)
    return cfar(power, Cfar(*down, guards[-1], references[-1], -math.log(pfa), common_dtype(power)))


def _counts(cells: Any, name: str) -> list[int]:
    given = on_host(cells, name)
    try:
        counts = [operator.index(each) for each in (given if np.ndim(given) else [given])]
    except (TypeError, ValueError):
        counts = []
    if len(counts) not in (1, 2):
        raise TypeError(f"{name} must be a whole number or a pair of them, not {cells!r}")
    if min(counts) < 0:
        raise ValueError(f"{name} must not be negative, but is {cells!r}")
    return counts
