import numpy as np
import pytest
import scipy.ndimage

from tests.kinds import LEAVES, on
from tests.ndimage.comparing import assert_matches, blobs, check
from whitecap import ndimage

from .test_label import RESIDENT, SHAPES, speckle, symmetric_structure


@on(*LEAVES)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_flooding_is_scipys_under_any_symmetric_structure(kind, shape):
    rank = len(shape)
    sparse = symmetric_structure(rank, sum(shape))
    sparse[(1,) * rank] = True
    for seed, structure in enumerate((None, np.ones((3,) * rank), sparse)):
        check(kind, "binary_fill_holes", speckle(shape, 0.6, seed), structure)
        for border_value in (0, 1):
            seeds, mask = speckle(shape, 0.01, seed + 5), speckle(shape, 0.4, seed)
            check(kind, "binary_propagation", seeds, structure, mask, border_value=border_value)


@on(*RESIDENT)
def test_a_ring_fills(kind):
    ring = np.ones((3, 3), np.complex64)
    ring[1, 1] = 0
    assert kind.call(ndimage.binary_fill_holes, ring).all()


@on(*RESIDENT)
@pytest.mark.parametrize(
    "options",
    [
        {"axes": (2, 0)},
        {"axes": ()},
        {"axes": (1,), "structure": [0, 1, 1, 1], "origin": 0},
        {"axes": (1, 2), "origin": (0, 1)},
        {"structure": np.ones((1, 2, 3))},
        {"structure": np.ones((1, 1, 5))},
    ],
    ids=str,
)
def test_axes_origins_and_structures_that_labelling_cannot_serve(kind, options):
    x = blobs((6, 20, 21), -0.3, sigma=1)
    check(kind, "binary_fill_holes", x, **options)
    check(kind, "binary_propagation", speckle(x.shape, 0.02).astype("f4"), mask=x, **options)


@on(*RESIDENT)
def test_no_mask_scalars_and_empty_arrays(kind):
    for x in (speckle((20, 30), 0.01), np.zeros((4, 5)), np.array(0), np.array(2), np.ones((0, 3))):
        check(kind, "binary_fill_holes", x)
        check(kind, "binary_propagation", x)
    check(kind, "binary_propagation", speckle((20, 30), 0.01), np.eye(3))


@on(*RESIDENT)
def test_output_may_be_the_input_or_the_mask(kind):
    x, seeds = blobs((50, 60)), speckle((50, 60), 0.002)
    wrapped = kind.wrap(x.astype("f4"))
    assert ndimage.binary_fill_holes(wrapped, output=wrapped) is None
    assert_matches(kind.unwrap(wrapped), scipy.ndimage.binary_fill_holes(x).astype("f4"))
    mask = kind.wrap(x.copy())
    assert ndimage.binary_propagation(kind.wrap(seeds), mask=mask, output=mask) is mask
    assert_matches(kind.unwrap(mask), scipy.ndimage.binary_propagation(seeds, mask=x))


def test_bad_arguments_leave_the_output_alone():
    x, output = np.ones((4, 4)), np.full((4, 4), 7)
    with pytest.raises(RuntimeError, match="structure has 1 axes"):
        ndimage.binary_fill_holes(x, [1, 1, 1], output)
    with pytest.raises(RuntimeError, match="mask has the shape"):
        ndimage.binary_propagation(x, mask=x[1:], output=output)
    assert (output == 7).all()
