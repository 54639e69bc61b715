"""The sum of windowed, shifted frames, which ends an inverse short-time transform."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.frame_sum import FrameSum
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Span, Tiling, along, cut_where_complete
from .._interop import library_of
from . import frame
from .frame import stretch


def overlap_add(frames: Array, window: Array, params: FrameSum, gains: Array | None = None) -> Array:
    """`frames` is (..., frame, sample) in the result's dtype; `window` and `gains` share a dtype."""
    return run(_OVERLAP_ADD, (frames, window, gains), params)


class _OverlapAdd(Primitive[FrameSum]):
    name = "overlap_add"

    def result(self, shape: Shape, params: FrameSum) -> tuple[Shape, DType]:
        return (*shape[:-2], params.outputs), params.dtype

    def unfused(self, operands: Operands, params: FrameSum) -> Array | None:
        frames, window, gains = operands
        if gains is None:
            return None
        count = frames.shape[-2]
        hops = np.arange(count + params.depth - 1)
        rows = np.minimum(hops, min(count, params.depth) - 1) + np.maximum(hops - count + 1, 0)
        factors = library_of(frames).adopt(gains, frames)[rows].reshape(-1)
        return overlap_add(frames, window, params) * stretch(
            factors, 0, params.start, params.start + params.outputs
        )

    def gradient(self, index: int, grad: Array, operands: Operands, params: FrameSum) -> Array:
        (frames, window, _), library, length = operands, library_of(grad), params.window_length
        xp, last, (count, size) = library.xp, frames.ndim - 1, frames.shape[-2:]
        reached = stretch(grad, last - 1, -params.start, count * params.hop + length - params.start)
        under = frame.frames(reached, last - 1, length, params.hop)[..., :count, :]
        if index == 0:
            weighted = stretch(under * xp.conj(library.adopt(window, grad)), last, 0, size)
            return xp.roll(weighted, -params.shift, axis=last) if params.shift else weighted
        unrolled = xp.roll(frames, params.shift, axis=last) if params.shift else frames
        return xp.sum(under * xp.conj(unrolled[..., :length]), axis=tuple(range(last)))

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
