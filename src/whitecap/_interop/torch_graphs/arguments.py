"""A public call's arguments, on their way past Dynamo.

Dynamo hands on only tensors and Python's constants, so a NumPy array goes as a tensor in a labelled dict.
"""

from typing import Any

import numpy as np
import torch

from ..torch import TORCH
from .notation import mapped

_ARRAY = "NumPy array"


def packed(value: Any) -> Any:
    """Dynamo traces this function. To it, NumPy's scalars are arrays too."""
    if type(value) in (list, tuple):
        return type(value)([packed(each) for each in value])
    if isinstance(value, np.ndarray):
        return {_ARRAY: torch.as_tensor(value)}
    return value


def unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(unpacked, value))
    if type(value) is tuple:
        return tuple(map(unpacked, value))
    if not isinstance(value, dict):
        return value
    if _ARRAY in value:
        array = TORCH.to_numpy(value[_ARRAY])
        return array if array.ndim else array[()]
    return {name: unpacked(each) for name, each in value.items()}


def specialised(value: Any) -> Any:
    """With each symbolic size or number fixed, so that torch compiles again if one changes.

    Sizes choose algorithms and designs, and become the parameters of primitives.
    """
    return mapped(_fixed, value)


def _fixed(leaf: Any) -> Any:
    for symbolic, plain in ((torch.SymInt, int), (torch.SymFloat, float), (torch.SymBool, bool)):
        if isinstance(leaf, symbolic):
            return plain(leaf)
    if isinstance(leaf, torch.Tensor) and any(isinstance(size, torch.SymInt) for size in leaf.shape):
        return leaf.view(tuple(map(int, leaf.shape)))
    return leaf
