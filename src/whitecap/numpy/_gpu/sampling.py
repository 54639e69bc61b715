"""Large random draws, by CuPy's `RandomState`. Arguments have the names that NumPy's methods give them."""

import functools
import math
import operator
import threading
from typing import Any

import cupy
import numpy as np

from ..._core.arrays import Array, Shape
from . import transfers
from .transfers import Found, upload

# Each value is drawn apart from the others, and CuPy's method has NumPy's name and parameters.
_DISTRIBUTIONS = {
    "beta", "binomial", "chisquare", "exponential", "f", "gamma", "geometric", "gumbel", "hypergeometric",
    "laplace", "logistic", "lognormal", "logseries", "negative_binomial", "noncentral_chisquare",
    "noncentral_f", "normal", "pareto", "poisson", "power", "randint", "random_sample", "rayleigh",
    "standard_cauchy", "standard_exponential", "standard_gamma", "standard_normal", "standard_t",
    "triangular", "uniform", "vonmises", "wald", "weibull", "zipf",
}  # fmt: skip
_SYNONYMS = {
    "integers": "randint",
    "rand": "random_sample",
    "randn": "standard_normal",
    "random": "random_sample",
}
_MOST_ORDERED_FOR_A_CHOICE = 64
_lock = threading.Lock()


def shape_of(size: Any) -> Shape:
    return tuple(map(operator.index, size)) if np.iterable(size) else (operator.index(size),)


def can_draw(name: str, given: dict[str, Any]) -> bool:
    is_known = _SYNONYMS.get(name, name) in _DISTRIBUTIONS or name in _SELECTIONS
    written = given.get("x") if name == "shuffle" else given.get("out")
    is_written_on_gpu = written is None or isinstance(written, cupy.ndarray)
    return (
        is_known
        and is_written_on_gpu
        and transfers.survey(given.values()) <= {Found.GPU_ARRAY, Found.HOST_ARRAY}
    )


def draw(name: str, /, **given: Any) -> Any:
    host = given.pop("self")
    with _lock:
        state = _state(cupy.cuda.runtime.getDevice())
        state.seed(int.from_bytes(host.bytes(7), "little"))
        if name in _SELECTIONS:
            return _SELECTIONS[name](state, **given)
        if name in ("rand", "randn"):
            return getattr(state, _SYNONYMS[name])(shape_of(given["args"]))
        return _distributed(
            state, getattr(_trial_generator(isinstance(host, np.random.RandomState)), name), **given
        )


@functools.cache
def _state(_gpu: int) -> Any:
    """Philox is counter-based, so seeding it again costs little."""
    return cupy.random.RandomState(0, method=cupy.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)


@functools.cache
def _trial_generator(is_legacy: bool) -> Any:
    return np.random.RandomState(0) if is_legacy else np.random.default_rng(0)


def _distributed(state: Any, trial: Any, size: Any = None, out: Any = None, **given: Any) -> Array:
    settings = {name: given.pop(name) for name in ("dtype", "endpoint", "method") if name in given}
    given = {
        name: value if value is None or np.isscalar(value) else upload(value) for name, value in given.items()
    }
    shapes = [getattr(value, "shape", ()) for value in (*given.values(), out)]
    shape = np.broadcast_shapes(*shapes) if size is None else shape_of(size)
    if np.broadcast_shapes(shape, *shapes) != shape:
        raise ValueError("the parameters do not broadcast to the size")
    # CuPy checks few parameters. NumPy checks their extremes here, and shows the result's dtype.
    for extreme in ("min", "max"):
        numbers = {
            k: getattr(v, extreme)().item() if isinstance(v, cupy.ndarray) else v for k, v in given.items()
        }
        dtype = trial(**numbers, **settings, size=1).dtype
    name = _SYNONYMS.get(trial.__name__, trial.__name__)
    if name == "randint":
        low, high = (0, given["low"]) if given.get("high") is None else (given["low"], given["high"])
        given = {"low": int(low), "high": int(high) + bool(settings.get("endpoint"))}
    result = getattr(state, name)(**given, size=shape, dtype=dtype)
    if out is None:
        return result
    cupy.copyto(out, result, casting="no")
    return out


def _permutation(state: Any, x: Any, axis: int = 0) -> Array:
    if isinstance(x, int | np.integer):
        return state.random_sample(int(x)).argsort()  # doubles all but never tie
    x = upload(x)
    return x.take(_permutation(state, x.shape[axis]), axis)


def _shuffle(state: Any, x: Array, axis: int = 0) -> None:
    x[...] = _permutation(state, x, axis)


def _choice(
    state: Any,
    a: Any,
    size: Any = None,
    replace: bool = True,
    p: Any = None,
    axis: int = 0,
    shuffle: bool = True,
) -> Array:
    population = None if isinstance(a, int | np.integer) else upload(a)
    length = int(a) if population is None else population.shape[axis]
    shape = () if size is None else shape_of(size)
    count = math.prod(shape)
    if p is not None:
        chosen = _weighted_choice(state, upload(p), length, count, replace)
    elif replace:
        chosen = state.randint(0, length, count)
    elif count > length:
        raise ValueError("the population is smaller than the sample")
    elif population is None and length > _MOST_ORDERED_FOR_A_CHOICE * count:
        raise NotImplementedError("a choice without replacement would order far more than it draws")
    else:
        chosen = _permutation(state, length)[:count]
    chosen = chosen.reshape(shape)
    return chosen if population is None else population.take(chosen, axis)


def _weighted_choice(state: Any, p: Array, length: int, count: int, replace: bool) -> Array:
    if not replace:
        raise NotImplementedError("a weighted choice needs replacement")
    bounds = p.cumsum(dtype=np.float64)
    if p.shape != (length,) or not float(p.min()) >= 0 or not abs(float(bounds[-1]) - 1) < 1e-8:
        raise ValueError("p is not exactly a distribution over the population")
    return cupy.searchsorted(bounds / bounds[-1], state.random_sample(count), side="right")


_SELECTIONS: dict[str, Any] = {"choice": _choice, "permutation": _permutation, "shuffle": _shuffle}
