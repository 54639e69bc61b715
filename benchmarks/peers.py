"""The libraries that users have today. Each gives a call to time, or raises if it cannot do the row."""

from collections.abc import Callable
from typing import Any

from .rows import Row

Call = Callable[[], Any]


def _scipy(row: Row, x: Any, h: Any) -> Call:
    import scipy.signal

    return lambda: row.call(scipy.signal, x, h)


def _soxr(row: Row, x: Any, h: Any) -> Call:
    import soxr

    frames = x if row.options["axis"] == 0 else x.T
    return lambda: soxr.resample(frames, row.down, row.up, quality="LQ")


def _cupyx(row: Row, x: Any, h: Any) -> Call:
    import cupyx.scipy.signal

    return lambda: row.call(cupyx.scipy.signal, x, h)


def _torchaudio(row: Row, x: Any, h: Any) -> Call:
    import torch
    import torchaudio

    tensor = torch.from_dlpack(x).movedim(row.options["axis"], -1)
    resample = torchaudio.transforms.Resample(row.down, row.up, dtype=tensor.dtype).to(tensor.device)
    return lambda: resample(tensor.contiguous())


PEERS = {"cpu": {"scipy": _scipy, "soxr": _soxr}, "cuda": {"cupyx": _cupyx, "torchaudio": _torchaudio}}
