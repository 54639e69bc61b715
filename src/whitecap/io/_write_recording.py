"""`write_recording`: from the caller's arrays to frames."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType
from .._interop import accepted, library_of
from .._interop.any_array import foreign_kind, viewed
from .._interop.exchange.kinds import kind_of
from ._arguments import as_path, checked_centre, checked_datatype, checked_rate
from ._choose_target import choose_target
from ._dataset import WINDOW_BYTES
from ._sample_format import SampleFormat
from ._stored_samples import MOST_CHANNELS
from ._target import Signal
from ._writing import all_or_nothing, keeping_what_arrives

_FEW_CHANNELS = 64


def write_recording(
    path: str | os.PathLike[str],
    samples: Any,
    sample_rate: float,
    center_frequency: float | None = None,
    *,
    datatype: str | None = None,
) -> None:
    """Save samples as SigMF, or as WAV or raw IQ if the name's extension says so.

    Parameters
    ----------
    path
        A SigMF pair's base name or either of its files, or a name that ends in ``.sigmf``, ``.wav``,
        ``.sdriq``, or a raw type such as ``.cu8`` or ``.cf32``.
    samples
        An array on any device, or an iterable of them such as a radio's ``blocks(n)``. Time is the last axis,
        after one for channels if there are several. Integers with a last axis of 2 are I and Q.
    sample_rate, center_frequency
        In Hz.
    datatype
        How to store the samples, such as ``"ci16_le"``; by default, as they are. Full scale is 1 for floats.

    An array is written completely or not at all. From an iterable, the files are valid after every block, so
    an exception, Ctrl-C or a killed process keeps the samples so far. An existing recording is replaced only
    by a complete one; an incomplete one stays beside it, with "partial-" before its name.
    """
    checked_rate(sample_rate)  # before waiting for a radio's first block
    if _is_one_array(samples):
        first, _ = _accepted(samples, "samples")
        blocks, is_whole = iter(()), True
    else:
        blocks, is_whole = iter(samples), False
        if (first := next(blocks, None)) is None:
            raise ValueError("samples gave no block, so there is nothing to write")
    with writing_blocks(
        path, first, sample_rate, center_frequency, datatype=datatype, is_whole=is_whole
    ) as write:
        for block in itertools.chain([first], blocks):
            write(block)


@contextmanager
def writing_blocks(
    path: str | os.PathLike[str],
    example: Array,
    sample_rate: float,
    center_frequency: float | None = None,
    *,
    datatype: str | None = None,
    is_whole: bool = False,
) -> Iterator[Callable[[Array], None]]:
    """Yields a function that appends a block with the type and channels of `example`, which may be empty.

    The files are valid after each block, unless `is_whole` says that the example is all that will come.
    """
    datatype = checked_datatype(datatype)
    example, dtype = _accepted(example, "samples")
    layout = _layout_of(example.shape, dtype, datatype)
    frames = example.shape[layout.time_axis] if is_whole else None
    if layout.channels > MOST_CHANNELS or (
        frames is not None and layout.channels > max(frames, _FEW_CHANNELS)
    ):
        raise ValueError(
            f"samples has shape {tuple(example.shape)}, which is {layout.channels:,} channels; "
            "time must be the last axis, so transpose it"
        )
    signal = Signal(
        layout.format, layout.channels, checked_rate(sample_rate), checked_centre(center_frequency)
    )
    target = choose_target(as_path(path), signal, datatype, frames)
    with (all_or_nothing if is_whole else keeping_what_arrives)(target) as sink:

        def write(block: Array) -> None:
            for piece, held_as in layout.pieces(block):
                sink.write(piece, held_as)

        yield write


def _is_one_array(samples: Any) -> bool:
    if isinstance(samples, list | tuple):  # of numbers, or of blocks
        return not (samples and len(getattr(samples[0], "shape", ())))
    return not isinstance(samples, Iterable) or kind_of(samples) is not None or hasattr(samples, "__array__")


def _accepted(x: Any, name: str) -> tuple[Array, DType]:
    kind = None if isinstance(x, np.ndarray) else foreign_kind(x)  # mapped memory is on the host already
    return accepted(viewed(x, kind) if kind else x, name)


class _Layout(NamedTuple):
    format: SampleFormat
    leading: tuple[int, ...]  # the shape before time: the channels, or nothing
    trailing: tuple[int, ...]  # and after it: I and Q, or nothing

    @property
    def channels(self) -> int:
        return self.leading[0] if self.leading else 1

    @property
    def time_axis(self) -> int:
        return len(self.leading)

    def pieces(self, block: Array) -> Iterator[tuple[NDArray[Any], SampleFormat]]:
        """The block as (frames, columns) arrays of bounded size on the host, each with its format."""
        block, dtype = _accepted(block, "a block")
        shape, axis = tuple(block.shape), self.time_axis
        held_as = format_of(dtype, bool(self.trailing))
        if len(shape) <= axis or (shape[:axis], shape[axis + 1 :]) != (self.leading, self.trailing):
            wanted = ", ".join(map(str, (*self.leading, "n", *self.trailing)))
            raise ValueError(f"a block has shape {shape}, but those before it had ({wanted})")
        if held_as.is_complex != self.format.is_complex or (self.trailing and dtype.kind == "c"):
            raise ValueError(f"a block is {dtype}, but those before it were {self.format.datatype}")
        columns = self.channels * held_as.components
        step = max(1, WINDOW_BYTES // (columns * held_as.component_bytes))
        # A lazy array is computed a chunk at a time, so no chunk is computed twice.
        lengths = block.chunks[axis] if library_of(block).backend == "dask" else None
        edges = (
            list(itertools.accumulate(lengths, initial=0))
            if lengths
            else [*range(0, shape[axis], step), None]
        )
        for first, stop in itertools.pairwise(edges):
            part = block[(slice(None),) * axis + (slice(first, stop),)]
            part = part.compute() if library_of(part).backend == "dask" else part
            part = library_of(part).to_numpy(part)
            native = f"c{2 * held_as.component_bytes}" if dtype.kind == "c" else held_as.native_dtype
            frames = np.ascontiguousarray(np.moveaxis(part, axis, 0), native)
            yield frames.view(held_as.native_dtype).reshape(-1, columns), held_as


def _layout_of(shape: tuple[int, ...], dtype: DType, datatype: str | None) -> _Layout:
    shape = tuple(shape)
    is_pairs = (
        dtype.kind in "iu" and len(shape) > 1 and shape[-1] == 2 and not (datatype or "").startswith("r")
    )
    axes = len(shape) - is_pairs
    if axes not in (1, 2) or 0 in shape[: axes - 1]:
        raise ValueError(f"samples must have shape (n,) or (channels, n), not {shape}")
    return _Layout(format_of(dtype, is_pairs), shape[: axes - 1], shape[axes:])


def format_of(dtype: DType, is_pairs: bool) -> SampleFormat:
    width = dtype.itemsize // (2 if dtype.kind == "c" else 1)
    if dtype.kind == "b" or width > (8 if dtype.kind in "fc" else 4):
        raise TypeError(
            f"no recording holds {dtype}; convert to floats of up to 64 bits or integers of up to 32"
        )
    if dtype.kind in "fc":
        return SampleFormat("f", max(width, 4), is_complex=is_pairs or dtype.kind == "c")
    return SampleFormat(dtype.kind, width, is_complex=is_pairs)
