"""Modules whose parameter is the taps of an FIR filter."""

from typing import Any

import torch

from .. import signal
from ..signal._resampling_filter import checked_taps, is_taps, low_pass, lowest_terms
from ._coefficients import check_is_a_tensor, design_of, parameter


class FIR(torch.nn.Module):
    """A causal filter that keeps the signal's length: `signal.lfilter(taps, 1, x, axis)`.

    The parameter `taps` is frozen unless `trainable`.
    """

    def __init__(
        self, taps: Any, axis: int = -1, *, trainable: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self._axis = axis
        self.taps = parameter(checked_taps(design_of(taps, "taps"), "taps")[0], trainable, device, dtype)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        check_is_a_tensor(x)
        # Unlike lfilter, upfirdn never reads the taps on the host, which would wait for a GPU.
        full = signal.upfirdn(self.taps, x, axis=self._axis)
        return full.narrow(self._axis, 0, x.shape[self._axis])

    def extra_repr(self) -> str:
        return f"{len(self.taps)} taps, axis={self._axis}, trainable={self.taps.requires_grad}"


class ResamplePoly(torch.nn.Module):
    """A change of rate: `signal.resample_poly(x, up, down, axis, window, padtype)`.

    The parameter `taps` is the low-pass filter, with unit gain, and is frozen unless `trainable`. A list or
    an array as `window` is that filter itself. Equal rates copy the signal, and leave nothing to train.
    """

    def __init__(
        self,
        up: int,
        down: int,
        window: Any = ("kaiser", 5.0),
        axis: int = -1,
        *,
        padtype: str = "constant",
        trainable: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self._up, self._down = lowest_terms(up, down)
        self._axis, self._padtype = axis, padtype
        signal.resample_poly([], 1, 1, padtype=padtype)  # a bad padtype should fail here
        if not is_taps(window):
            window = [1] if self._up == self._down else low_pass(window, max(self._up, self._down))
        taps = checked_taps(design_of(window, "window"), "window")[0]
        self.taps = parameter(taps, trainable and self._up != self._down, device, dtype)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        check_is_a_tensor(x)
        return signal.resample_poly(x, self._up, self._down, self._axis, self.taps, self._padtype)

    def extra_repr(self) -> str:
        return (
            f"up={self._up}, down={self._down}, {len(self.taps)} taps, axis={self._axis}, "
            f"padtype={self._padtype!r}, trainable={self.taps.requires_grad}"
        )
