"""`analytic_signal` on the CPU. Only the imaginary part needs transforms, and real ones serve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.analytic import Analytic
from ..._core.arrays import real_dtype
from ..._core.segments import Batch
from .compiler import kernel
from .fft_batches import as_lines, filling, in_batches, span, writing_lines
from .lane_fft import lane_fft
from .lane_filters import filter_blocks, hilbert_transform, scrambled
from .lines import address_of, zero_like
from .long_fft import line_fft
from .pointers import pointer_to


def analytic_signal(out: NDArray[Any], x: NDArray[Any], p: Analytic) -> None:
    lines, real = as_lines(x, p.axis), real_dtype(p.dtype)
    transform = _hilbert_transformer(len(lines), p)

    def work(run: list[Batch]) -> None:
        for batch in run:
            samples = span(lines[batch.lines], 0, p.length, real)
            quadrature = np.ascontiguousarray(transform(samples))
            with filling(results[batch.lines], p.length) as joined:
                _join(
                    address_of(joined),
                    address_of(samples),
                    address_of(quadrature),
                    joined.size,
                    zero_like(real),
                )

    with writing_lines(out, p.axis) as results:
        in_batches(work, len(lines), 1, p.length, p.dtype)


def _hilbert_transformer(lines: int, p: Analytic) -> Callable[[NDArray[Any]], NDArray[Any]]:
    is_even = p.length % 2 == 0
    fft = lane_fft(p.length // 2 if is_even else p.length, real_dtype(p.dtype), lines)
    if fft is None:
        return _line_by_line
    if is_even:
        return lambda samples: hilbert_transform(samples, fft)
    gains = scrambled((-1j / p.length * np.sign(np.fft.fftfreq(p.length))).astype(p.dtype), fft)

    def as_a_filter(samples: NDArray[Any]) -> NDArray[Any]:
        turned = np.empty(samples.shape, p.dtype)
        filter_blocks(turned, samples.astype(p.dtype), p.length, gains, fft)
        return turned.real

    return as_a_filter


def _line_by_line(samples: NDArray[Any]) -> NDArray[Any]:
    spectra = line_fft("rfft", samples, samples.shape[1])
    spectra *= -1j  # the end bins become imaginary, and the inverse ignores them, as it should
    return line_fft("irfft", spectra, samples.shape[1], spare=True)


@kernel
def _join(out: int, samples: int, quadrature: int, count: int, real: Any) -> None:
    to, re, im = pointer_to(out, real), pointer_to(samples, real), pointer_to(quadrature, real)
    for n in range(count):
        # A NaN spoils both parts, as it does when both come from the inverse transform.
        to[2 * n], to[2 * n + 1] = re[n] if im[n] == im[n] else im[n], im[n]
