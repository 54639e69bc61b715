"""Many independent Kalman filters, stepped together."""

import operator
from typing import Any

import numpy as np

from .._core.arrays import Array, DType
from .._core.precision import DOUBLE, SINGLE
from .._core.radar import Kalman
from .._interop import NUMPY, accepted, beside, library_of
from .._interop.any_array import native
from .._interop.uncompiled import uncompiled
from .._ops.kalman import kalman_predict, kalman_update
from ..signal._numbers import positive_count

_MOST_DIMENSION = 8192  # a filter's matrices together stay within 32-bit indices
_STATE, _VECTORS, _NOISES = ("x", "P"), ("x", "z", "u"), ("P", "Q", "R")


class _Matrices:
    """An attribute that is checked when it is assigned."""

    def __init__(self, meaning: str) -> None:
        self.__doc__ = meaning

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, filters: "KalmanFilter | None", owner: type | None = None) -> Any:
        return self if filters is None else filters._arrays[self._name]

    def __set__(self, filters: "KalmanFilter", value: Any) -> None:
        filters._assign(self._name, value)


class KalmanFilter:
    """`points` linear filters, each of `dim_x` states, `dim_z` measurements and `dim_u` control inputs.

    Assign the attributes: the state `x` and its covariance `P`, the transition `F`, the process noise `Q`,
    the control matrix `B`, the measurement matrix `H` and the measurement noise `R`. Each is shaped
    (points, rows, columns), or (rows, columns) for all filters alike, and is converted to `dtype`. A number
    for `P`, `Q` or `R` is that multiple of the identity. `z` is the last measurement.

    The filters start on the CPU, in NumPy arrays. The first CuPy array or torch tensor that they are given,
    as an attribute or an argument, moves every attribute to its kind and device. Once on a GPU they stay
    there, and host arrays are uploaded.
    """

    x = _Matrices("The state, a column of `dim_x`. Steps change it in place.")
    P = _Matrices("The covariance of the state. Steps change it in place.")
    F = _Matrices("The transition from one state to the next.")
    Q = _Matrices("The covariance of the noise that each transition adds.")
    B = _Matrices("What the control inputs add to the state, or None.")
    H = _Matrices("What a measurement sees of the state.")
    R = _Matrices("The covariance of a measurement's noise.")
    z = _Matrices("The last measurement, a column of `dim_z`.")
    _alpha_sq = _Matrices("cuSignal's name for the factor by which a prediction fades the memory.")

    def __init__(
        self, dim_x: int, dim_z: int, dim_u: int = 0, points: int = 1, dtype: Any = np.float32
    ) -> None:
        n, m, k = _dimension(dim_x, "dim_x", 1), _dimension(dim_z, "dim_z", 1), _dimension(dim_u, "dim_u", 0)
        self._points, self._dtype = positive_count(points, "points"), _real_dtype(dtype)
        self._shapes = {"x": (n, 1), "z": (m, 1), "u": (k, 1), "B": (n, k), "H": (m, n), "R": (m, m)}
        self._shapes |= {"P": (n, n), "F": (n, n), "Q": (n, n), "_alpha_sq": (1, 1)}
        self._arrays: dict[str, Array] = {"B": None}
        for name in ("x", "z", "H", "P", "F", "Q", "R", "_alpha_sq"):
            self._arrays[name] = matrices = np.zeros((self._points, *self._shapes[name]), self._dtype)
            if name not in ("x", "z", "H"):
                matrices[...] = np.eye(matrices.shape[1])

    @property
    def dim_x(self) -> int:
        """The number of states in each filter."""
        return self._shapes["x"][0]

    @property
    def dim_z(self) -> int:
        """The number of values in each filter's measurement."""
        return self._shapes["z"][0]

    @property
    def dim_u(self) -> int:
        """The number of control inputs to each filter."""
        return self._shapes["u"][0]

    @property
    def points(self) -> int:
        """The number of filters."""
        return self._points

    @uncompiled
    def predict(self, u: Any = None, B: Any = None, F: Any = None, Q: Any = None) -> None:
        """Step `x` to `F @ x + B @ u`, and `P` to `F @ P @ F.T + Q`, in place.

        Matrices given here replace the attributes for this call alone.
        """
        if u is not None and not self.dim_u:
            raise ValueError("u is given, but the filter was made with dim_u=0")
        if u is not None and B is None and self.B is None:
            raise ValueError("u needs the control matrix B; assign it, or pass it too")
        given = self._arguments(u=u, B=B, F=F, Q=Q)
        now = self._arrays | given
        B, u = (None, None) if u is None else (now["B"], self._adopted(now["u"]))
        params = Kalman(self._points, self.dim_x, 0 if u is None else self.dim_u, self._dtype)
        kalman_predict(now["x"], now["P"], now["F"], now["Q"], now["_alpha_sq"], B, u, params)

    @uncompiled
    def update(self, z: Any, R: Any = None, H: Any = None) -> None:
        """Correct `x` and `P`, in place and in Joseph's form, by a measurement for each filter.

        If `z` is None, nothing happens. Matrices given here replace the attributes for this call alone.
        """
        if z is None:
            return
        given = self._arguments(z=z, R=R, H=H)
        self._arrays["z"] = self._adopted(given.pop("z"))
        now = self._arrays | given
        params = Kalman(self._points, self.dim_x, self.dim_z, self._dtype)
        kalman_update(now["x"], now["P"], now["H"], now["R"], now["z"], params)

    def __copy__(self) -> "KalmanFilter":
        """A copy steps on its own, so it has its own state."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _arrays=dict(self._arrays))
        twin.x, twin.P = self.x[:], self.P[:]  # views, since assigning the same array does nothing
        return twin

    def _assign(self, name: str, value: Any) -> None:
        if value is self._arrays[name]:  # as after `filters.P *= 2`
            return
        if value is None and name != "B":
            raise TypeError(f"{name} must be an array, not None")
        matrices = None if value is None else self._adopted(self._arguments(**{name: value})[name])
        if name in _STATE:  # the steps write to these, so they are compact arrays of our own
            library = library_of(matrices)
            with library.working_on(matrices):
                every = library.xp.broadcast_to(matrices, (self._points, *self._shapes[name]))
                matrices = library.copy(every.reshape(-1)).reshape(every.shape)
        self._arrays[name] = matrices

    def _arguments(self, **values: Any) -> dict[str, Array]:
        """Those that are given, checked, in NumPy or like the state, which may have moved for them."""
        arrays = {name: self._checked(name, value) for name, value in values.items() if value is not None}
        for array in arrays.values():
            self._follow(array)
        return {name: beside(array, self._arrays["x"], self._dtype) for name, array in arrays.items()}

    def _checked(self, name: str, value: Any) -> Array:
        array, dtype = accepted(native(value), name)
        library, shape, (rows, columns) = library_of(array), tuple(array.shape), self._shapes[name]
        if dtype.kind == "c":
            raise TypeError(f"{name} must be real, but its dtype is {dtype}")
        if library.backend == "dask":
            raise NotImplementedError(
                f"{name} is a Dask array, which a filter cannot use; call .compute() first"
            )
        if library.tracks_gradient(array):
            raise NotImplementedError(f"{name} requires a gradient, which KalmanFilter lacks; detach it")
        if shape in ((self._points, rows, columns), (1, rows, columns), (rows, columns)):
            return array
        if shape == () and (name in _NOISES or rows == columns == 1):
            with library.working_on(array):
                return library.adopt(np.eye(rows), array) * array
        if name in _VECTORS and shape in ((self._points, rows), (rows,)):
            return array[..., None]
        if rows == columns == 1 and shape == (self._points,):
            return array[:, None, None]
        raise ValueError(
            f"{name} must be shaped {(self._points, rows, columns)}, or {(rows, columns)} "
            f"for all filters alike, not {shape}"
        )

    def _follow(self, array: Array) -> None:
        theirs, state = library_of(array), self._arrays["x"]
        ours = library_of(state)
        if theirs is NUMPY:
            return
        their_gpu, our_gpu = theirs.gpu(array), ours.gpu(state)
        if ours is NUMPY or (our_gpu is None and their_gpu is not None):
            self._arrays = {
                name: None if each is None else theirs.adopt(ours.to_numpy(each), array)
                for name, each in self._arrays.items()
            }
        elif their_gpu not in (None, our_gpu):
            raise ValueError(f"the filters are on GPU {our_gpu}, but were given an array on GPU {their_gpu}")

    def _adopted(self, array: Array) -> Array:
        state = self._arrays["x"]
        return library_of(state).adopt(array, state) if library_of(array) is NUMPY else array


def _dimension(value: Any, name: str, least: int) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= count <= _MOST_DIMENSION:
        raise ValueError(f"{name} must be from {least} to {_MOST_DIMENSION}, but is {count}")
    return count


def _real_dtype(name: Any) -> DType:
    """NumPy's, also for torch's dtypes, which print as "torch.float32"."""
    dtype = np.dtype(str(name).removeprefix("torch.") if type(name).__module__ == "torch" else name)
    if dtype not in (SINGLE, DOUBLE):
        raise TypeError(f"dtype must be float32 or float64, not {dtype}")
    return dtype
