"""Tuning and demodulation. Their target is that of the whole receiver, in `paths`."""

from ..row import Row

HEADLINE: list[Row] = []
FAMILIES: list[Row] = []
NAMESAKES = {
    "freq_shift": lambda signal, data: signal.freq_shift(data("c8", -1), 250e3, 2.4e6),
    "fm_demod": lambda signal, data: signal.fm_demod(data("c8", -1)),
}
