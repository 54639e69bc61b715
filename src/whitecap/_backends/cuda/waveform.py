"""Launches `waveform` on the GPU."""

import functools
import struct
from collections.abc import Callable
from typing import Any

from ..._core.arrays import Array, DType
from ..._core.integers import ceil_div
from ..._core.primitive import Primitive
from ..._core.waveforms import MOST_CONSTANTS, Law, Waveform
from . import fourier_tuning as tuning
from . import run, runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type

_pack_head = struct.Struct("=5Qd").pack
_SWEEPS = Law.POLYNOMIAL, Law.EXPONENTIAL, Law.HYPERBOLIC


def waveform(out: Array, t: Array, setting: Any, p: Waveform) -> None:
    t, address = runtime.compact(t), runtime.address
    launch, constants = _plan(t.size, t.dtype, p)
    quadrature = envelope = settings = 0
    if type(out) is tuple:
        quadrature, envelope = address(out[1]) * p.with_quadrature, address(out[-1]) * p.with_envelope
        out = out[0]
    if type(setting) is not float:
        varying = runtime.compact(setting)
        settings, setting = address(varying), 0
    runtime.launch(
        launch, _pack_head(address(t), settings, address(out), quadrature, envelope, setting) + constants
    )


def prepare(
    primitive: Primitive[Waveform], t: Array, setting: float, p: Waveform
) -> Callable[[Array], Array] | None:
    described = primitive.result(t.shape, p)
    if isinstance(described, list) or 0 in described[0]:
        return None
    (shape, dtype), (launch, constants) = described, _plan(t.size, t.dtype, p)

    def sample(t: Array) -> Array:
        if runtime.device_of(t) is not runtime.ALREADY_THERE:
            return run(primitive, (t, setting), p)
        t, out = runtime.compact(t), runtime.empty(shape, dtype)
        runtime.launch(
            launch, _pack_head(runtime.address(t), 0, runtime.address(out), 0, 0, setting) + constants
        )
        return out

    return sample


@functools.lru_cache(maxsize=256)
def _plan(count: int, stored: DType, p: Waveform) -> tuple[Launch, bytes]:
    law = f"Sweep<{p.law.value}, {str(p.is_complex).lower()}>" if p.law in _SWEEPS else p.law.value
    kernel = f"waveform<{law}, {cpp_type(stored)}, {cpp_type(p.dtype)}, {tuning.WAVEFORM_OUTPUTS}>"
    if p.points is not None:
        kernel, count = f"wavelet<{law}, {tuning.WAVEFORM_OUTPUTS}>", p.points
    blocks = ceil_div(count, tuning.THREADS * tuning.WAVEFORM_OUTPUTS)
    unused = [0] * (MOST_CONSTANTS - len(p.constants))
    return (
        Launch(Instance("waveform.cu", kernel), blocks, tuning.THREADS),
        struct.pack(f"=2q{MOST_CONSTANTS}d", count, len(p.constants), *p.constants, *unused),
    )
