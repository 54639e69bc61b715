"""`analytic_signal` on the CPU. Only the imaginary part needs transforms, and real ones serve."""

from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..._core.analytic import Analytic
from ..._core.arrays import real_dtype
from ..._core.segments import Batch
from .compiler import kernel
from .fft_batches import as_lines, in_batches, span, writing_lines
from .lines import address_of, zero_like
from .pointers import pointer_to


def analytic_signal(out: NDArray[Any], x: NDArray[Any], p: Analytic) -> None:
    lines, real = as_lines(x, p.axis), real_dtype(p.dtype)

    def work(run: list[Batch]) -> None:
        for batch in run:
            samples = span(lines[batch.lines], 0, p.length, real)
            spectra = scipy.fft.rfft(samples, workers=1)
            spectra *= -1j  # the end bins become imaginary, and the inverse ignores them, as it should
            quadrature = np.ascontiguousarray(scipy.fft.irfft(spectra, p.length, overwrite_x=True, workers=1))
            part = results[batch.lines]
            joined = part if part.flags.c_contiguous else np.empty(part.shape, p.dtype)
            _join(
                address_of(joined), address_of(samples), address_of(quadrature), joined.size, zero_like(real)
            )
            if joined is not part:
                part[...] = joined

    with writing_lines(out, p.axis) as results:
        in_batches(work, len(lines), 1, p.length, p.dtype)


@kernel
def _join(out: int, samples: int, quadrature: int, count: int, real: Any) -> None:
    to, re, im = pointer_to(out, real), pointer_to(samples, real), pointer_to(quadrature, real)
    for n in range(count):
        # A NaN spoils both parts, as it does when both come from the inverse transform.
        to[2 * n], to[2 * n + 1] = re[n] if im[n] == im[n] else im[n], im[n]
