"""Radar. The target is to beat CuPy's namesake or, where it has none, the formula in its array code."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import radar_formulas as formulas
from ..namesakes import Data
from ..row import ELEMENTS, Array, Maker, Row, gaussian, noise

_latest_filters: list[Any] = [None, None]  # a row's first input, and the filters made for it


def _row(
    name: str,
    call: Callable[..., Any],
    inputs: tuple[Maker, ...],
    formula: Callable[..., Any],
    in_cupy: bool = True,
    **changes: Any,
) -> Row:
    def peer(*arrays: Any) -> Callable[[], Any]:
        return functools.partial(formula, *arrays)

    peers = {"cpu": {"numpy": peer}, "cuda": {} if in_cupy else {"cupy": peer}}
    changes = {"reference": formula, "in_cupy": in_cupy, "package": "radar"} | changes
    return Row(name, call, inputs, {"cuda": 1}, peers, **changes)


def _compressing(name: str, samples: int, taps: int, dtype: str = "c8", **options: Any) -> Row:
    return _row(
        name,
        lambda radar, x, template: radar.pulse_compression(x, template, **options),
        (noise(dtype, -1, samples), noise(dtype, taps)),
        functools.partial(formulas.pulse_compression, **options),
    )


def _across_pulses(name: str, pulses: int, dtype: str = "c8", nfft: int | None = None) -> Row:
    return _row(
        name,
        lambda radar, x: radar.pulse_doppler(x, "hamming", nfft),
        (noise(dtype, pulses, -1),),
        lambda x: formulas.pulse_doppler(x, "hamming", nfft),
    )


def _ambiguous(name: str, on_gpu: int, on_cpu: int, pulses: int = 1) -> Row:
    return _row(
        name,
        lambda radar, x, *y: radar.ambgfun(x, 1, 1, *y),
        (lambda device: gaussian((on_gpu if device == "cuda" else on_cpu,), "c8"),) * pulses,
        formulas.ambgfun,
        in_cupy=False,
    )


def _detecting(name: str, make: Maker, guards: Any, references: Any) -> Row:
    """Only thresholds are checked, since a last bit may tip a detection."""

    def formula(power: Array) -> Array:
        return formulas.cfar_by_boxes(power, guards, references)[0]

    return _row(
        name,
        lambda radar, power: radar.ca_cfar(power, guards, references)[0],
        (lambda device: np.square(make(device)),),
        formula,
        reference=lambda power: formula(power.astype("f8")).astype(power.dtype),
    )


def _steering(name: str, sensors: int) -> Row:
    inputs = noise("c8", sensors, -1), noise("c8", sensors)
    return _row(name, lambda radar, x, sv: radar.mvdr(x, sv), inputs, formulas.mvdr, roundings=1000)


def _tracking(name: str, n: int, m: int, dtype: str = "f4") -> Row:
    """A prediction and an update, with a model for each filter. Each call steps the same filters on."""

    def matrices(rows: int, columns: int, diagonal: float, spread: float = 0) -> Maker:
        def make(device: str) -> Array:
            scatter = gaussian((ELEMENTS[device] // (4 * n * n), rows, columns), dtype)
            return spread * scatter + diagonal * np.eye(rows, columns, dtype=dtype)

        return make

    def step(radar: Any, *arrays: Any) -> tuple[Any, Any]:
        if _latest_filters[0] is not arrays[0]:
            filters = radar.KalmanFilter(n, m, points=len(arrays[0]), dtype=dtype)
            filters.x, filters.P, filters.F, filters.Q, filters.H, filters.R = arrays[:-1]
            _latest_filters[:] = arrays[0], filters
        filters = _latest_filters[1]
        filters.predict()
        filters.update(arrays[-1])
        return filters.x, filters.P

    def formula(x: Any, P: Any, F: Any, Q: Any, H: Any, R: Any, z: Any) -> tuple[Any, Any]:
        return formulas.kalman_update(*formulas.kalman_predict(x, P, F, Q), z, H, R)

    state = matrices(n, 1, 0, 1), matrices(n, n, 1)
    model = matrices(n, n, 0.5, 0.1 / n), matrices(n, n, 1), matrices(m, n, 1, 0.1), matrices(m, m, 1)
    return _row(name, step, (*state, *model, matrices(m, 1, 0, 1)), formula, in_cupy=False)


def _filtered(radar: Any, data: Data) -> Any:
    filters = radar.KalmanFilter(4, 2, points=data("f4", -1, 4, 4).shape[0])
    filters.F, filters.H = data("f4", -1, 4, 4), np.eye(2, 4)
    filters.predict()
    filters.update(data("f4", filters.points, 2, 1))
    return filters.x


def _rates(field: Any) -> Any:
    return 1 / (abs(field.astype("f8")) + 2)


HEADLINE = [
    _compressing("pulse_compression", 4096, 512, normalize=True, window="hamming"),
    _across_pulses("pulse_doppler", 128),
    _ambiguous("ambgfun", 4096, 1024),
    _detecting("ca_cfar", noise("f4", -1, 4096), (2, 2), (8, 8)),
    _steering("mvdr", 16),
    _tracking("kalman", 4, 2),
]
FAMILIES = [
    _compressing("pulse_compression: 1000 samples", 1000, 100),
    _compressing("pulse_compression: 100003 samples, a prime", 100_003, 1000),
    _compressing("pulse_compression: 16384 samples and taps", 16384, 16384),
    _compressing("pulse_compression: 65536 samples, 30000 taps", 65536, 30000),
    _compressing("pulse_compression: complex128, padded", 3000, 256, "c16", nfft=4096),
    _across_pulses("pulse_doppler: 16 pulses", 16),
    _across_pulses("pulse_doppler: 100 pulses", 100),
    _across_pulses("pulse_doppler: 127 pulses, a prime", 127),
    _across_pulses("pulse_doppler: 1024 pulses", 1024),
    _across_pulses("pulse_doppler: complex128, padded", 200, "c16", 256),
    _ambiguous("ambgfun: two pulses", 3000, 700, pulses=2),
    _ambiguous("ambgfun: a long pulse", 8192, 2048),
    _detecting("ca_cfar: one line", noise("f4", -1), 4, 16),
    _detecting("ca_cfar: one line, 500 reference cells", noise("f4", -1), 20, 500),
    _detecting("ca_cfar: 65 rows, small window", noise("f4", 65, -1), (1, 1), (2, 3)),
    _detecting("ca_cfar: large window", noise("f4", -1, 3001), (8, 8), (32, 32)),
    _steering("mvdr: 4 sensors", 4),
    _steering("mvdr: 64 sensors", 64),
    _steering("mvdr: 256 sensors", 256),
    _tracking("kalman: 6 states, float64", 6, 3, "f8"),
    _tracking("kalman: 8 states", 8, 4),
    _tracking("kalman: 16 states", 16, 8),
]
NAMESAKES = {
    "radar.ambgfun": lambda radar, data: radar.ambgfun(data("c8", 500), 1, 1),
    "radar.ca_cfar": lambda radar, data: radar.ca_cfar(data("f4", -1, 1000), (2, 2), (8, 8)),
    "radar.cfar_alpha": lambda radar, data: radar.cfar_alpha(data.derived("rates", _rates, -1), 16),
    "radar.KalmanFilter": _filtered,
    "radar.mvdr": lambda radar, data: radar.mvdr(data("c8", 16, -1), data("c8", 16)),
    "radar.pulse_compression": lambda radar, data: radar.pulse_compression(
        data("c8", -1, 1000), data("c8", 100)
    ),
    "radar.pulse_doppler": lambda radar, data: radar.pulse_doppler(data("c8", 100, -1), "hamming"),
}
