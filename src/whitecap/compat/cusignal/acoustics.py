"""Cepstra."""

from typing import Any

from ... import signal
from ..._interop import library_of
from ...signal._extras.arguments import accepted_vector
from ._placement import placed, placing

__all__ = ["complex_cepstrum", "inverse_complex_cepstrum", "minimum_phase", "real_cepstrum"]

real_cepstrum = placing(signal.real_cepstrum, "x")
complex_cepstrum = placing(signal.complex_cepstrum, "x")
inverse_complex_cepstrum = placing(signal.inverse_complex_cepstrum, "ceps", lacks=("axis",))


def minimum_phase(x: Any, n: int | None = None) -> Any:
    """The real signal of `n` samples, by default as many as x has, with x's magnitudes and the least delay.

    `whitecap.signal.minimum_phase` is SciPy's, which by default halves the length and takes a square root.
    """
    ceps = signal.real_cepstrum(accepted_vector(placed(x), "x")[0], n)
    library, size = library_of(ceps), ceps.shape[0]
    with library.working_on(ceps):
        early = (size + 1) // 2
        folded = [ceps[:1], 2 * ceps[1:early], ceps[early : size // 2 + 1], 0 * ceps[size // 2 + 1 :]]
        return signal.inverse_complex_cepstrum(library.xp.concat(folded), 0)
