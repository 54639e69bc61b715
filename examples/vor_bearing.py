"""Finds the bearing from a VOR beacon, in a recording of its AM-detected sound.

    python examples/vor_bearing.py RECORDING [--datatype rf32_le] [--rate HZ] [--gpu] [--picture PNG]

A VOR sends two 30 Hz tones: one as it is, and one as the frequency of a subcarrier at 9960 Hz. The angle by
which the second leads the first is the receiver's bearing from the beacon.

vor_bearing.png shows gqrx_20250925_144051_114647000_1800000_fc_audio.f32, from the test data of
https://github.com/xoolive/desperado (MIT licence, copyright 2025 Xavier Olive). In spite of its name, that
file needs `--datatype rf32_le --rate 47368.42`.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np

import whitecap
from whitecap import signal, stream

SUBCARRIER, TONE = 9960, 30  # hertz, nominally
DOWN = 8


class Beacon(NamedTuple):
    subcarrier: float  # these three in hertz
    tone: float
    deviation: float
    bearing: float  # degrees
    frequency: np.ndarray  # of the subcarrier, about its mean, at a `DOWN`-th of the rate


def decode(sound: Any, rate: float) -> Beacon:
    """`sound` may be any kind of array that whitecap takes."""
    taps = signal.firwin(401, 800, fs=rate)
    receiver = stream.Pipeline(stream.Mixer(SUBCARRIER, rate, down=DOWN, taps=taps), stream.FMDemod())
    slow_rate = rate / DOWN
    frequency = receiver(sound) * (slow_rate / (2 * np.pi))
    mistuning = float(frequency.mean())
    frequency = frequency - mistuning

    near = np.linspace(TONE - 0.5, TONE + 0.5, 1001)
    strengths = abs(signal.zoom_fft(frequency, near[[0, -1]], len(near), fs=slow_rate, endpoint=True))
    tone = near[int(strengths.argmax())]
    fm = complex(signal.freq_shift(frequency, tone, slow_rate).mean())
    am = complex(signal.freq_shift(sound - sound.mean(), tone, rate).mean())
    lead = np.angle(fm / am, deg=True) + 360 * tone * receiver.delay / slow_rate
    return Beacon(SUBCARRIER + mistuning, tone, 2 * abs(fm), lead % 360, whitecap.convert(frequency, "numpy"))


def draw(sound: np.ndarray, rate: float, beacon: Beacon, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    spectrum, tones = figure.subplots(1, 2)
    hertz, density = signal.welch(sound, rate, nperseg=8192)
    spectrum.plot(hertz / 1000, 10 * np.log10(density), linewidth=0.7)
    spectrum.set(xlim=(-0.2, 12), xlabel="Frequency, kHz", ylabel="dB/Hz", title="The beacon's sound")

    direct = stream.Mixer(0, rate, down=DOWN, taps=signal.firwin(2001, 60, fs=rate))(
        sound - sound.mean()
    ).real
    shown = len(direct) // 2 + np.arange(int(0.1 * rate / DOWN))
    milliseconds = (shown - shown[0]) * 1000 * DOWN / rate
    tones.plot(milliseconds, beacon.frequency[shown] / beacon.deviation, label="on the subcarrier")
    tones.plot(milliseconds, direct[shown] / (np.sqrt(2) * direct.std()), label="direct")
    tones.set(xlabel="Time, ms", ylim=(-1.3, 1.7), title=f"Its two tones: bearing {beacon.bearing:.1f}°")
    tones.legend(loc="upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=80)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording")
    parser.add_argument("--datatype", help="of a raw file, in SigMF's spelling")
    parser.add_argument("--rate", type=float, help="of a raw file, in Hz")
    parser.add_argument("--picture", default="vor_bearing.png")
    parser.add_argument("--gpu", action="store_true", help="work on CuPy arrays")
    options = parser.parse_args(arguments)
    with whitecap.io.open_recording(options.recording, options.datatype, options.rate) as recording:
        sound, rate = recording.read(device="cuda" if options.gpu else None), recording.sample_rate
    if sound.ndim != 1 or sound.dtype.kind == "c" or not rate or rate < 22_000 or len(sound) < rate:
        parser.error("the recording must be a second or more of one real channel, at 22 kHz or more")
    beacon = decode(sound, rate)
    print(
        f"Subcarrier at {beacon.subcarrier:.1f} Hz, swung {beacon.deviation:.0f} Hz at {beacon.tone:.3f} Hz"
    )
    print(f"Bearing: {beacon.bearing:.1f} degrees")
    draw(whitecap.convert(sound, "numpy"), rate, beacon, options.picture)


if __name__ == "__main__":
    main()
