"""Draw a spectrogram with labelled axes, laid out in whole pixels so that no column is resampled away."""

import warnings
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

COLUMNS, _ALL_ROWS = 1280, 1024
_LEFT, _RIGHT, _BOTTOM, _TOP, _BETWEEN, _BAR = 150, 150, 75, 60, 28, 24
_DOTS_PER_INCH = 128
_NOISE_PERCENTILE = 10
_NARROWEST_DECIBELS, _WIDEST_DECIBELS = 20, 100
_TIME_UNITS = ((7200, 3600, "h"), (600, 60, "min"), (1, 1, "s"), (1e-3, 1e-3, "ms"), (0, 1e-6, "µs"))
_FREQUENCY_UNITS = ((1e10, 1e9, "GHz"), (1e6, 1e6, "MHz"), (2e3, 1e3, "kHz"), (0, 1, "Hz"))


class Scales(NamedTuple):
    seconds: float
    lowest: float
    highest: float
    is_offset: bool  # frequencies are distances from an unknown centre


def rows_for(channels: int) -> int:
    return _ALL_ROWS // channels


def draw(
    power: NDArray[Any], scales: Scales, title: str, names: list[str], peak: bool, depth: float | None
) -> Figure:
    """One named panel for each channel of `power`. `depth` is how many decibels the colours span."""
    channels, rows = len(power), rows_for(len(power))
    tall = channels * (rows + _BETWEEN) - _BETWEEN
    size = np.array([_LEFT + COLUMNS + _RIGHT, _BOTTOM + tall + _TOP])
    figure = Figure(figsize=tuple(size / _DOTS_PER_INCH), dpi=_DOTS_PER_INCH)

    def axes_at(*box: int) -> Any:
        return figure.add_axes(tuple(box / np.tile(size, 2)))

    with np.errstate(divide="ignore"):
        decibels = 10 * np.log10(power)
    floor, ceiling = _colour_limits(decibels, depth)
    second, time_unit = _unit(scales.seconds, _TIME_UNITS)
    hertz, frequency_unit = _unit(max(abs(scales.lowest), abs(scales.highest)), _FREQUENCY_UNITS)
    for channel, levels in enumerate(np.maximum(decibels, floor)):
        panel = axes_at(_LEFT, _BOTTOM + (channels - 1 - channel) * (rows + _BETWEEN), COLUMNS, rows)
        image = panel.imshow(
            levels,
            extent=(0, scales.seconds / second, scales.lowest / hertz, scales.highest / hertz),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
            interpolation_stage="data",  # colouring first would take 100 MB more
            vmin=floor,
            vmax=ceiling,
        )
        panel.spines[:].set_visible(False)  # they would cover the outermost pixels
        panel.ticklabel_format(useOffset=False, style="plain")
        panel.tick_params(labelbottom=channel == channels - 1)
        panel.set_title(names[channel], loc="left", fontsize="small", pad=4)
    panel.set_xlabel(f"Time ({time_unit})")
    quantity = "Offset from the centre" if scales.is_offset else "Frequency"
    figure.supylabel(f"{quantity} ({frequency_unit})", x=20 / size[0], fontsize="medium")
    figure.suptitle(title, y=1 - 14 / size[1], parse_math=False)
    bar = axes_at(_LEFT + COLUMNS + _BAR, _BOTTOM, _BAR, tall)
    figure.colorbar(image, bar, label=f"{'Peak' if peak else 'Mean'} power density (dBFS/Hz)")
    return figure


def save(figure: Figure, file: Any, extension: str) -> None:
    # A user's style may crop or rescale, and a file's name may have letters that the font lacks.
    with matplotlib.rc_context({"savefig.bbox": "standard"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(file, format=extension, dpi=_DOTS_PER_INCH)


def _colour_limits(decibels: NDArray[Any], depth: float | None) -> tuple[float, float]:
    finite = decibels[np.isfinite(decibels)]
    ceiling = float(finite.max()) if finite.size else 0.0
    if depth is None:
        noise = float(np.percentile(finite, _NOISE_PERCENTILE)) if finite.size else -np.inf
        depth = min(max(ceiling - noise, _NARROWEST_DECIBELS), _WIDEST_DECIBELS)
    return ceiling - depth, ceiling


def _unit(largest: float, units: tuple[tuple[float, float, str], ...]) -> tuple[float, str]:
    return next((size, name) for least, size, name in units if largest >= least)
