"""The sum of windowed, shifted frames, which ends an inverse short-time transform."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.frame_sum import FrameSum
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Span, Tiling, along, cut_where_complete
from .._interop import library_of
from .frame import stretch


def overlap_add(frames: Array, window: Array, params: FrameSum, gains: Array | None = None) -> Array:
    """`frames` is (..., frame, sample) in the result's dtype; `window` and `gains` share a NumPy dtype."""
    return run(_OVERLAP_ADD, (frames, window, gains), params)


class _OverlapAdd(Primitive[FrameSum]):
    name = "overlap_add"

    def result(self, shape: Shape, params: FrameSum) -> tuple[Shape, DType]:
        return (*shape[:-2], params.outputs), params.dtype

    def unfused(self, operands: Operands, params: FrameSum) -> Array:
        frames, window, gains = operands
        library, last, count = library_of(frames), frames.ndim - 1, frames.shape[-2]
        hop, hops = params.hop, count + params.depth - 1
        unrolled = library.xp.roll(frames, params.shift, axis=last) if params.shift else frames
        weighted = unrolled[..., : params.window_length] * library.adopt(window, frames)
        total: Array = sum(
            stretch(stretch(weighted, last, age * hop, (age + 1) * hop), last - 1, -age, hops - age)
            for age in range(params.depth)
        )
        if gains is not None:
            rows = np.minimum(np.arange(hops), min(count, params.depth) - 1)
            total = total * library.adopt(gains[rows + np.maximum(np.arange(hops) - count + 1, 0)], frames)
        joined = library.xp.reshape(total, (*frames.shape[:-2], hops * hop))
        return stretch(joined, last - 1, params.start, params.start + params.outputs)

    def reach(self, operands: Operands, chunks: Chunks, params: FrameSum) -> Tiling | None:
        """A tile has at least `depth` frames, if there are that many, so that the same gains serve it."""
        count, hop, spans = sum(chunks[-2]), params.hop, []
        depth = min(params.depth, count)
        for first, stop in cut_where_complete(chunks[-2], params.outputs, lambda n: n * hop - params.start):
            oldest = min(max((params.start + first) // hop - depth + 1, 0), count - depth)
            end = min(max((params.start + stop - 1) // hop + 1, oldest + depth), count)
            local = params._replace(start=params.start + first - oldest * hop, outputs=stop - first)
            spans.append(Span(oldest, end, stop - first, 0, local))
        return along((*chunks[:-1], (sum(chunks[-1]),)), len(chunks) - 2, spans, whole=(len(chunks) - 1,))


_OVERLAP_ADD = _OverlapAdd()
