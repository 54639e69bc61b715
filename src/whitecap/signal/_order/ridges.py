"""`find_peaks_cwt`: peaks that persist across the scales of a wavelet transform."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType
from ..._core.polyphase import Polyphase
from ..._interop import library_of
from ..._interop.host import host_array, on_host
from ..._ops.lazy import is_lazy
from ..._ops.upfirdn import upfirdn
from .._extras.wavelet_transform import taps_of
from .._extras.wavelets import ricker
from .arguments import without_gradient
from .extrema import argrelmax
from .window_percentiles import percentiles


def find_peaks_cwt(
    vector: Any,
    widths: Any,
    wavelet: Callable[..., Any] | None = None,
    max_distances: Any = None,
    gap_thresh: float | None = None,
    min_length: int | None = None,
    min_snr: float = 1,
    noise_perc: float = 10,
    window_size: int | None = None,
) -> Array:
    """The sorted indices at which long, strong ridges of a 1-D signal's wavelet transform end.

    Parameters
    ----------
    vector : NumPy, CuPy or torch array, or a list
        The signal.
    widths : number or 1-D sequence
        The scales, one a row of the transform. Ridges are followed from the last row to the first.
    wavelet : function of `(points, width)`, optional
        Gives a row's wavelet; by default Ricker's.
    max_distances : sequence, optional
        How far a ridge may move on reaching each row; by default a quarter of its width.
    gap_thresh : number, optional
        A ridge ends after more rows than this without a maximum; by default the first width, rounded up.
    min_length : int, optional
        The fewest maxima in a ridge; by default a quarter of the rows.
    min_snr, noise_perc, window_size : optional
        A ridge's end must be `min_snr` times the noise: the percentile `noise_perc` of the first row, over
        `window_size` samples around it. The window is by default a twentieth of the signal.
    """
    library = library_of(vector)
    x = without_gradient(library.accept(vector, "vector"))
    if is_lazy(x):
        raise NotImplementedError(
            "find_peaks_cwt cannot run on the chunks of a Dask array, since each ridge depends on the age of "
            "its neighbours along the whole signal; call .compute() first, or use find_peaks"
        )
    widths = np.atleast_1d(host_array(widths, "widths"))
    if x.ndim != 1 or x.shape[0] == 0:
        raise ValueError(f"vector must be a 1-D array with samples, but its shape is {tuple(x.shape)}")
    if widths.ndim != 1:
        raise ValueError(f"widths must be a number or a 1-D sequence, but its shape is {widths.shape}")
    if len(widths) == 0:
        raise IndexError("widths is empty, so the transform has no first row")
    max_distances = widths / 4 if max_distances is None else host_array(max_distances, "max_distances")
    if len(max_distances) < len(widths):
        raise ValueError(f"max_distances has {len(max_distances)} entries for {len(widths)} widths")
    gap_thresh, min_snr, noise_perc = on_host([*map(without_gradient, (gap_thresh, min_snr, noise_perc))])
    if not 0 <= noise_perc <= 100:
        raise ValueError(f"noise_perc must be from 0 to 100, not {noise_perc}")
    wavelet = wavelet or ricker
    dtype = np.dtype(complex if np.iscomplexobj(host_array(wavelet(1, widths[0]))) else float)
    if library.dtype(x).kind not in "biufc" or library.dtype(x).char in "gG":
        x = library.astype(x, np.dtype(complex if library.dtype(x).kind == "c" else float))

    ridges = _Ridges(math.ceil(widths[0]) if gap_thresh is None else gap_thresh, dtype)
    with library.working_on(x):
        for number in reversed(range(len(widths))):
            row = library.astype(_summed_row(x, taps_of(wavelet, widths[number], x.shape[0])), dtype)
            columns = _maxima(row)
            ridges.extend(library.to_numpy(columns), library.to_numpy(row[columns]), max_distances[number])
        ends = ridges.ends(math.ceil(len(widths) / 4) if min_length is None else min_length)
        window = math.ceil(x.shape[0] / 20) if window_size is None else int(window_size)
        if len(ends) and window > 0:
            begins = np.maximum(ends["column"] - window // 2, 0)
            stops = np.minimum(ends["column"] + (window + 1) // 2, x.shape[0])
            with np.errstate(divide="ignore", invalid="ignore"):
                ends = ends[~(abs(ends["value"] / percentiles(row, begins, stops, noise_perc)) < min_snr)]
    return library.adopt(np.sort(ends["column"]) if len(ends) else np.empty(0), x)  # SciPy's dtypes


def _summed_row(x: Array, taps: NDArray[Any]) -> Array:
    """A row of `cwt` by direct sums. They leave flat stretches flat, where an FFT's roundings make maxima."""
    dtype = np.promote_types(library_of(x).dtype(x), taps.dtype)
    return upfirdn(x, taps, Polyphase(1, 1, (len(taps) - 1) // 2, x.shape[0], len(taps), 0, dtype))


def _maxima(row: Array) -> Array:
    library = library_of(row)
    if library.dtype(row).kind != "c":
        return argrelmax(row)[0]
    real, imag = library.xp.real(row), library.xp.imag(row)

    def exceeds(other: slice) -> Array:
        """NumPy's order of complex numbers."""
        return (real[1:-1] > real[other]) | ((real[1:-1] == real[other]) & (imag[1:-1] > imag[other]))

    return library.xp.nonzero(exceeds(slice(None, -2)) & exceeds(slice(2, None)))[0] + 1


class _Ridges:
    """Chains of maxima, oldest first. Only its latest maximum, its length and its gap matter to a ridge."""

    def __init__(self, most_gap: float, dtype: DType) -> None:
        self._most_gap = most_gap
        self._open = np.empty(0, [("column", "i8"), ("value", dtype), ("length", "i8"), ("gap", "i8")])
        self._closed: list[NDArray[Any]] = []

    def extend(self, columns: NDArray[Any], values: NDArray[Any], reach: float) -> None:
        """Each maximum of the next row joins the nearest ridge within reach, or else starts one."""
        ridges = self._open
        ridges["gap"] += 1
        joins = np.zeros(len(columns), bool)
        if len(ridges):
            nearest = self._nearest(columns)
            joins = abs(ridges["column"][nearest] - columns) <= reach
            ridges["length"] += np.bincount(nearest[joins], minlength=len(ridges))
            # Where several join one ridge, they are neighbours, and the last becomes its end.
            joiners = np.flatnonzero(joins)
            last = joiners[np.diff(nearest[joiners], append=-1) != 0]
            for field, update in (("column", columns[last]), ("value", values[last]), ("gap", 0)):
                ridges[field][nearest[last]] = update
        new = np.zeros(len(columns) - joins.sum(), ridges.dtype)
        new["column"], new["value"], new["length"] = columns[~joins], values[~joins], 1
        is_first_row = not len(ridges) and not any(map(len, self._closed))
        ridges = np.concatenate([ridges, new])
        closing = (ridges["gap"] > self._most_gap) & (not is_first_row)
        self._closed.append(ridges[closing])
        self._open = ridges[~closing]

    def ends(self, least_length: float) -> NDArray[Any]:
        ridges = np.concatenate([*self._closed, self._open])
        return ridges[ridges["length"] >= least_length]

    def _nearest(self, columns: NDArray[Any]) -> NDArray[Any]:
        """Of ridges that are equally near, the oldest."""
        places, oldest = np.unique(self._open["column"], return_index=True)
        after = np.searchsorted(places, columns)
        left, right = np.maximum(after - 1, 0), np.minimum(after, len(places) - 1)
        lead = abs(places[right] - columns) - abs(places[left] - columns)
        return oldest[np.where((lead > 0) | ((lead == 0) & (oldest[left] < oldest[right])), left, right)]
