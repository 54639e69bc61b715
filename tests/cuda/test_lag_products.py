"""The taps' gradient kernel. Tensors cannot be emulated, so it is compared with the definition."""

import numpy as np
import pytest

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap._core.polyphase import Polyphase
from whitecap._ops.upfirdn import lag_products


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(("x_dtype", "dtype"), [("f4", "f4"), ("i2", "c16"), ("c16", "c16")])
@pytest.mark.parametrize(
    ("up", "down", "start", "outputs", "taps"),
    [
        (2, 3, 0, 210, 31),
        (4, 6, 9, 150, 30),
        (1, 7, -20, 60, 100),
        (160, 147, 1700, 90, 3348),
        (9, 1, 5, 2800, 4),
    ],
)
@pytest.mark.parametrize("channels", [1, 3])
def test_against_the_definition(kind, channels, x_dtype, dtype, up, down, start, outputs, taps):
    x, y = noise((5, 300, channels), x_dtype)[::-1], noise((5, outputs, channels), dtype, seed=1)
    joining = start + np.arange(outputs)[:, None] * down - np.arange(300) * up
    products = np.einsum("amb,ajb->mj", y, x.conj(), dtype="c16" if y.dtype.kind == "c" else "f8")
    expected, joined = np.zeros(taps, products.dtype), (joining >= 0) & (joining < taps)
    np.add.at(expected, joining[joined], products[joined])
    params = Polyphase(up, down, start, outputs, taps, 1, np.dtype(dtype))
    assert_same(kind.call(lag_products, x, kind.wrap(y), params), expected.astype(dtype))


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(("start", "outputs"), [(0, 2504), (2, 2500), (-1500, 3000), (2490, 7)])
def test_one_rate_along_the_last_axis(kind, start, outputs):
    x, y = noise((2, 2500), "f4"), noise((2, outputs), "f4", seed=1)
    padded = np.pad(x.astype("f8"), [(0, 0), (3000, 3000)])
    expected = [np.sum(padded[:, 3000 + start - tap :][:, :outputs] * y) for tap in range(5)]
    params = Polyphase(1, 1, start, outputs, 5, 1, x.dtype)
    assert_same(kind.call(lag_products, x, kind.wrap(y), params), np.array(expected, "f4"))
