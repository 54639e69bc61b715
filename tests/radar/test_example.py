import numpy as np
import pytest

from examples import range_doppler as example
from tests import kinds


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
def test_the_targets_are_found_and_nothing_else(kind):
    cells, rows = np.nonzero(kind.unwrap(example.detect(kind.wrap(example.echoes()))[1]).T)
    ranges, speeds, _ = np.transpose(example.TARGETS)
    np.testing.assert_allclose(example.RANGES[cells], ranges, atol=example.RANGES[1])
    np.testing.assert_allclose(example.SPEEDS[rows], speeds, atol=np.diff(example.SPEEDS)[0])


def test_the_picture_is_drawn(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    example.main([str(tmp_path / "map.png")])
    assert capsys.readouterr().out.count(" km, ") == len(example.TARGETS)
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
