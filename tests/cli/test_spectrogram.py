import sys

import numpy as np
import pytest
import scipy.signal

from tests.io.files import contents
from tests.recordings import real_recording
from whitecap.cli import _waterfall
from whitecap.cli._device import Cpu
from whitecap.cli._signals import Stopped
from whitecap.io import write_recording

plot = pytest.importorskip("matplotlib.pyplot")

RATE = 1e6


@pytest.fixture
def figures(monkeypatch):
    """Each figure that a command makes. Only the test of pixels pays for drawing one."""
    saved = []
    monkeypatch.setattr("whitecap.cli._picture.save", lambda figure, *_: saved.append(figure))
    return saved


def tone(hertz, n):
    return np.exp(2j * np.pi * hertz / RATE * np.arange(n)).astype(np.complex64)


def loudest(panel, columns=slice(None), band=(-np.inf, np.inf)):
    """The frequency of the strongest row, as read off the axis."""
    (image,) = panel.images
    levels, (_, _, low, high) = image.get_array(), image.get_extent()
    rows = low + (np.arange(len(levels)) + 0.5) * (high - low) / len(levels)
    return rows[((10 ** (levels[:, columns] / 10)).mean(1) * (rows == rows.clip(*band))).argmax()]


@pytest.mark.parametrize("peak", [False, True])
@pytest.mark.parametrize(("n", "cuts"), [(1, 1), (100, 7), (2017, 1), (2017, 300)])
def test_pixels_pool_scipys_spectrogram_however_the_input_is_cut(n, cuts, peak):
    x = np.random.default_rng(n).standard_normal((2, 2 * n), np.float32).view(np.complex64)
    waterfall = _waterfall.Waterfall(n, 32, columns=10, rows=12, peak=peak)
    power = waterfall.power(np.array_split(x, cuts, axis=1), RATE, True, Cpu())

    hop, pool = {1: 4, 100: 10, 2017: 16}[n], np.max if peak else np.mean
    padded = np.pad(x, [(0, 0), ((32 - hop) // 2, (32 - hop) // 2 + -n % hop)])
    expected = scipy.signal.spectrogram(padded, RATE, "hann", 32, 32 - hop, None, False, False)[2]
    expected = np.fft.fftshift(expected, 1)
    for axis, groups in ((2, min(10, expected.shape[2])), (1, 12)):
        parts = np.split(expected, np.arange(1, groups) * expected.shape[axis] // groups, axis)
        expected = np.stack([pool(part, axis) for part in parts], axis)
    np.testing.assert_allclose(power, expected, rtol=1e-4)


@pytest.mark.parametrize("position", [0, 15, 16, 1100, 2016])
def test_every_sample_counts(position):
    impulse = np.zeros((1, 2017), np.complex64)
    impulse[0, position] = 1
    (power,) = _waterfall.Waterfall(2017, 32, 10, 32, peak=True).power([impulse], 1, True, Cpu())
    assert power.max(0).argmax() == position * 10 // 2017
    assert power.max() >= 0.249 / (scipy.signal.get_window("hann", 32) ** 2).sum()


def test_the_axes_place_a_tone_in_time_and_absolute_frequency(whitecap, tmp_path, figures, device):
    x = np.concatenate([tone(250e3, 30_000), 0.1 * tone(-125e3, 10_000)])
    write_recording(tmp_path / "in", x, RATE, 433.92e6)
    outcome = whitecap(
        "spectrogram", tmp_path / "in", tmp_path / "out.png", "--range", 70, "--device", device
    )
    assert (outcome.status, outcome.err) == (0, "")
    (figure,) = figures
    panel, (image,) = figure.axes[0], figure.axes[0].images
    assert (panel.get_xlabel(), figure.get_supylabel()) == ("Time (ms)", "Frequency (MHz)")
    assert panel.get_xlim() == pytest.approx((0, 40), abs=0.13)
    three_quarters = image.get_array().shape[1] * 3 // 4
    assert loudest(panel, slice(three_quarters)) == pytest.approx(434.17, abs=1e-6)
    assert loudest(panel, slice(three_quarters + 6, None)) == pytest.approx(433.795, abs=1e-6)
    full_scale = -10 * np.log10(1.5 * RATE / 1024)  # spread over the Hann window's bandwidth
    assert image.get_clim() == pytest.approx((full_scale - 70, full_scale), abs=0.01)


def test_one_sample_in_millions_reaches_the_pixels(whitecap, tmp_path):
    source = tmp_path / "a $\\frac$ 录音.cf32"
    x = np.zeros(1_500_000, np.complex64)
    x[[0, 750_600, -1]] = 1
    x.tofile(source)
    outcome = whitecap("spectrogram", source, tmp_path / "out.PNG", "--sample-rate", "1M", "--peak")
    assert (outcome.status, outcome.err) == (0, "")
    row = plot.imread(tmp_path / "out.PNG")[500, 150:1430]
    assert np.flatnonzero(row[:, 1] > 0.6).tolist() == [0, 640, 1279]  # the colours run from purple to yellow


def test_an_unknown_or_changing_centre_gives_offsets(whitecap, tmp_path, figures):
    tone(0, 100).tofile(tmp_path / "in.sigmf-data")
    (tmp_path / "in.sigmf-meta").write_text(
        '{"global": {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:sample_rate": 1e6},'
        '"annotations": [], "captures": [{"core:sample_start": 0, "core:frequency": 1e8},'
        '{"core:sample_start": 50, "core:frequency": 2e8}]}'
    )
    assert "centre frequency changes" in whitecap("spectrogram", tmp_path / "in", tmp_path / "out.png").err
    assert figures[0].get_supylabel() == "Offset from the centre (kHz)"


@pytest.mark.parametrize(("value", "warning"), [(0, ""), (np.nan, "NaN")])
def test_silence_and_nan_still_give_a_picture(whitecap, tmp_path, figures, value, warning):
    write_recording(tmp_path / "in", np.full(3000, value, np.complex64), RATE)
    outcome = whitecap("spectrogram", tmp_path / "in", tmp_path / "out.png")
    assert (outcome.status, len(outcome.err.splitlines())) == (0, bool(warning))
    assert warning in outcome.err
    assert np.isfinite(figures[0].axes[0].images[0].get_clim()).all()


def test_each_real_channel_has_a_panel(whitecap, tmp_path, figures):
    write_recording(tmp_path / "in", np.stack([tone(125e3, 9000).real, tone(375e3, 9000).real]), RATE)
    assert whitecap("spectrogram", tmp_path / "in", tmp_path / "out.png").status == 0
    assert whitecap("spectrogram", tmp_path / "in", tmp_path / "out.png", "--channel", 1).status == 0
    panels = [*figures[0].axes[:2], figures[1].axes[0]]
    assert [panel.get_title("left") for panel in panels] == ["Channel 0", "Channel 1", "Channel 1"]
    assert [loudest(panel) for panel in panels] == pytest.approx([125, 375, 375], abs=1)


def test_a_vor_beacon_shows_its_ident_tone(whitecap, tmp_path, figures):
    beacon = real_recording("gqrx_20250925_144051_114647000_1800000_fc_audio.f32")
    options = ["--datatype", "rf32_le", "--sample-rate", 1.8e6 / 38]
    assert whitecap("spectrogram", beacon, tmp_path / "out.png", *options).status == 0
    assert loudest(figures[0].axes[0], band=(0.3, 9)) == pytest.approx(1.0199, abs=0.024)  # half a bin


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.cf32 out.png", "--sample-rate"),
        ("in.cf32 out.wav --sample-rate 1M", "end the picture's name"),
        ("in.cf32 nowhere/out.png --sample-rate 1M", "no directory"),
        ("in.cf32 out.png --sample-rate 1M --channel 1", "only channel 0"),
        ("in.cf32 out.png --sample-rate 1M --range nan", "above 0"),
        ("in.cf32 out.png --sample-rate 1M --fft-size 1", "fft-size"),
        ("empty.cf32 out.png --sample-rate 1M", "no samples"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(whitecap, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    for name, size in {"in.cf32": 800, "empty.cf32": 0, "out.png": 5}.items():
        (tmp_path / name).write_bytes(bytes(size))
    before = contents(tmp_path)
    whitecap("spectrogram", *arguments.split()).assert_fails_with(cause)
    assert contents(tmp_path) == before


def test_an_interrupt_keeps_the_old_picture(whitecap, tmp_path, monkeypatch):
    def interrupt(_figure, file, _extension):
        file.write(b"half")
        raise Stopped(2)

    write_recording(tmp_path / "in", tone(0, 100), RATE)
    (tmp_path / "out.png").write_bytes(b"precious")
    before = contents(tmp_path)
    monkeypatch.setattr("whitecap.cli._picture.save", interrupt)
    with pytest.raises(Stopped):
        whitecap("spectrogram", tmp_path / "in", tmp_path / "out.png")
    assert contents(tmp_path) == before


def test_without_matplotlib_the_error_says_what_to_install(whitecap, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    whitecap("spectrogram", "in.cu8", "out.png").assert_fails_with('pip install ".[plot]"')
