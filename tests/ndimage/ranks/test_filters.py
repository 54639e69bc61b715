import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.ndimage.comparing import MODES, check
from tests.oracle import noise
from whitecap import ndimage

eager = kinds.on("numpy", "emulated", "cupy", "torch", "torch_cuda")
leaves = kinds.on(*kinds.LEAVES)


@eager
@pytest.mark.parametrize("mode", MODES)
def test_modes_origins_and_axes(kind, mode):
    x = noise((5, 6, 7), "f4")
    check(kind, "median_filter", x, (2, 3, 4), mode=mode, cval=0.5, origin=(-1, 1, 0))
    check(kind, "rank_filter", x, -2, (4, 3), mode=mode, origin=(1, 0), axes=(2, 0))
    check(kind, "percentile_filter", x, 30, footprint=[[1, 0, 1], [1, 1, 0]], mode=mode, axes=(0, -1))


@leaves
@pytest.mark.parametrize("percentile", [-100, -20.5, 0, 11.2, 99.9, 100])
def test_percentiles_round_down(kind, percentile):
    check(kind, "percentile_filter", noise((6, 7), "f4"), percentile, 3)


@leaves
@pytest.mark.parametrize(
    ("dtype", "cval", "output"),
    [
        ("u1", 2.7, None),
        ("u1", -1, None),
        ("u1", 300, "i2"),
        ("i2", -2.5, "f4"),
        ("f4", 0.1, "f8"),
        ("?", 1, None),
    ],
)
def test_cval_takes_the_dtype_of_the_data(kind, dtype, cval, output):
    options = {"size": 3, "output": output, "mode": "constant", "cval": cval}
    x = noise((6, 7), dtype)
    for rank in (3, 6):
        expected = scipy.ndimage.rank_filter(x, rank, **options)
        np.testing.assert_array_equal(
            kind.call(ndimage.rank_filter, x, rank, **options), expected, strict=True
        )


@leaves
@pytest.mark.parametrize("rank", [0, -1])
def test_the_extreme_ranks_follow_the_minimum_and_maximum_filters(kind, rank):
    x = noise((5, 6, 7), "f4")
    check(kind, "rank_filter", x, rank, (4, 3), mode=["wrap", "constant"], cval=9, origin=(1, 0), axes=(2, 0))
    check(kind, "rank_filter", x, rank, footprint=[[1, 0, 1], [1, 1, 0]], origin=(-1, 1), axes=(0, 1))


@eager
def test_half_precision(kind):
    x = noise((6, 7), "f2")
    for rank in (0, 4):
        expected = scipy.ndimage.rank_filter(x.astype("f4"), rank, 3).astype("f2")
        np.testing.assert_array_equal(kind.call(ndimage.rank_filter, x, rank, 3), expected, strict=True)


@leaves
def test_a_footprint_on_a_line_keeps_its_holes(kind):
    x, footprint = noise(20, "f4"), np.array([1, 0, 1, 0, 1])
    expected = scipy.ndimage.median_filter(x[None], footprint=footprint[None])[0]
    np.testing.assert_array_equal(kind.call(ndimage.median_filter, x, footprint=footprint), expected)


@eager
@pytest.mark.parametrize(("shape", "size"), [((9, 10), 3), ((50, 70), 3), ((50, 70, 2), (3, 3, 1))])
def test_layouts(kind, shape, size):
    x = noise(shape, "f4")
    unaligned = np.frombuffer(b"\0" + x.tobytes(), "f4", offset=1).reshape(shape)
    for view in (
        np.asfortranarray(x),
        x[::-1, ::-1],
        x.astype(">f4"),
        unaligned,
        np.broadcast_to(x[0], shape),
    ):
        expected = scipy.ndimage.median_filter(np.array(view, "f4"), size)
        np.testing.assert_array_equal(kind.call(ndimage.median_filter, view, size), expected)


@eager
def test_the_output_may_be_the_input(kind):
    x = noise((50, 70), "f4")
    wrapped, other = kind.wrap(x.copy()), kind.wrap(np.zeros_like(x))
    for output in (other, wrapped):
        assert ndimage.median_filter(wrapped, 3, output=output) is output
        np.testing.assert_array_equal(kind.unwrap(output), scipy.ndimage.median_filter(x, 3))


@eager
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1, 1)])
def test_degenerate_shapes(kind, shape):
    x = np.full(shape, 7, "f4")
    np.testing.assert_array_equal(kind.call(ndimage.median_filter, x, 3), x, strict=True)


@leaves
def test_a_spike_in_a_volume_vanishes(kind):
    x = np.ones((9, 9, 9), "f4")
    x[4, 4, 4] = 100
    assert (kind.call(ndimage.median_filter, x, 7) == 1).all()


@kinds.on("numpy", "cupy")
def test_a_window_of_150_needs_no_table_for_each_border_pixel(kind):
    x = np.zeros((1024, 1024), "f4")
    x[600:] = 1
    expected = np.broadcast_to(np.arange(1024)[:, None] >= 600, x.shape)
    np.testing.assert_array_equal(kind.call(ndimage.median_filter, x, 150), expected)


@pytest.mark.parametrize(
    ("name", "options", "error", "words"),
    [
        ("median_filter", {}, RuntimeError, "size or footprint"),
        ("median_filter", {"footprint": [1, 1]}, RuntimeError, "1 axes"),
        ("median_filter", {"footprint": [[0, 0]]}, RuntimeError, "0 samples"),
        ("median_filter", {"size": 3, "mode": "edge"}, RuntimeError, "mode"),
        ("median_filter", {"size": 3, "mode": ["wrap", "wrap"]}, RuntimeError, "mode"),
        ("median_filter", {"size": 3, "origin": 2}, ValueError, "origin"),
        ("median_filter", {"size": 3, "mode": "constant", "cval": 1j}, TypeError, "cval"),
        ("rank_filter", {"size": 3, "rank": 9}, RuntimeError, "no rank 9"),
        ("rank_filter", {"size": 3, "rank": 1.5}, TypeError, "integer"),
        ("percentile_filter", {"size": 3, "percentile": 101}, RuntimeError, "percentile"),
    ],
)
def test_errors_leave_the_output_alone(name, options, error, words):
    output = np.zeros((4, 4))
    with pytest.raises(error, match=words):
        getattr(ndimage, name)(np.ones((4, 4)), output=output, **options)
    assert not output.any()


def test_the_warning_for_two_windows_points_at_the_caller():
    with pytest.warns(UserWarning, match="size is ignored") as caught:
        ndimage.median_filter(np.ones(5), 5, [1, 1, 1])
    assert [warning.filename for warning in caught] == [__file__]
