"""The three arguments of every measurement, and the forms in which its results go back."""

from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.tallies import UNKNOWN, Choice, Rule, Statistic, Tally
from ..._interop import NUMPY, library_of
from ..._interop.host import host_array
from ..._ops.any_library import is_on_gpu
from ..._ops.lazy import chunked_alike, is_lazy, known
from ..._ops.tally import tally
from .._arguments import companion, image
from .._learned import constant

INTEGER, REAL = np.dtype(np.int64), np.dtype(np.float64)
_SINGLE = np.dtype(np.float32)


class Selection(NamedTuple):
    x: Array
    dtype: DType  # of the caller's input
    labels: Array | None
    entries: Array | None  # of the index, if they are listed
    choice: Choice
    shape: Shape  # of the index

    def measure(self, statistic: Statistic, dtype: DType, edges: Any = None, **details: Any) -> Array:
        """A row for each entry of the index."""
        # As in SciPy, where one group goes through NumPy's reductions and several are sorted.
        params = Tally(statistic, self.choice, dtype, spreads_nan=not self.shape, **details)
        return tally(self.x, self.labels, self.entries, params, edges)

    def shaped(self, numbers: Array) -> Any:
        """A number for each entry, in the index's shape."""
        if not self.shape:
            return numbers[0, ...][()]  # a scalar in NumPy, and elsewhere a 0-d array
        return numbers if len(self.shape) == 1 else numbers.reshape(self.shape)

    def points(self, coordinates: Array) -> Any:
        """One tuple for a single group. For several, a list of tuples in NumPy, and elsewhere the table."""
        if not self.shape:
            return tuple(coordinates[0])
        return list(map(tuple, coordinates)) if library_of(coordinates) is NUMPY else coordinates

    def parts(self) -> list["Selection"]:
        """Itself, or its real and its imaginary part."""
        if self.dtype.kind != "c":
            return [self]
        xp = library_of(self.x).xp
        return [self._replace(x=part(self.x)) for part in (xp.real, xp.imag)]


def select(input: Any, labels: Any, index: Any, allow_complex: bool = False) -> Selection:
    x, dtype = image(input, allow_complex=allow_complex)
    x = without_halves(x, dtype)
    if labels is None:
        return Selection(x, dtype, None, None, Choice(Rule.EVERYTHING), ())
    if is_lazy(x) or is_lazy(labels) or is_lazy(index):
        x, labels = lazy_pair(x, labels)
    labels, label_dtype = companion(constant(labels, "labels"), "labels", x)
    labels = without_halves(labels, label_dtype)
    if x.shape != labels.shape:
        shape = common_shape(x, labels)
        x, labels = (library_of(x).xp.broadcast_to(each, shape) for each in (x, labels))
    if index is None:
        return Selection(x, dtype, labels, None, Choice(Rule.POSITIVE), ())
    return Selection(x, dtype, labels, *_entries(index, x, label_dtype))


def common_shape(x: Array, labels: Array) -> Shape:
    try:
        return np.broadcast_shapes(x.shape, labels.shape)
    except ValueError:
        raise ValueError(
            f"the input's shape {tuple(x.shape)} and the labels' {tuple(labels.shape)} do not broadcast"
        ) from None


def lazy_pair(x: Array, labels: Any) -> tuple[Array, Array]:
    labels, _ = image(labels, "labels")
    common_shape(x, labels)
    return chunked_alike(x, labels)


def flat_lazy_index(index: Array) -> Array:
    """A lazy index with one axis. If it has just one already, its length may be unknown."""
    image(index._meta, "index")
    flat = index if index.ndim == 1 else image(index, "index")[0].rechunk(-1).reshape(-1)
    return without_halves(flat, flat.dtype)


def without_halves(x: Array, dtype: DType) -> Array:
    return library_of(x).astype(x, _SINGLE) if dtype.char == "e" else x


def _entries(index: Any, x: Array, label_dtype: DType) -> tuple[Array | None, Choice, Shape]:
    if is_lazy(index):
        flat = flat_lazy_index(index)
        return flat, Choice(Rule.LISTED, UNKNOWN if np.isnan(flat.size) else flat.size), index.shape
    if is_on_gpu(index) and is_on_gpu(x):  # where it stays, so that the host need not wait
        index, dtype = companion(constant(index, "index"), "index", x)
        with library_of(x).working_on(x):
            flat = without_halves(index if index.ndim == 1 else index.reshape(-1), dtype)
        return flat, Choice(Rule.LISTED, len(flat)), tuple(index.shape)
    if type(index) is float and label_dtype.kind == "f":  # a Python number takes the labels' precision
        with np.errstate(over="ignore"):
            index = label_dtype.type(index)
    elif type(index) is range:
        index = np.arange(index.start, index.stop, index.step)
    index, dtype = image(host_array(known(index, "index") if is_lazy(x) else index, "index"), "index")
    flat = without_halves(index.reshape(-1), dtype)
    if dtype.kind in "iu" and label_dtype.kind != "f" and flat.size:
        first, last = int(flat[0]), int(flat[-1])
        if first >= 0 and last - first == flat.size - 1 and last < 2**63 and (flat[1:] > flat[:-1]).all():
            return None, Choice(Rule.RANGE, flat.size, first), index.shape
    return flat, Choice(Rule.LISTED, flat.size), index.shape
