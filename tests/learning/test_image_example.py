import pytest

from tests import kinds

pytest.importorskip("torch")
from examples import ct_reconstruction as ct


@kinds.on("torch", "torch_cuda")
def test_the_error_falls_with_each_sweep(kind):
    truth = ct.phantom(48, kind.wrap(0.0).device)
    sinogram, angles = ct.scan(truth, 30)
    first, second, last = (
        ((ct.sart(sinogram, angles, n) - truth).norm() / truth.norm()).item() for n in (1, 2, 6)
    )
    assert 0.5 > first > second > last
    assert last < 0.1


def test_the_picture_is_drawn(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    ct.main([str(tmp_path / "ct.png"), "--size", "48", "--views", "8", "--sweeps", "1"])
    assert "SART: error" in capsys.readouterr().out
    assert (tmp_path / "ct.png").read_bytes().startswith(b"\x89PNG")
