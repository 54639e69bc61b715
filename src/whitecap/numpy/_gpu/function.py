"""A NumPy function that runs on the GPU if CuPy can do the call, and otherwise on the host."""

import functools
import pkgutil
import threading
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

from ..._core import call_log
from ..._core.call_log import Call, Place
from ..._core.warning import warn
from . import transfers
from .parameters import Parameters
from .transfers import Found


class Routed:
    """Has `_run` do each call, and times it for a report."""

    __name__: str

    def __init__(self, name: str, numpys: Callable[..., Any]) -> None:
        self._name, self._numpys = name, numpys
        self._unwarned = threading.Lock()
        functools.update_wrapper(self, numpys, updated=())

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if call_log.active is None:
            return self._run(Call(), args, kwargs)
        with call_log.active.timing(self._name, call := Call(), cupy.cuda.runtime.deviceSynchronize):
            return self._run(call, args, kwargs)

    def _run(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _warn_once(self, refusal: str | None) -> None:
        if self._unwarned.acquire(blocking=False):
            cause = f"CuPy refused this call ({refusal})" if refusal else "CuPy lacks it"
            warn(f"{self._name} runs on the host, with copies to and from the GPU, since {cause}")

    def __reduce__(self) -> tuple[Any, ...]:
        module, _, name = self._name.partition(".")
        return pkgutil.resolve_name, (f"whitecap.{module}:{name}",)

    def __repr__(self) -> str:
        return f"<whitecap.{self._name}>"


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()):.120}"


class Function(Routed):
    def __init__(
        self,
        name: str,
        numpys: Callable[..., Any],
        cupys: Callable[..., Any] | None,
        parameters: Parameters | None = None,
        *,
        creates: bool = False,
        is_in_place: bool = False,
        keeps_zero_axes: bool = False,
    ) -> None:
        """One that `creates` takes only sizes. One that `is_in_place` needs its first array itself."""
        super().__init__(name, numpys)
        self._cupys, self._parameters = cupys, parameters or Parameters.of(numpys, cupys)
        self._creates, self._is_in_place, self._keeps_zero_axes = creates, is_in_place, keeps_zero_axes

    def _run(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        found = transfers.survey((*args, *kwargs.values()))
        if Found.DEFERRED in found:
            return transfers.on_gpu(self._numpys, args, kwargs)
        if Found.HOST_ONLY in found or transfers.is_forked or self._writes_to_host(found, args, kwargs):
            call.place = Place.HOST_FALLBACK if Found.GPU_ARRAY in found else None
            return transfers.on_host(self._numpys, args, kwargs, writes=True)
        refusal = None
        if self._cupys:
            if not found and not self._creates:  # numbers and lists, which are on the host already
                return transfers.mapped(self._numpys(*args, **kwargs), transfers.sent_to_gpu)
            # Numbers stay numbers if they can, since only then does NumPy's promotion overlook their types.
            for attempt in (self._with_numbers, self._with_arrays):
                try:
                    result = transfers.on_gpu(attempt, args, kwargs, keeps_zero_axes=self._keeps_zero_axes)
                except (MemoryError, Warning):
                    raise
                except Exception as error:  # CuPy refuses with errors of many types
                    refusal = refusal or described(error)
                else:
                    call.place = Place.GPU
                    return result
        result = transfers.on_host(self._numpys, args, kwargs, writes=True)  # raises, if the user erred
        if Found.GPU_ARRAY in found or Found.GPU_ARRAY in transfers.survey([result]):
            call.place = Place.HOST_FALLBACK
            self._warn_once(refusal)
        return result

    def _with_numbers(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._cupys_result(*self._parameters.for_cupy(args, kwargs, uploads_numbers=False))

    def _with_arrays(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._cupys_result(*self._parameters.for_cupy(args, kwargs, uploads_numbers=True))

    def _cupys_result(self, args: list[Any], kwargs: dict[str, Any]) -> Any:
        assert self._cupys
        return self._cupys(*args, **kwargs)

    def _writes_to_host(self, found: set[Found], args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        if Found.HOST_ARRAY not in found:
            return False
        return any(
            Found.HOST_ARRAY in transfers.survey([value])
            for place, (name, value) in enumerate(self._parameters.named(args, kwargs))
            if name == "out" or (place == 0 and self._is_in_place)
        )


class HostFunction(Routed):
    """One whose work is on the host by nature, such as reading a file, so that it needs no warning."""

    def _run(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return transfers.on_host(self._numpys, args, kwargs, writes=False)


class Inquiry(Routed):
    """One that looks only at shapes and dtypes."""

    def _run(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self._numpys(*transfers.mapped(args, _outline), **transfers.mapped(kwargs, _outline))


def _outline(value: Any) -> Any:
    return (
        np.broadcast_to(np.empty((), value.dtype), value.shape) if isinstance(value, cupy.ndarray) else value
    )
