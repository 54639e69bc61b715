"""Defines every operator now, where each would wait for its first use: a saved graph may name any."""

from .._backends.torch.operators import operator_of
from .._ops.catalogue import primitives_with_kernels

for _primitive in primitives_with_kernels().values():
    operator_of(_primitive)
