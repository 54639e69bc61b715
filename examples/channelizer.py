"""Splits a band of narrow FM stations into 16 channels as it arrives, and listens to all of them at once.

    python examples/channelizer.py [--gpu] [picture.png]

It needs Matplotlib. The band is synthetic: each station sends one tone.
"""

import argparse
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from whitecap import signal, stream

CHANNELS, SPACING = 16, 25_000
RATE, DEVIATION = CHANNELS * SPACING, 2500
STATIONS = {-6: (400, -20), -2: (1000, 0), -1: (2500, -30), 3: (1700, -10), 7: (3100, -25)}  # tone, dB
SQUELCH = -40  # dB


class Survey(NamedTuple):
    band_frequencies: Any
    band: Any
    levels: Any  # [channel]
    audio_frequencies: Any
    audio: Any  # [channel][frequency]


def receive(seconds: float, chunk: int = 30_000) -> Iterator[Any]:
    rng, total = np.random.default_rng(0), round(seconds * RATE)
    for first in range(0, total, chunk):
        turns = 2 * np.pi * np.arange(first, min(first + chunk, total)) / RATE
        iq = 0.005 * rng.standard_normal(2 * len(turns)).view(complex)
        for channel, (tone, level) in STATIONS.items():
            phase = channel * SPACING * turns + DEVIATION / tone * np.sin(tone * turns)
            iq += 10 ** (level / 20) * np.exp(1j * phase)
        yield iq.astype(np.complex64)


def survey(chunks: Iterable[Any]) -> Survey:
    """The chunks may be any kind of array that whitecap takes, and the spectra are of that kind."""
    taps = signal.firwin(24 * CHANNELS, 0.8 / CHANNELS, window=("kaiser", 8)).astype(np.float32)
    splitter = stream.Channelizer(taps, CHANNELS)
    band = stream.Welch(RATE, nperseg=1024, detrend=False, return_onesided=False)
    power = stream.Welch(nperseg=64, detrend=False, return_onesided=False)
    audio = stream.Welch(SPACING, nperseg=250)
    listener = stream.Pipeline(stream.FMDemod(), audio)
    for chunk in chunks:
        band(chunk)
        channels = splitter(chunk)  # one row each, which the next blocks take as a batch
        power(channels)
        listener(channels)
    return Survey(band.frequencies, band.flush(), power.flush().mean(1), audio.frequencies, listener.flush())


def main(arguments: list[str] | None = None) -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture", nargs="?", default="channelizer.png")
    parser.add_argument("--gpu", action="store_true", help="work on CuPy arrays")
    options = parser.parse_args(arguments)
    there = back = np.asarray
    if options.gpu:
        import cupy

        there, back = cupy.asarray, cupy.asnumpy

    found = Survey(*map(back, survey(map(there, receive(1.0)))))
    numbers = np.arange(CHANNELS) - CHANNELS // 2  # negative ones count from the end, as frequencies do
    levels, audio = 10 * np.log10(found.levels[numbers]), 10 * np.log10(found.audio[numbers])
    for number, level, spectrum in zip(numbers, levels, audio, strict=True):
        if level > SQUELCH:
            print(
                f"Channel {number}: {round(level)} dB, "
                f"tone {found.audio_frequencies[spectrum.argmax()]:.0f} Hz"
            )

    figure = Figure(figsize=(8, 5), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    above.plot(
        np.fft.fftshift(found.band_frequencies) / 1e3, 10 * np.log10(np.fft.fftshift(found.band)), lw=1
    )
    above.set(title="The band", ylabel="dB / Hz")
    centres = numbers * SPACING / 1e3
    audio[levels <= SQUELCH] = np.nan
    mesh = below.pcolormesh(centres, found.audio_frequencies / 1e3, audio.T)
    below.set(title="The audio of each channel above the squelch", ylim=(0, 4), ylabel="Audio, kHz")
    below.set(xlabel="Offset from the centre, kHz", xticks=centres[::2])
    figure.colorbar(mesh, label="dB / Hz")
    figure.savefig(options.picture, dpi=80)


if __name__ == "__main__":
    main()
