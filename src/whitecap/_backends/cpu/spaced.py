"""`spaced` on the CPU, in linear time and with no sort.

From the first undecided peak, climb to the next higher one within the distance, again and again. The last
is higher than all that are undecided near it, so it stays. Of the peaks before it, only the steps of the
climb can stay: each other one is removed either by the step before it or by whatever removes that step.
Going back down the steps settles them, and the next climb starts beyond the top's reach.
"""

from typing import Any

from numpy.typing import NDArray

from .compiler import kernel
from .marks import plain


def spaced(out: NDArray[Any], peaks: NDArray[Any], heights: NDArray[Any], distance: int) -> None:
    out[...] = False
    _settle(plain(peaks), plain(heights), distance, out)


@kernel
def _settle(peaks: Any, heights: Any, distance: int, kept: Any) -> None:
    following = 0
    while following < len(peaks):
        first = top = following
        following += 1
        while following < len(peaks) and peaks[following] - peaks[top] < distance:
            if heights[following] >= heights[top]:
                kept[top], top = True, following
            following += 1
        kept[top] = True
        for step in range(top - 1, first - 1, -1):
            if kept[step]:
                if peaks[top] - peaks[step] < distance:
                    kept[step] = False
                else:
                    top = step
