"""PNG, JPEG and whatever else Pillow reads, through imageio."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from .frames import Form, Frames, needed

HEADER_BYTES = 26  # up to a PNG file's bit depth and colour type
_PNG = b"\x89PNG\r\n\x1a\n"
_COLOURS_OF_PNG_TYPE = {2: 3, 4: 2, 6: 4}


@dataclass(frozen=True)
class _Pictures(Frames):
    def part(self, first: int, stop: int) -> Self:
        return replace(self, numbers=self.numbers[first:stop])

    def _decode(self, out: NDArray[Any]) -> None:
        with self.path.open("rb") as stream, _opened(stream) as file:
            for target, number in zip(out, self.numbers, strict=True):
                frame = file.read(index=number, writeable_output=False)
                self._require_unchanged(frame.shape == self.form.shape)
                target[...] = frame.view(np.uint8) if frame.dtype == bool else frame  # Pillow's true is 255


class _DeepColour(_Pictures):
    """Pillow would keep only 8 of a colour PNG's 16 bits."""

    def _decode(self, out: NDArray[Any]) -> None:
        # A transparent colour comes as one more channel, which the header does not count.
        out[0] = needed("imagecodecs").png_decode(self.path.read_bytes())[..., : out.shape[-1]]


def frames_of(path: Path, size: int, header: bytes) -> Frames:
    with path.open("rb") as stream, _opened(stream) as file:
        every = file.properties(index=...)
    if header.startswith(_PNG) and header[24] == 16 and header[25] in _COLOURS_OF_PNG_TYPE:
        needed("imagecodecs")
        shape = (*every.shape[1:3], _COLOURS_OF_PNG_TYPE[header[25]])
        return _DeepColour(path, size, Form(shape, np.dtype(np.uint16)), range(1))
    count = 1 if header.startswith(b"\xff\xd8") else every.n_images  # a camera's JPEG may carry previews
    return _Pictures(path, size, Form(every.shape[1:], every.dtype.newbyteorder("=")), range(count))


def _opened(stream: IO[bytes]) -> Any:
    """From a stream, since imageio would take some names for addresses or for members of archives."""
    imageio = needed("imageio.v3")
    try:
        return imageio.imopen(stream, "r", plugin="pillow")
    except OSError as error:
        if isinstance(error.__cause__, needed("PIL.Image").DecompressionBombError):
            raise ValueError(f"{error.__cause__} To read it, raise PIL.Image.MAX_IMAGE_PIXELS") from error
        raise ValueError("this is not an image in TIFF, PNG, JPEG or another format of Pillow's") from error
