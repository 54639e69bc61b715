"""Real signals give their known facts through whitecap's readers and filters."""

import numpy as np
import pytest
import scipy.signal

from examples import vor_bearing
from tests import kinds
from tests.recordings import real_recording
from tests.stream.splitting import streamed
from whitecap import io, signal, stream

from .formulas import decimated, steps

VOR, VOR_RATE = "gqrx_20250925_144051_114647000_1800000_fc_audio.f32", 1_800_000 / 38
on_each_device = kinds.on("numpy", "cupy", "torch_cuda")


def mode_s_remainder(frame):
    for bit in reversed(range(88)):
        if frame >> (bit + 24) & 1:
            frame ^= 0x1FFF409 << bit
    return frame


@on_each_device
def test_aircraft_frames(kind):
    with io.open_recording(real_recording("modes1.bin"), "cu8", 2e6) as recording:
        magnitudes = [abs(block) for block in recording.blocks(50_001)]
    fall = streamed(kind, stream.FIR([-1, 1]), magnitudes)[1:]  # from each sample to the next
    preamble = {0: 1, 1: -1, 2: 1, 6: -1, 7: 1, 8: -1}
    is_start = np.all([sign * fall[at : at - 240] > 0 for at, sign in preamble.items()], axis=0)
    frames = {}
    for start in np.flatnonzero(is_start):
        frame = int.from_bytes(np.packbits(fall[start + 16 : start + 240 : 2] > 0).tobytes())
        if frame >> 107 == 17 and mode_s_remainder(frame) == 0:
            frames[start] = f"{frame:028X}"
    assert len(frames) >= 140
    assert next(iter(frames.items())) == (794, "8F4D2023587F345E35837E2218B2")
    assert {frame[2:8] for frame in frames.values()} == {"4D2023"}


def vor_sound():
    with io.open_recording(real_recording(VOR), "rf32_le", VOR_RATE) as recording:
        return recording.read()


@on_each_device
def test_vor_subcarrier(kind):
    sound, taps = vor_sound(), scipy.signal.firwin(401, 800, fs=VOR_RATE)
    receiver = stream.Pipeline(stream.Mixer(9960, VOR_RATE, taps=taps), stream.FMDemod())
    radians = streamed(kind, receiver, np.array_split(sound, 7))
    expected = steps(
        decimated(sound * np.exp(-2j * np.pi * 9960 / VOR_RATE * np.arange(len(sound))), taps, 1)
    )
    assert np.std(radians - expected) < 1e-6

    hertz = radians * VOR_RATE / (2 * np.pi)
    fm, am = (kind.call(signal.freq_shift, each, 29.996, VOR_RATE).mean() for each in (hertz, sound))
    assert 9960 + hertz.mean() == pytest.approx(9959.3, abs=0.05)
    # The tone drifts, and the bearing wanders from 115 to 120 degrees, so the method shows in the last digit.
    assert 2 * abs(fm) == pytest.approx(483, abs=1)
    assert np.angle(fm / am, deg=True) == pytest.approx(118.3, abs=0.5)


@on_each_device
def test_the_example_decodes_the_real_beacon(kind):
    beacon = vor_bearing.decode(kind.wrap(vor_sound()), VOR_RATE)
    assert beacon.tone == pytest.approx(29.996, abs=0.005)
    assert (beacon.subcarrier, beacon.deviation, beacon.bearing) == pytest.approx((9959.3, 483, 118.3), abs=1)


def test_the_example_finds_a_known_bearing_and_draws_it(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    t = np.arange(96_000) / 48_000
    subcarrier = np.cos(2 * np.pi * 9960 * t + 16 * np.sin(2 * np.pi * 30 * t + np.radians(250)))
    io.write_recording(tmp_path / "vor.wav", 0.3 * (np.cos(2 * np.pi * 30 * t) + subcarrier), 48_000)
    vor_bearing.main([str(tmp_path / "vor.wav"), "--picture", str(tmp_path / "vor.png")])
    assert float(capsys.readouterr().out.split()[-2]) == pytest.approx(250, abs=0.2)
    assert (tmp_path / "vor.png").read_bytes().startswith(b"\x89PNG")
