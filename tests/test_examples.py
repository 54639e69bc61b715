"""The examples run, and give SciPy's answers."""

import numpy as np
import pytest
import scipy.ndimage

from tests import kinds

pytest.importorskip("skimage")
from examples import count_objects


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
@pytest.mark.parametrize("name", count_objects.PHOTOGRAPHS)
def test_objects_are_scipys(kind, name):
    load, recipe = count_objects.PHOTOGRAPHS[name]
    image = load()
    ours, theirs = (
        count_objects.find(kind.wrap(image), recipe),
        count_objects.find(image, recipe, scipy.ndimage),
    )
    assert len(theirs.boxes) == 24 if name == "Coins" else len(theirs.boxes) > 300
    assert ours.boxes == theirs.boxes
    np.testing.assert_array_equal(kind.unwrap(ours.labels), theirs.labels, strict=True)
    np.testing.assert_array_equal(kind.unwrap(ours.areas), theirs.areas, strict=True)
    centres = ours.centres if isinstance(ours.centres, list) else kind.unwrap(ours.centres)
    np.testing.assert_allclose(centres, theirs.centres, rtol=1e-14)
    np.testing.assert_allclose(kind.unwrap(ours.brightness), theirs.brightness, rtol=1e-14, strict=True)


def test_the_picture_is_drawn(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    count_objects.main([str(tmp_path / "objects.png")])
    assert "Coins: 24," in capsys.readouterr().out
    assert (tmp_path / "objects.png").read_bytes().startswith(b"\x89PNG")
