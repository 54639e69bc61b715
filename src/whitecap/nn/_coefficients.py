"""From a design to the parameters of a module."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._interop.host import host_array


def design_of(coefficients: Any, name: str) -> NDArray[Any]:
    """A copy on the host, in double precision."""
    is_tensor = isinstance(coefficients, torch.Tensor)
    design = host_array(coefficients.detach() if is_tensor else coefficients)
    if design.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, but its dtype is {design.dtype}")
    if not np.isfinite(design).all():
        raise ValueError(f"{name} holds a NaN or an infinity")
    return design.astype(complex if design.dtype.kind == "c" else float)


def parameter(design: NDArray[Any], trainable: bool, device: Any, dtype: Any) -> torch.nn.Parameter:
    """In `dtype` or else torch's default, made complex if the design is."""
    dtype = torch.get_default_dtype() if dtype is None else dtype
    if not (isinstance(dtype, torch.dtype) and (dtype.is_floating_point or dtype.is_complex)):
        raise TypeError(f"dtype must be one of torch's floating-point or complex dtypes, not {dtype!r}")
    if design.dtype.kind == "c":
        dtype = torch.promote_types(dtype, torch.complex64)
    return torch.nn.Parameter(torch.tensor(design, dtype=dtype, device=device), requires_grad=trainable)


def check_is_a_tensor(x: Any) -> None:
    if not isinstance(x, torch.Tensor):
        raise TypeError(f"a module takes a torch tensor, not a {type(x).__name__}")
