"""TIFF and its dialects, through tifffile. The frames are the file's own pages, in their order."""

import math
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..._core.warning import warn
from .frames import Form, Frames, needed

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# These dialects' metadata would bring in the pages of other files.
_OWN_PAGES = {"is_ome": False, "is_mmstack": False, "is_ndtiff": False, "is_scanimage": False}


@dataclass(frozen=True)
class _Pages(Frames):
    """Pages are found by their offsets, since walking the chain in each task would take quadratic time."""

    places: tuple[tuple[int, int], ...]  # each page's index and offset
    frames_per_page: int

    def part(self, first: int, stop: int) -> Self:
        numbers = self.numbers[first:stop]
        page, skipped = divmod(numbers.start, self.frames_per_page)
        places = self.places[page : numbers[-1] // self.frames_per_page + 1]
        return replace(self, numbers=range(skipped, skipped + len(numbers)), places=places)

    def _decode(self, out: NDArray[Any]) -> None:
        with _opened(self.path) as file:
            for at, place in enumerate(self.places):
                page = _page_at(file, *place)
                self._require_unchanged(_form_of(page) == self.form)
                if self.frames_per_page == 1 and page.keyframe.shaped[0] == 1:
                    page.asarray(out=out[at], maxworkers=1)
                    continue
                planes = page.asarray(squeeze=False, maxworkers=1)
                planes = np.moveaxis(planes, 0, -1) if _planes_of_colour(page) > 1 else planes
                first = at * self.frames_per_page - self.numbers.start
                wanted = planes.reshape(-1, *self.form.shape)[max(-first, 0) : len(out) - first]
                out[max(first, 0) :][: len(wanted)] = wanted


@dataclass(frozen=True)
class _Run(Frames):
    """Plain frames that follow a lone page. ImageJ saves stacks over 4 GiB so, and MetaMorph all of them."""

    def part(self, first: int, stop: int) -> Self:
        return replace(self, numbers=self.numbers[first:stop])

    def _decode(self, out: NDArray[Any]) -> None:
        with _opened(self.path) as file:
            page = file.pages.first
            self._require_unchanged(_form_of(page) == self.form)
            start = page.dataoffsets[0] + self.numbers.start * out[0].nbytes
            values = file.filehandle.read_array(file.byteorder + out.dtype.char, out.size, start)
        planes = values.reshape(len(out), _planes_of_colour(page), -1)
        out[...] = planes.swapaxes(1, 2).reshape(out.shape)


def frames_of(path: Path, size: int) -> Frames:
    with _opened(path) as file:
        pages = _full_pages(file, size)
        first = file.pages[pages[0][0]].keyframe
        form = _form_of(first)
        for index, _, shaped, dtype in pages:
            if (shaped, dtype) != (first.shaped, first.dtype):
                raise ValueError(
                    f"page {index} has {_form_of(file.pages[index])}, but page {first.index} has {form}"
                )
        each = first.size // math.prod(form.shape)
        if len(file.pages) == 1 and (count := _pages_in_run(file, first, path, size)) > 1:
            return _Run(path, size, form, range(count * each))
        places = tuple(page[:2] for page in pages)
        return _Pages(path, size, form, range(len(pages) * each), places, each)


def _opened(path: Path) -> Any:
    return needed("tifffile").TiffFile(path, **_OWN_PAGES)


def _page_at(file: Any, index: int, offset: int) -> Any:
    if index == 0 or file.is_lsm:  # tifffile repairs Zeiss's pages as it opens the file
        return file.pages[index]
    file.filehandle.seek(offset)
    return needed("tifffile").TiffPage(file, index)


def _full_pages(file: Any, size: int) -> list[tuple[Any, ...]]:
    """The index, offset, shape and dtype of each page but thumbnails, masks and a pyramid's lower levels."""
    pages = []
    for page in file.pages:
        key = page.keyframe
        if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False)), default=0) > size:
            raise ValueError(f"the file ends within page {page.index}")
        if not (key.is_reduced or key.is_mask) and key.size:
            pages.append((page.index, page.offset, key.shaped, key.dtype))
    if not pages:
        raise ValueError("the file holds no image")
    file.filehandle.seek(file.pages.next_page_offset)
    link = file.filehandle.read(file.tiff.offsetsize)
    if len(link) == file.tiff.offsetsize and struct.unpack(file.tiff.offsetformat, link)[0]:
        raise ValueError(f"the file is cut short or damaged after page {len(file.pages) - 1}")
    return pages


def _planes_of_colour(page: Any) -> int:
    """Unless told otherwise, tifffile saves a stack of three or four frames as if they were such planes."""
    first = page.parent.pages.first
    return 1 if first.is_shaped and '"axes"' not in first.description else page.keyframe.shaped[0]


def _form_of(page: Any) -> Form:
    key = page.keyframe
    *_, rows, columns, samples = key.shaped
    if key.dtype is None:
        raise ValueError(f"NumPy has no dtype for its samples of {key.bitspersample} bits")
    if key.compression not in needed("tifffile").TIFF.DECOMPRESSORS:
        needed("imagecodecs")
        raise ValueError(f"there is no decoder for its compression, {key.compression!r}")
    colours = samples * _planes_of_colour(page)
    return Form((rows, columns, colours)[: 2 + (colours > 1)], key.dtype)


def _pages_in_run(file: Any, page: Any, path: Path, size: int) -> int:
    """How many pages' worth of samples start at a lone page."""
    if file.is_imagej:
        count = file.imagej_metadata.get("images", 1)
    else:
        count = file.series[0].size // page.size if file.is_stk or file.is_shaped else 1
    room = (size - page.dataoffsets[0]) // page.nbytes if page.is_final else 1
    if count > room > 1:
        raise ValueError(f"the file should hold {count:,} frames, but ends after {room:,}")
    if count > room:  # programs that cut a page out of a stack often copy the stack's description
        warn(f"{path}: its description tells of {count:,} frames, but there is only one")
    return min(count, room)
