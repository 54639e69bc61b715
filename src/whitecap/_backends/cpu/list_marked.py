"""`list_marked` on the CPU."""

from typing import Any

from numpy.typing import NDArray

from ..._core.peaks import Columns
from .compiler import kernel
from .marks import list_marks


def list_marked(
    out: tuple[NDArray[Any], ...], marks: NDArray[Any], tallies: NDArray[Any], params: Columns
) -> None:
    indices = list_marks(marks, out[0])
    for axis in range(len(out) - 1, 0, -1):
        _split(indices, out[axis], params.shape[axis])


@kernel
def _split(indices: Any, remainders: Any, length: int) -> None:
    """`divmod` in place. The indices never fall, so only a new row needs a division."""
    row = start = 0
    for i in range(len(indices)):
        index = indices[i]
        if index - start >= length:
            row = index // length
            start = row * length
        indices[i], remainders[i] = row, index - start
