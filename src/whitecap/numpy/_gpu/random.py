"""`numpy.random`. A generator is one of NumPy's, which holds all the state and seeds each draw on the GPU."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

from ..._core.call_log import Call, Place
from . import sampling, transfers
from .function import Routed, described

_LEAST_ON_GPU = 2**16  # below this many values, the host has finished before the GPU is seeded
_NOT_DRAWS = ("bit_generator", "get_state", "seed", "set_state", "spawn")
_GLOBAL_STATE = np.random.normal.__self__  # type: ignore[attr-defined]


class _Draw(Routed):
    """A method of NumPy's generators. It is called with the generator first."""

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self._numpys)

    def _run(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.__name__ == "shuffle" and isinstance(kwargs.get("x", args[:2][-1]), transfers.SEQUENCES):
            return self._numpys(*args, **kwargs)  # the caller's own list, whatever it holds
        try:
            given = dict(self._signature.bind(*args, **kwargs).arguments)
            is_large = _count(given) >= _LEAST_ON_GPU and not transfers.is_forked
        except (TypeError, ValueError):  # NumPy will name the mistake
            is_large = False
        refusal = None
        if is_large and sampling.can_draw(self.__name__, given):
            try:
                result = transfers.on_gpu(functools.partial(sampling.draw, self.__name__), (), given)
            except (MemoryError, Warning):
                raise
            except Exception as error:
                refusal = described(error)
            else:
                call.place = Place.GPU
                return result
        result = transfers.on_host(self._numpys, args, kwargs, writes=True)
        if is_large and transfers.Found.GPU_ARRAY in transfers.survey((result, *given.values())):
            call.place = Place.HOST_FALLBACK
            self._warn_once(refusal)
        return result


def _count(given: dict[str, Any]) -> int:
    """How many values the call draws, or reads from one array."""
    size = given.get("size", given.get("args"))
    is_permutation = isinstance(given.get("x"), int | np.integer)
    return max(
        given["x"] if is_permutation else 0,
        0 if size is None else math.prod(sampling.shape_of(size)),
        *(value.size for value in given.values() if isinstance(value, np.ndarray | cupy.ndarray)),
    )


@functools.cache
def _draw(cls: type, name: str) -> _Draw:
    return _Draw(f"numpy.random.{'Generator.' * (cls is np.random.Generator)}{name}", getattr(cls, name))


def _drawing(cls: Any) -> Any:
    """Has each method of the class's NumPy base act on the instance's `_host`."""
    (base,) = cls.__bases__

    def delegate(name: str) -> Callable[..., Any]:
        function = getattr(base, name) if name in _NOT_DRAWS else _draw(base, name)
        return functools.wraps(getattr(base, name))(
            lambda self, *args, **named: function(self._host, *args, **named)
        )

    for name in dir(base):
        if not name.startswith("_") and name not in vars(cls) and callable(getattr(base, name)):
            setattr(cls, name, delegate(name))
    return cls


# The host generator is an object apart, since NumPy's methods call one another and count on host arrays.
@_drawing
class Generator(np.random.Generator):
    """NumPy's `Generator`, giving arrays on the GPU."""

    def __init__(self, bit_generator: Any) -> None:
        super().__init__(bit_generator)
        self._host = np.random.Generator(bit_generator)

    def spawn(self, n_children: int) -> list[Any]:
        return [Generator(child) for child in self.bit_generator.spawn(n_children)]

    def __reduce__(self) -> Any:
        return Generator, (self.bit_generator,)


@_drawing
class RandomState(np.random.RandomState):
    """NumPy's `RandomState`, giving arrays on the GPU."""

    def __init__(self, seed: Any = None) -> None:
        self._host = np.random.RandomState(transfers.download(seed))
        super().__init__(self._host._bit_generator)

    def __reduce__(self) -> Any:
        return RandomState, (), self._host

    def __setstate__(self, host: Any) -> None:
        self._host = host


@functools.wraps(np.random.default_rng, assigned=("__doc__",))
def default_rng(seed: Any = None) -> Generator:
    if isinstance(seed, Generator):
        return seed
    return Generator(np.random.default_rng(transfers.download(seed)).bit_generator)


def counterpart(name: str, theirs: Any) -> Any:
    if name in ("Generator", "RandomState", "default_rng"):
        return globals()[name]
    name = "random_sample" if name in ("ranf", "sample") else name
    if name in _NOT_DRAWS or name.startswith("_") or not hasattr(np.random.RandomState, name):
        return theirs
    return functools.wraps(theirs)(functools.partial(_draw_globally, name))


def _draw_globally(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return _draw(np.random.RandomState, name)(_GLOBAL_STATE, *args, **kwargs)
