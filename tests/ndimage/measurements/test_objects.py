import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.ndimage.comparing import assert_matches
from tests.oracle import noise
from whitecap import ndimage

from .checking import EAGER, labelled

pytestmark = kinds.on(*EAGER)


@pytest.mark.parametrize("shape", [(500,), (33, 131), (9, 14, 11)])
def test_boxes(kind, shape):
    labels, _ = labelled(shape)
    labels[labels == 2], labels[labels == 3] = 0, -1
    for max_label in (0, 1, 99):
        assert ndimage.find_objects(kind.wrap(labels), max_label) == scipy.ndimage.find_objects(
            labels, max_label
        )


def test_boxes_of_odd_images(kind):
    assert ndimage.find_objects(kind.wrap(np.array([[0, 0, 0, 1]], bool))) == [(slice(0, 1), slice(3, 4))]
    assert ndimage.find_objects(kind.wrap(np.array([0, 2.0]))) == [None, (slice(1, 2),)]
    assert ndimage.find_objects(kind.wrap(np.array(2, "u2"))) == [None, ()]
    assert ndimage.find_objects(kind.wrap(np.array([-4]))) == []
    assert ndimage.find_objects(kind.wrap(np.zeros((0, 2), int)), 1) == [None]


@pytest.mark.parametrize(
    "x",
    [
        noise((7, 8, 9), "i1") // 9,
        noise(50, "u2") * 600,
        noise((6, 40), "u1").T,
        np.array(3),
        np.zeros((2, 0), int),
    ],
    ids=["signed", "unsigned", "transposed", "0-d", "empty"],
)
def test_value_indices(kind, x):
    for ignored in (None, 3, 0):
        actual = ndimage.value_indices(kind.wrap(x), ignore_value=ignored)
        expected = scipy.ndimage.value_indices(x, ignore_value=ignored) if x.size else {}
        assert [(key, type(key)) for key in actual] == [(key, type(key)) for key in expected]
        for key, coordinates in expected.items():
            for ours, theirs in zip(actual[key], coordinates, strict=True):
                assert_matches(kind.unwrap(ours), theirs)


def test_nothing_but_the_ignored_value(kind):
    assert ndimage.value_indices(kind.wrap(np.zeros((2, 3), int)), ignore_value=0) == {}


def test_values_far_apart_need_no_table(kind):
    found = ndimage.value_indices(kind.wrap(np.array([2**64 - 1, 5, 2**63, 5], "u8")), ignore_value=2**63)
    assert [(key, kind.unwrap(at).tolist()) for key, (at,) in found.items()] == [
        (5, [1, 3]),
        (2**64 - 1, [0]),
    ]
