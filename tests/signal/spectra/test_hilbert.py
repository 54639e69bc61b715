import numpy as np
import pytest

from tests import kinds
from tests.oracle import noise
from whitecap import signal

from .checks import check, results_of

leaves = kinds.on(*kinds.LEAVES)


def test_float32_stays_single(kind):
    (actual,) = results_of(kind, "hilbert", np.float32([1, 0, -1, 0]))
    assert actual.dtype == np.complex64
    np.testing.assert_allclose(actual, [1, 1j, -1, -1j], atol=1e-7)


@pytest.mark.parametrize("length", [None, 1, 2, 30, 51])
def test_on_every_kind(kind, length):
    check(kind, "hilbert", noise((3, 37, 2)), N=length, axis=1)


@leaves
@pytest.mark.parametrize(
    ("dtype", "size"), [("f4", 4096), ("f4", 1000), ("f4", 4095), ("f8", 32), ("i2", 210)]
)
def test_fused_sizes(kind, any_size_fused, dtype, size):
    for length in (size, size - 3, size + 3):
        check(kind, "hilbert", noise((5, length), dtype), N=size)


@leaves
@pytest.mark.parametrize("size", [256, 101])
def test_layouts(kind, size):
    x = noise((2, size, 11), "f4")
    check(kind, "hilbert", x, axis=1)
    check(kind, "hilbert", x[0, ::-1], axis=0)


@leaves
def test_in_batches(kind, small_batches):
    for length in (128, 211):
        check(kind, "hilbert", noise((37, length), "f4"))


@leaves
@pytest.mark.parametrize("size", [32, 33])
def test_a_line_knows_nothing_of_its_neighbours(kind, size):
    x = noise((4, size))
    x[1, 5], x[2] = np.nan, 0
    (actual,) = results_of(kind, "hilbert", x)
    assert np.isnan(actual[1].real).all()
    assert np.isfinite(actual[[0, 3]]).all()
    assert not actual[2].any()


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match="real"):
        signal.hilbert([1j])
    with pytest.raises(ValueError, match="N is 0"):
        signal.hilbert([1.0], 0)
