"""Reduce a recording of any length to a picture's worth of power, leaving out no sample and no bin."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._interop import library_of
from ..stream import Spectrogram
from ._device import Device

_BLOCK_BINS = 2**21  # in the spectra that one block of samples makes
_MOST_OVERLAP = 8  # segments over one sample


class Waterfall:
    """Segment j is centred on samples j * hop to (j + 1) * hop, so each sample is well inside a window."""

    def __init__(self, length: int, fft_size: int, columns: int, rows: int, peak: bool) -> None:
        self._length, self._fft_size, self._rows, self._peak = length, fft_size, rows, peak
        self._hop = max(1, fft_size // _MOST_OVERLAP, min(fft_size // 2, length // columns))
        self._segments = -(-length // self._hop)
        self._columns = min(columns, self._segments)

    @property
    def span(self) -> int:
        """The samples from the picture's left edge to its right."""
        return self._segments * self._hop

    def band(self, is_complex: bool) -> tuple[float, float]:
        """The outer edges of the lowest and the highest bin, in cycles a sample."""
        size = self._fft_size
        lowest, highest = (-(size // 2), (size - 1) // 2) if is_complex else (0, size // 2)
        return (lowest - 0.5) / size, (highest + 0.5) / size

    def block_length(self, channels: int) -> int:
        return self._hop * max(1, _BLOCK_BINS // (self._fft_size * channels))

    def power(self, blocks: Iterable[Any], sample_rate: float, is_complex: bool, device: Device) -> Any:
        """Power density by channel, rising frequency and time, of blocks that have a channel axis."""
        overlap = self._fft_size - self._hop
        window = np.hanning(self._fft_size + 1)[:-1]  # by name, it would cost the import of scipy.signal
        spectrogram = Spectrogram(
            sample_rate, window, self._fft_size, overlap, detrend=False, return_onesided=not is_complex
        )
        columns = []
        for column in self._pooled_in_time(map(spectrogram, self._padded(blocks))):
            bins = device.download(column)
            columns.append(self._pooled_in_frequency(np.fft.fftshift(bins, -1) if is_complex else bins))
        return np.stack(columns, axis=-1)

    def _padded(self, blocks: Iterable[Any]) -> Iterator[Any]:
        before = (self._fft_size - self._hop) // 2
        after = self.span + self._fft_size - self._hop - before - self._length
        for index, block in enumerate(blocks):
            if index == 0:
                yield _silence(block, before)
            yield block
        yield _silence(block, after)

    def _pooled_in_time(self, spectra: Iterable[Any]) -> Iterator[Any]:
        ends = iter(_edges(self._segments, self._columns)[1:].tolist())
        start, end, position, pooled = 0, next(ends), 0, None
        for rest in spectra:
            xp = library_of(rest).xp
            while rest.shape[-1]:
                part, rest = rest[..., : end - position], rest[..., end - position :]
                position += part.shape[-1]
                if self._peak:
                    pooled = part.max(-1) if pooled is None else xp.maximum(pooled, part.max(-1))
                else:
                    share = part.sum(-1) / (end - start)
                    pooled = share if pooled is None else pooled + share
                if position == end:
                    yield pooled
                    start, end, pooled = end, next(ends, 0), None

    def _pooled_in_frequency(self, bins: NDArray[Any]) -> NDArray[Any]:
        edges = _edges(bins.shape[-1], min(self._rows, bins.shape[-1]))
        if self._peak:
            return np.maximum.reduceat(bins, edges[:-1], axis=-1)
        return np.add.reduceat(bins, edges[:-1], axis=-1) / np.diff(edges)


def _edges(count: int, groups: int) -> NDArray[np.int64]:
    return np.arange(groups + 1, dtype=np.int64) * count // groups


def _silence(like: Any, length: int) -> Any:
    return library_of(like).xp.zeros((like.shape[0], length), dtype=like.dtype)
