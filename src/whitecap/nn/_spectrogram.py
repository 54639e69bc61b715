"""A spectrogram whose window is a parameter."""

import sys
from typing import Any

import torch

from .. import signal, stream
from ..signal._design import scipy_design
from ..signal._spectra.tapers import checked_window, is_named
from ._coefficients import check_is_a_tensor, design_of, parameter


class Spectrogram(torch.nn.Module):
    """The third result of `signal.spectrogram`, whose arguments these are.

    In it, `axis` holds the frequencies and a new last axis the segments. The parameter `window` is frozen
    unless `trainable`.
    """

    def __init__(
        self,
        fs: float = 1.0,
        window: Any = ("tukey_periodic", 0.25),
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: Any = "constant",
        return_onesided: bool = True,
        scaling: str = "density",
        axis: int = -1,
        mode: str = "psd",
        *,
        trainable: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        window = window if is_named(window) else design_of(window, "window")
        window, length = checked_window(window, nperseg, sys.maxsize)
        window = scipy_design().get_window(window, length) if is_named(window) else window
        # As Python's own numbers, they are constants to torch.compile.
        self._options: dict[str, Any] = {
            "fs": float(fs),
            "noverlap": None if noverlap is None else int(noverlap),
            "nfft": None if nfft is None else int(nfft),
            "detrend": detrend,
            "return_onesided": bool(return_onesided),
            "scaling": scaling,
            "axis": axis,
            "mode": mode,
        }
        stream.Spectrogram(window=window, **self._options)  # bad arguments should fail here
        self.window = parameter(window, trainable, device, dtype)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        check_is_a_tensor(x)
        return signal.spectrogram(x, window=self.window, **self._options)[2]

    def extra_repr(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._options.items())
        return f"nperseg={len(self.window)}, {options}, trainable={self.window.requires_grad}"
