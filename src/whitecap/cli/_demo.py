"""`whitecap demo`."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from ._device import Device, DeviceChoice, DeviceOption, Gpu, open_device
from ._machine import available_memory, describe_cpu
from ._messages import CommandError

_UP, _DOWN, _WINDOW = 2, 3, ("kaiser", 0.5)
_SAMPLES = {"GPU": 10**8, "CPU": 10**7}
_FEWEST_SAMPLES = 10**4
_HOST_BYTES_A_SAMPLE = 40  # the chirp, both results, one more being timed, and room to spare
_TOLERANCE = 1e-13  # float64 rounding over a sum of 31 products of size 1 or less
_MOST_RUNS, _SECONDS_FOR_RUNS = 20, 1.0


class _Comparison(NamedTuple):
    samples: int
    our_seconds: float
    scipy_seconds: float
    largest_difference: float


def demo(choice: DeviceOption = DeviceChoice.AUTO) -> None:
    """Resample a chirp, check the result against SciPy's, and print both times."""
    from .._interop import probe

    device = open_device(choice)
    if isinstance(device, Gpu):
        print(f"Device    GPU: {probe.gpu_descriptions()[0]}")
    else:
        print(f"Device    CPU: {describe_cpu()}")
        if choice is DeviceChoice.AUTO:
            print("          (`whitecap info` says why no GPU is usable)")
    print(f"Call      resample_poly(x, {_UP}, {_DOWN}, window={_WINDOW})", flush=True)
    result = _compare_at_largest_size(device)
    shrunk = "" if result.samples == _SAMPLES[device.name] else " (fewer than usual: memory is short)"
    print(f"Input     a chirp of {result.samples:,} float64 samples, already on the {device.name}{shrunk}")
    print(f"whitecap  {result.our_seconds * 1e3:,.2f} ms")
    speed_up = result.scipy_seconds / result.our_seconds
    print(f"SciPy     {result.scipy_seconds * 1e3:,.2f} ms, {speed_up:,.1f} times as long", flush=True)
    if not result.largest_difference <= _TOLERANCE:  # a NaN fails too
        raise CommandError(
            f"the result differs from SciPy's by {result.largest_difference:.1e}; "
            f"rounding explains at most {_TOLERANCE:.0e}"
        )
    print(f"Check     equal to SciPy's result (largest difference {result.largest_difference:.1e})")


def _compare_at_largest_size(device: Device) -> _Comparison:
    samples = _SAMPLES[device.name]
    if (memory := available_memory()) is not None:
        samples = max(min(samples, memory // _HOST_BYTES_A_SAMPLE), _FEWEST_SAMPLES)
    while True:
        try:
            return _compare(device, samples)
        except MemoryError:  # CuPy's is one too
            samples //= 2
            if samples < _FEWEST_SAMPLES:
                raise


def _compare(device: Device, samples: int) -> _Comparison:
    import numpy as np
    import scipy.signal

    from .. import signal

    chirp = _chirp(samples)
    resident = device.upload(chirp)

    def ours() -> Any:
        resampled = signal.resample_poly(resident, _UP, _DOWN, window=_WINDOW)
        device.synchronise()
        return resampled

    def scipys() -> Any:
        return scipy.signal.resample_poly(chirp, _UP, _DOWN, window=_WINDOW)

    # These first calls are also the warm-up.
    actual, expected = device.download(ours()), scipys()
    if actual.shape != expected.shape:
        raise CommandError(f"the result has shape {actual.shape}, and SciPy's has {expected.shape}")
    expected -= actual
    largest_difference = float(np.abs(expected, out=expected).max())
    del actual, expected
    return _Comparison(samples, _best_seconds(ours), _best_seconds(scipys), largest_difference)


def _chirp(samples: int) -> Any:
    """cos(-t^2 / 6) for t in [0, 10), built in one buffer."""
    import numpy as np

    values = np.linspace(0, 10, samples, endpoint=False)
    values *= values
    values /= -6
    return np.cos(values, out=values)


def _best_seconds(call: Callable[[], Any]) -> float:
    times: list[float] = []
    while len(times) < _MOST_RUNS and sum(times) < _SECONDS_FOR_RUNS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)
