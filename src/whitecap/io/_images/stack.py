"""`imread`, and the tasks that read its chunks."""

import itertools
import numbers
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.arrays import Array, Shape
from ..._interop import gpu
from ..._interop.exchange.conversion import convert
from . import pictures, tiff
from .frames import Frames, naming, needed
from .paths import files_named

Name = str | os.PathLike[str]


def imread(path_or_glob: Name | Iterable[Name], nframes: int = 1, device: Any = None) -> Array:
    """The frames of image files as a lazy Dask array, of shape (frames, rows, columns), plus any colours.

    Only the files' headers are read now. Every frame must have the same shape and dtype.

    Parameters
    ----------
    path_or_glob
        A file, a pattern such as ``"scan/*.tif"``, or a list of either. A pattern's files come in natural
        order, with 2 before 10, and each file gives all of its pages.
    nframes
        The frames in a chunk, whichever files they are in; -1 puts all in one.
    device
        "cpu" (or None) for NumPy chunks, and "cuda" or "cuda:N" for CuPy chunks.
    """
    return stack_of(path_or_glob, nframes, device, keeps_files_apart=False)


def stack_of(path_or_glob: Any, nframes: Any, device: Any, keeps_files_apart: bool) -> Array:
    """With `keeps_files_apart`, several files of several frames get an axis of their own, for `nframes`."""
    if not isinstance(nframes, numbers.Integral) or isinstance(nframes, bool):
        raise TypeError(f"nframes must be a whole number, not {nframes!r}")
    if nframes < 1 and nframes != -1:
        raise ValueError(f"nframes must be 1 or more, or -1 for all frames, not {nframes}")
    gpu_number, dask_array = gpu.number_of(device), needed("dask.array")
    from dask.base import tokenize
    from dask.task_spec import Task

    paths = files_named(path_or_glob)
    versions = [_version(path) for path in paths]
    files = _alike(paths)
    inner = _frames_in_each(files) if keeps_files_apart else ()
    shape, dtype = (*inner, *files[0].form.shape), files[0].form.dtype
    step = sum(len(file.numbers) for file in files) if nframes == -1 else int(nframes) * (inner or (1,))[0]
    readers = [_ChunkReader(parts, shape, gpu_number) for parts in _in_chunks(files, step)]

    name = f"imread-{tokenize(repr(versions), step, shape, gpu_number)}"
    keys = [(name, at, *[0] * len(shape)) for at in range(len(readers))]
    graph = {key: Task(key, reader) for key, reader in zip(keys, readers, strict=True)}
    chunks = (tuple(reader.length for reader in readers), *((length,) for length in shape))
    return dask_array.Array(
        graph, name, chunks, meta=_placed(np.empty((0,) * len(chunks), dtype), gpu_number)
    )


def _version(path: Path) -> tuple[Any, ...]:
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _alike(paths: list[Path]) -> list[Frames]:
    files: list[Frames] = []
    for path in paths:
        with naming(path):
            with path.open("rb") as file:
                header, size = file.read(pictures.HEADER_BYTES), os.fstat(file.fileno()).st_size
            is_tiff = header.startswith(tiff.SIGNATURES)
            files.append(tiff.frames_of(path, size) if is_tiff else pictures.frames_of(path, size, header))
            if files[-1].form != files[0].form:
                raise ValueError(f"its frames have {files[-1].form}, but {paths[0]} has {files[0].form}")
    return files


def _frames_in_each(files: list[Frames]) -> Shape:
    count = len(files[0].numbers)
    for file in files:
        if len(file.numbers) != count:
            raise ValueError(
                f"{file.path}: it has {len(file.numbers)} frame(s), but {files[0].path} has {count}"
            )
    return (count,) if count > 1 and len(files) > 1 else ()


def _in_chunks(files: list[Frames], step: int) -> Iterator[list[Frames]]:
    parts, room = [], step
    for file in files:
        cuts = [0, *range(room, len(file.numbers), step), len(file.numbers)]
        for first, stop in itertools.pairwise(cuts):
            parts.append(file.part(first, stop))
            room -= stop - first
            if not room:
                yield parts
                parts, room = [], step
    if parts:
        yield parts


def _placed(x: Array, gpu_number: int | None) -> Array:
    return x if gpu_number is None else convert(x, "cupy", device=gpu_number)


class _ChunkReader:
    def __init__(self, parts: list[Frames], shape: Shape, gpu_number: int | None) -> None:
        self._parts, self._shape, self._gpu_number = parts, shape, gpu_number
        self._count = sum(len(part.numbers) for part in parts)
        self.length = self._count if shape == parts[0].form.shape else self._count // shape[0]

    def __call__(self) -> Array:
        form, first = self._parts[0].form, 0
        frames = np.empty((self._count, *form.shape), form.dtype)
        for part in self._parts:
            part.read(frames[first : first + len(part.numbers)])
            first += len(part.numbers)
        return _placed(frames.reshape(-1, *self._shape), self._gpu_number)
