"""Inputs on which other libraries have failed their users."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, check_resample_poly, check_upfirdn, noise
from whitecap import signal

pytestmark = kinds.on(*kinds.LEAVES)


def _misaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def _record_field(x):
    records = np.zeros(x.shape, [("flag", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1, ::-1],
    "stepped": lambda x: x[::2, 1::3, ::2],
    "transposed": lambda x: x.transpose(1, 2, 0),
    "broadcast": lambda x: np.broadcast_to(x[:1, :, :1], x.shape),
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "misaligned": _misaligned,
    "record field": _record_field,
    "too many dimensions to merge": lambda x: x.reshape(3, 3, 2, 20, 2, 4).transpose(5, 3, 4, 2, 1, 0),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["i2", "f4", "c16"])
def test_layouts(kind, layout, dtype):
    x = LAYOUTS[layout](noise((9, 40, 8), dtype))
    for axis in range(3):
        check_upfirdn(kind, noise(13, "f4"), x, 3, 2, axis, "symmetric")


@pytest.mark.parametrize("rows", [1, 2])
def test_index_times_rate_passes_32_bits(kind, rows):
    ramp = np.tile(np.arange(40000.0), (rows, 1))
    np.testing.assert_array_equal(kind.call(lambda x: signal.upfirdn([1], x, 65536, 65536), ramp), ramp)


def test_huge_coprime_rates_need_no_table_of_phases(kind):
    y = kind.call(lambda x: signal.upfirdn([1.0, 2, 3, 4], x, 2**36, 2**36 + 1), np.arange(1.0, 9))
    np.testing.assert_array_equal(y, [1, 4, 9, 16, 0, 0, 0])


def test_rows_longer_than_a_grid_dimension(kind):
    check_resample_poly(kind, noise((2, 131072), "f4"), 8, 1, axis=-1)


def test_reversed_views(kind):
    def filtered(taps, values):
        return kind.call(lambda x: signal.upfirdn(taps, x), np.array(values)[::-1]).tolist()

    assert filtered([1, 1], [1, 2, 3, 4]) == [4, 7, 5, 3, 1]
    assert filtered([1, 10], [1, 2, 3]) == [3, 32, 21, 10]


def test_single_precision_stays_single(kind):
    assert kind.call(signal.resample_poly, np.ones(4, "c8"), 3, 2).dtype == "c8"


def test_long_signal_at_a_large_coprime_ratio(kind):
    y = kind.call(signal.resample_poly, np.ones(6_000_000, "f4"), 400, 1333)
    assert len(y) == 1_800_451
    np.testing.assert_allclose(y[20:-20], 1, atol=1e-3)


@pytest.mark.parametrize(("up", "down"), [(2, 3), (1, 10), (160, 147), (3, 200)])
def test_nan_and_infinity_spoil_only_what_they_do_in_scipy(kind, up, down):
    x = noise((3, 4000))
    x[0, [0, 777]], x[1, 2000], x[1, -1] = np.nan, np.inf, -np.inf
    check_resample_poly(kind, x, up, down, axis=1)
    check_upfirdn(kind, noise(31), x, up, down, mode="edge")


@pytest.mark.parametrize("rows", [1, 40])
def test_filter_dwarfs_the_signal(kind, rows):
    check_upfirdn(kind, noise(20_000 // rows), noise((rows, 11)), 2, 3)


def test_subnormals_are_kept(kind):
    x = np.full(50, 1e-40, "f4")
    np.testing.assert_array_equal(kind.call(lambda x: signal.upfirdn(np.ones(1, "f4"), x), x), x)


def test_every_half_precision_value(kind):
    x = np.arange(2**16, dtype="u2").view("f2")
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(
            kind.call(lambda x: signal.upfirdn(np.ones(1, "f4"), x), x), x.astype("f4")
        )


class TestWhereSciPyIsWrong:
    def test_integers_do_not_wrap_around_their_level(self, kind):
        x = noise(50, "u1")
        expected = scipy.signal.resample_poly(x.astype(float), 2, 3, padtype="maximum")
        assert_same(kind.call(signal.resample_poly, x, 2, 3, padtype="maximum"), expected)

    def test_integer_taps_do_not_overflow(self, kind):
        x, taps = noise(50, "f4"), np.array([100, 120, 100], "i1")
        expected = scipy.signal.resample_poly(x, 3, 2, window=taps.astype("f4"))
        assert_same(kind.call(signal.resample_poly, x, 3, 2, window=taps), expected)

    @pytest.mark.parametrize("mode", ["reflect", "antireflect", "smooth", "line"])
    def test_one_sample_continues_level(self, kind, mode):
        y = kind.call(lambda x: signal.upfirdn([1, 1, 1], x, mode=mode), np.array([2.0]))
        assert y.tolist() == [6, 6, 6]

    def test_fewer_than_no_outputs_is_none(self, kind):
        assert kind.call(lambda x: signal.upfirdn([1], x, 3), np.empty(0)).shape == (0,)


def test_a_windows_parameter_that_changes_in_place(kind):
    """Tensors hash by identity, so they cannot be the key of a designed filter."""
    x, beta = noise(50), pytest.importorskip("torch").tensor(5.0, dtype=float)
    for value in (5.0, 9.0):
        actual = kind.call(signal.resample_poly, x, 2, 3, window=("kaiser", beta.fill_(value)))
        assert_same(actual, scipy.signal.resample_poly(x, 2, 3, window=("kaiser", value)))
