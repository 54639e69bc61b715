import numpy as np
import pytest

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.io.files import noise
from whitecap._backends.cuda.compiler import Instance
from whitecap._ops.widen import _WIDEN, Widening, widen


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(("datatype", "result"), [("ru8", "f4"), ("ri16_le", "f4"), ("ru32_le", "f8")])
@pytest.mark.parametrize("part", [slice(1), slice(4096), slice(None), slice(1, None), slice(None, None, -3)])
def test_tile_edges_and_odd_layouts(kind, datatype, result, part):
    stored, params = noise(datatype, 2 * 4096 + 5)[part], Widening(127.4, 1 / 127.5, np.dtype(result))
    expected = _WIDEN.unfused((stored,), params)
    np.testing.assert_array_equal(kind.call(widen, stored, params), expected, strict=True)


def test_the_kernel_compiles():
    types = ("unsigned char, float", "short, double", "float, float")
    assert_compiles([Instance("widen.cu", f"widen<{each}, 256, 4>") for each in types], "widen.cu")
