"""Launches `covariance` on the GPU."""

from ..._core.arrays import Array, DType
from ..._core.integers import ceil_div, round_up
from . import radar_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import WARP, Launch
from .segment_steps import addresses, launch_plainly, signal_fields
from .signal import cpp_type, readable, words

_FILE = "covariance.cu"
_THREADS, _ROWS_A_THREAD, _SIDES = 256, 4, (1, 2, 4, 8)
_STAGE = 2048  # samples, of all a square's rows together
_MOST_PADDING = 4  # of a staged row


def covariance(out: Array, x: Array, dtype: DType) -> None:
    x, lines = readable(x, x.ndim - 1)
    sensors, limits = x.shape[-2], runtime.limits()
    side = next((side for side in _SIDES if _ROWS_A_THREAD * side >= sensors), _SIDES[-1])
    rows, matrices = _ROWS_A_THREAD * side, lines.total // sensors
    bands = ceil_div(sensors, rows)
    squares, copies, stage = bands * (bands + 1) // 2, min(bands, 2), _STAGE
    if copies * (stage + _MOST_PADDING * rows) * dtype.itemsize > limits.shared_bytes:
        stage //= 2
    shares = max(tuning.COVARIANCE_BLOCKS_PER_PROCESSOR * limits.processors // (matrices * squares), 1)
    share_length = round_up(ceil_div(lines.length, shares), stage // rows)
    shares = ceil_div(lines.length, share_length)

    partial = runtime.empty((matrices, shares, sensors, sensors + 1), dtype)
    job = signal_fields(x, lines) + words(sensors, squares, shares, share_length) + addresses(partial, out)
    types = f"{cpp_type(x.dtype)}, {cpp_type(dtype)}"
    instance = Instance(_FILE, f"sum_products<{types}, {_THREADS}, {side}, {stage}>")
    shared_bytes = copies * (stage + _MOST_PADDING * rows) * dtype.itemsize
    runtime.launch(Launch(instance, matrices * shares * squares, _THREADS, shared_bytes), job)
    lanes = WARP if shares >= tuning.COVARIANCE_LEAST_SHARES_FOR_A_WARP else 1
    launch_plainly(_FILE, f"join_shares<{types}, {lanes}>", out.size * lanes, job)
