"""Finds moving targets in a simulated pulse radar's echoes: compress, Doppler, CFAR.

    python examples/range_doppler.py [--gpu] [picture.png]

It needs Matplotlib.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np

from whitecap import ndimage, radar

LIGHT, CARRIER, SAMPLE_RATE, PULSE_RATE = 299_792_458, 3e9, 10e6, 8e3
PULSES, SAMPLES, CHIRP_SAMPLES, BANDWIDTH = 128, 1024, 100, 8e6
RANGES = np.arange(SAMPLES) * LIGHT / (2 * SAMPLE_RATE)
SPEEDS = np.fft.fftshift(np.fft.fftfreq(PULSES, 1 / PULSE_RATE)) * LIGHT / (2 * CARRIER)
CHIRP = np.exp(1j * np.pi * BANDWIDTH / SAMPLE_RATE * (np.arange(CHIRP_SAMPLES) - 50) ** 2 / CHIRP_SAMPLES)


class Target(NamedTuple):
    range: float  # in metres
    speed: float  # towards the radar, in metres a second
    strength: float  # of its echo over the noise, in decibels; every one is below it


TARGETS = [Target(2400, 60, -14), Target(5200, -130, -19), Target(8100, 150, -20), Target(12000, -45, -16)]


def echoes() -> np.ndarray:
    """A row of samples for each pulse: the targets, in noise that grows louder at short range."""
    rng = np.random.default_rng(1)
    received = rng.standard_normal((PULSES, 2 * SAMPLES)).view(complex) * np.sqrt(
        0.5 + np.exp(-RANGES / 700) * 5
    )
    for target in TARGETS:
        first = np.abs(RANGES - target.range).argmin()
        phases = np.exp(4j * np.pi * target.speed * CARRIER / LIGHT * np.arange(PULSES) / PULSE_RATE)
        received[:, first : first + CHIRP_SAMPLES] += 10 ** (target.strength / 20) * np.outer(phases, CHIRP)
    return received.astype(np.complex64)


def detect(received: Any) -> tuple[Any, Any]:
    """The power by speed and range, and the peak of each detection. It takes any kind of array."""
    compressed = radar.pulse_compression(
        received, CHIRP.astype(np.complex64), normalize=True, window="hamming"
    )
    compressed = compressed[:, : 1 - CHIRP_SAMPLES]  # the last cells wrap around to the first
    centred = np.hamming(PULSES).astype(np.float32)
    centred[1::2] *= -1  # moves zero speed to the middle row
    power = abs(radar.pulse_doppler(compressed, centred)) ** 2
    _, detections = radar.ca_cfar(power, guard_cells=(3, 3), reference_cells=(8, 8), pfa=1e-8)
    return power, detections & (power == ndimage.maximum_filter(power, 5))


def main(arguments: list[str] | None = None) -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture", nargs="?", default="range_doppler.png")
    parser.add_argument("--gpu", action="store_true", help="work on CuPy arrays")
    options = parser.parse_args(arguments)
    there = back = np.asarray
    if options.gpu:
        import cupy

        there, back = cupy.asarray, cupy.asnumpy

    power, peaks = map(back, detect(there(echoes())))
    cells, rows = np.nonzero(peaks.T)
    for cell, row in zip(cells, rows, strict=True):
        print(f"{RANGES[cell] / 1e3:5.2f} km, {SPEEDS[row]:+4.0f} m/s")

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Range, km", "ylabel": "Closing speed, m/s"})
    decibels = 10 * np.log10(power / np.median(power))
    mesh = axes.pcolormesh(RANGES[: power.shape[1]] / 1e3, SPEEDS, decibels, vmin=5, vmax=20, cmap="Blues")
    axes.plot(RANGES[cells] / 1e3, SPEEDS[rows], "o", color="crimson", fillstyle="none", markersize=14)
    axes.set_title(f"{len(rows)} detections")
    figure.colorbar(mesh, label="dB over the median")
    figure.savefig(options.picture, dpi=80)


if __name__ == "__main__":
    main()
