import numpy as np
import pytest

from examples import channelizer
from tests import kinds


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
def test_each_station_is_heard_in_its_channel(kind):
    found = channelizer.survey(map(kind.wrap, channelizer.receive(0.2)))
    levels, audio = 10 * np.log10(kind.unwrap(found.levels)), kind.unwrap(found.audio)
    assert (levels > channelizer.SQUELCH).sum() == len(channelizer.STATIONS)
    for channel, (tone, level) in channelizer.STATIONS.items():
        assert levels[channel] == pytest.approx(level, abs=0.2)
        assert found.audio_frequencies[audio[channel].argmax()] == tone


def test_the_picture_is_drawn(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    channelizer.main([str(tmp_path / "channels.png")])
    assert "Channel -1: -30 dB, tone 2500 Hz" in capsys.readouterr().out
    assert (tmp_path / "channels.png").read_bytes().startswith(b"\x89PNG")
