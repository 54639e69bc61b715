import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from tests.io.files import contents
from tests.io.radio.servers import GREETING, PATIENCE, RtlTcpServer, eventually
from whitecap.io import write_recording

soundfile = pytest.importorskip("soundfile")

RATE, OFFSET, SECONDS = 2_400_000, 250_000, 0.2
NAME = "air_98M_2400k.cu8"


@pytest.fixture(scope="module")
def iq():
    """1 kHz on the left and 3 kHz on the right, each at 0.4, without pre-emphasis."""
    turns = 2 * np.pi * np.arange(round(SECONDS * RATE)) / RATE
    left, right = 0.4 * np.sin(1000 * turns), 0.4 * np.sin(3000 * turns)
    multiplex = (left + right) / 2 + (left - right) / 2 * np.sin(38000 * turns) + 0.1 * np.sin(19000 * turns)
    x = np.exp(1j * (OFFSET * turns + 2 * np.pi * 75000 / RATE * multiplex.cumsum()))
    return np.rint(128 + 120 * x.view(float).reshape(-1, 2)).astype(np.uint8)


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_recording(tmp_path, monkeypatch, iq):
    monkeypatch.chdir(tmp_path)
    iq.tofile(NAME)


def tones(path="out.wav"):
    """Each channel's amplitudes at 1 and 3 kHz, from 0.1 to 0.15 s."""
    sound, rate = soundfile.read(path, always_2d=True)
    part = sound[rate // 10 :][: rate // 20].T
    return 2 * np.abs(np.fft.rfft(part))[:, [50, 150]] / part.shape[1]


def stereo(microseconds=75):
    return np.diag(0.4 / np.abs(1 + 2j * np.pi * np.array([1000, 3000]) * microseconds / 1e6))


@pytest.mark.parametrize(
    ("options", "expected", "frames"),
    [
        ("--frequency 98.25M", stereo(), 9600),
        ("--offset 250k --deemphasis 50 --duration 1000", stereo(50), 9600),
        ("--frequency 1.25M --center 1M --deemphasis 0 --duration 0.18", stereo(0), 8640),
        ("--offset 250k --mono --audio-rate 44.1k", stereo().mean(0, keepdims=True), 8820),
    ],
)
def test_a_recording_becomes_its_sound(whitecap, device, options, expected, frames):
    outcome = whitecap("fm", NAME, "out.wav", *options.split(), "--device", device)
    assert (outcome.status, outcome.err) == (0, "")
    assert (soundfile.info("out.wav").frames, soundfile.info("out.wav").subtype) == (frames, "PCM_16")
    np.testing.assert_allclose(tones(), expected, atol=0.002)


def test_one_channel_of_several(whitecap, iq):
    write_recording("pair", np.stack([iq[:, ::-1], iq]), RATE)
    whitecap("fm", "pair", "out.wav").assert_fails_with("--channel 0 to 1")
    assert whitecap("fm", "pair", "out.wav", "--channel", 1, "--offset", OFFSET).status == 0
    np.testing.assert_allclose(tones(), stereo(), atol=0.002)


@pytest.mark.parametrize("tuning", ["--frequency 98.25M", "--center 98M --offset 250k"])
def test_a_radio_is_tuned_beside_the_station(whitecap, iq, device, tuning):
    with RtlTcpServer(GREETING, iq.tobytes()) as server:
        options = [*tuning.split(), "--duration", SECONDS, "--gain", 20, "--ppm", 7, "--device", device]
        outcome = whitecap("fm", server.url, "out.wav", *options)
        assert (outcome.status, outcome.err) == (0, "")
        assert dict(server.commands()) == {1: 98_000_000, 2: RATE, 3: 1, 4: 200, 5: 7}
    assert soundfile.info("out.wav").frames == 9600
    np.testing.assert_allclose(tones(), stereo(), atol=0.002)


def test_a_server_that_hangs_up_leaves_all_the_sound_and_the_old_file(whitecap, iq, tmp_path):
    (tmp_path / "out.wav").write_bytes(b"precious")
    with RtlTcpServer(GREETING, iq[:-2400].tobytes(), hang_up=True) as server:
        outcome = whitecap("fm", server.url, "out.wav", "--frequency", "98.25M")
    assert outcome.status == 1
    assert outcome.err.endswith(f"whitecap: error: {server.url}: the server closed the connection\n")
    assert (tmp_path / "out.wav").read_bytes() == b"precious"
    assert soundfile.info("partial-out.wav").frames == 9600 - 48


# The system may hand a signal to any thread, such as a GPU driver's, and that wakes no other.
DEAF_MAIN_THREAD = (
    "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start();"
    "signal.pthread_sigmask(signal.SIG_BLOCK, [2]); signal.raise_signal = lambda n: os.kill(os.getpid(), n);"
)


@pytest.mark.parametrize("preamble", ["", DEAF_MAIN_THREAD], ids=["plain", "heard by another thread"])
def test_ctrl_c_finishes_an_endless_reception(iq, tmp_path, preamble):
    (tmp_path / "out.wav").write_bytes(b"old")
    draft = tmp_path / "partial-out.wav"
    program = f"import os, signal; signal.signal(2, signal.SIG_DFL); {preamble}"
    program += "from whitecap.cli import _main; _main()"
    with RtlTcpServer(GREETING, iq.tobytes(), keep_alive=True) as server:
        command = [sys.executable, "-c", program, "fm", server.url, "out.wav", "--frequency", "98.25M"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                eventually(lambda: draft.exists() and draft.stat().st_size > 4 * 7500)
                time.sleep(0.5 * bool(preamble))  # until it waits for samples that do not come
                process.send_signal(signal.SIGINT)
                out, err = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
    assert (process.returncode, err) == (-signal.SIGINT, "whitecap: interrupted\n")
    assert out.startswith("Wrote out.wav: ")
    assert not draft.exists()
    np.testing.assert_allclose(tones(), stereo(), atol=0.002)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (f"{NAME} out.wav --frequency 101M", "outside the band, 96,800,000 to 99,200,000 Hz"),
        (f"{NAME} out.wav --frequency 98M --offset 0", "not both"),
        (f"{NAME} out.mp3", "end the name in .wav"),
        (f"{NAME} nowhere/out.wav", "no directory"),
        (f"{NAME} out.wav --gain 3", "--gain applies only to a radio"),
        (f"{NAME} out.wav --deemphasis 75e-6", "microseconds"),
        (f"{NAME} out.wav --duration 0", "above 0"),
        (f"{NAME} out.wav --sample-rate 48k", "sample_rate"),
        ("plain.cu8 out.wav --sample-rate 1M --frequency 98M", "give --center"),
        ("stereo.wav out.wav", "give --datatype ci16_le"),
        ("stereo.wav stereo.wav --datatype ci16_le", "would replace the recording"),
        ("rtltcp:// out.wav --frequency 98M", "names no radio"),
        ("RADIO out.wav", "--frequency 98.1M"),
        ("RADIO out.wav --frequency 98.1", "write 98.1M"),
        ("RADIO out.wav --frequency 98M --center 97M --offset 1M", "at most two"),
        ("RADIO out.wav --frequency 98M --sample-rate 500k", "900,001 to 3,200,000"),
        ("RADIO out.wav --frequency 98M --datatype cu8", "only to a recording"),
        ("RADIO out.wav --frequency 98M", "no rtl_tcp server"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(whitecap, tmp_path, arguments, cause):
    (tmp_path / "out.wav").write_bytes(b"precious")
    (tmp_path / "plain.cu8").write_bytes(bytes(100))
    soundfile.write("stereo.wav", np.zeros((100, 2)), 48000)
    before = contents(tmp_path)
    with RtlTcpServer(b"HTTP/1.1 400") as server:
        whitecap("fm", *arguments.replace("RADIO", server.url).split()).assert_fails_with(cause)
    assert contents(tmp_path) == before
