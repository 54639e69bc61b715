"""Second-order sections that no step of training can make unstable."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .. import signal
from ..signal._recursive.arguments import checked_sections
from ._coefficients import check_is_a_tensor, design_of, parameter

# No pole lies further out. Rounding to doubles moves a double pole by about 2e-8, which leaves it inside.
# Saved parameters depend on this number.
_RADIUS = 1 - 1e-7


class SOS(torch.nn.Module):
    """A recursive filter, `signal.sosfilt(sos, x, axis)`, that is stable for any values of its parameters.

    The parameters, `numerators` and `denominators`, are frozen unless `trainable`. They are in a form that
    single precision holds well, and the property `sos` gives the sections that they stand for. The recursion
    runs in double precision; the result has the common dtype of x, the parameters and float32.
    """

    exponents: torch.Tensor

    def __init__(
        self, sos: Any, axis: int = -1, *, trainable: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        sections = checked_sections(design_of(sos, "sos"))
        if sections.dtype.kind == "c" or getattr(dtype, "is_complex", False):
            raise TypeError("the sections of SOS must be real; the signal may be complex")
        self._axis = axis
        # A design may put a gain of 1e-20 in one section, which any step of training would swamp.
        exponents = np.frexp(np.abs(sections[:, :3]).max(axis=1))[1]
        b0, b1, b2 = np.ldexp(sections[:, :3], -exponents[:, None]).T
        # The gains at both ends of the band would be lost in rounding b, if zeros lie near them.
        self.numerators = parameter(np.c_[b0 + b1 + b2, b0 - b1 + b2, b0 - b2], trainable, device, dtype)
        self.denominators = parameter(np.arctanh(_reflections(sections)), trainable, device, dtype)
        self.register_buffer("exponents", torch.tensor(exponents, dtype=torch.int64, device=device))

    @property
    def sos(self) -> torch.Tensor:
        """The present sections in SciPy's layout, in float64. Gradients flow through it."""
        scaled = self.numerators.double() * torch.exp2(self.exponents.double())[:, None]
        at_zero, at_nyquist, odd = scaled.unbind(1)
        even = (at_zero + at_nyquist) / 2
        k1, k2 = torch.tanh(self.denominators.double()).unbind(1)
        b = (even + odd) / 2, (at_zero - at_nyquist) / 2, (even - odd) / 2
        return torch.stack([*b, torch.ones_like(k1), _RADIUS * k1 * (1 + k2), _RADIUS**2 * k2], dim=1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        check_is_a_tensor(x)
        dtype = torch.promote_types(x.dtype, torch.promote_types(self.numerators.dtype, torch.float32))
        return signal.sosfilt(self.sos, x, self._axis).to(dtype)

    def extra_repr(self) -> str:
        trainable = self.numerators.requires_grad or self.denominators.requires_grad
        return f"{len(self.numerators)} sections, axis={self._axis}, trainable={trainable}"


def _reflections(sections: NDArray[Any]) -> NDArray[Any]:
    """Two coefficients a section, which lie between -1 and 1 just if its poles lie within the radius."""
    a1, k2 = sections[:, 4] / _RADIUS, sections[:, 5] / _RADIUS**2
    for number in np.flatnonzero((np.abs(k2) >= 1) | (np.abs(a1) >= 1 + k2)):
        raise ValueError(
            f"section {number} of sos is unstable, or too nearly so: it has a pole of radius "
            f"{np.abs(np.roots(sections[number, 3:])).max():.9g}, and the limit is {_RADIUS}"
        )
    return np.c_[a1 / (1 + k2), k2]
