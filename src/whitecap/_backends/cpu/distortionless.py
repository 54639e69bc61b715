"""`distortionless` on the CPU, where LAPACK solves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType


def distortionless(out: NDArray[Any], matrices: NDArray[Any], steering: NDArray[Any], dtype: DType) -> None:
    try:
        if any(matrices.strides[:-2]):
            solved = np.linalg.solve(matrices, steering[..., None])[..., 0]
        else:  # one matrix serves every vector, and is factorised once
            shared = matrices[(0,) * (matrices.ndim - 2)]
            solved = np.linalg.solve(shared, steering.reshape(-1, len(shared)).T).T.reshape(out.shape)
    except np.linalg.LinAlgError:
        raise np.linalg.LinAlgError(
            "the covariance is singular, as when a sensor is silent or repeats another; "
            "add a small multiple of the identity to it, and pass it with calc_cov=False"
        ) from None
    np.divide(solved, np.vecdot(steering, solved)[..., None], out=out)
