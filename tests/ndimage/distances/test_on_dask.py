"""Distance transforms of Dask arrays equal those in memory, ties included."""

import numpy as np
import pytest

from tests.chunking import chunked, computed, da, dask, nothing_computed
from tests.kinds import LEAVES, on
from whitecap import ndimage

SHAPES = [(150,), (1, 40), (37, 70), (9, 1, 12), (6, 35, 5), (0, 3)]
CALLS = {
    "edt": ("edt", {}),
    "edt sampled": ("edt", {"sampling": (2, 0.5, 3), "return_indices": True}),
    "edt indices": ("edt", {"sampling": (0.3,) * 3, "return_distances": False, "return_indices": True}),
    "chessboard": ("cdt", {}),
    "taxicab": ("cdt", {"metric": "taxicab"}),
    "bf": ("bf", {"return_indices": True}),
    "bf taxicab": ("bf", {"metric": "taxicab", "return_indices": True}),
    "bf chessboard": ("bf", {"metric": "chessboard"}),
}


def listed(results):
    return results if isinstance(results, tuple) else (results,)


@on(*LEAVES)
@pytest.mark.parametrize(("name", "options"), CALLS.values(), ids=CALLS)
def test_random_chunks(kind, name, options):
    function, rng = getattr(ndimage, f"distance_transform_{name}"), np.random.default_rng(len(options))
    for shape in SHAPES if kind.name != "emulated" else SHAPES[2:4]:
        own = {key: value[: len(shape)] if key == "sampling" else value for key, value in options.items()}
        for zeros in (0, 0.05) if shape == SHAPES[3] else (rng.choice([0.01, 0.2]),):
            x = (rng.random(shape) >= zeros).astype("f4")
            with nothing_computed():
                lazy = listed(function(chunked(x, rng, kind.wrap, 3 + (x.ndim < 3)), **own))
            expected = listed(function(x if kind.name == "emulated" else kind.wrap(x), **own))
            for promised, found, right in zip(lazy, computed(lazy), expected, strict=True):
                assert (promised.shape, promised.dtype) == (right.shape, right.dtype)
                assert name == "bf" or not x.size or type(found) is type(kind.wrap(x))
                np.testing.assert_array_equal(kind.unwrap(found), kind.unwrap(right), strict=True)


def test_lines_stay_within_the_chunk_size():
    x = np.ones((64, 64), bool)
    x[3, 60] = False
    with dask.config.set({"array.chunk-size": "2KiB"}):
        lazy = ndimage.distance_transform_edt(da.from_array(x, 16))
    largest = []
    with dask.callbacks.Callback(posttask=lambda key, result, *_: largest.append(np.size(result))):
        dask.persist(lazy, scheduler="sync")
    assert max(largest) <= 256
    np.testing.assert_array_equal(computed(lazy), ndimage.distance_transform_edt(x))


def test_graph_grows_in_step_with_the_chunks():
    x = da.ones((1024, 1024), chunks=64)
    lazy = ndimage.distance_transform_edt(x)
    assert lazy.chunks == x.chunks
    assert len(lazy.dask) <= 10 * x.npartitions


def test_a_line_beyond_memory_is_refused():
    with pytest.raises(ValueError, match="rechunk"):
        ndimage.distance_transform_edt(da.ones(10**10, chunks=10**7))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("cdt", {"metric": np.eye(3)}, "taxicab or chessboard"),
        ("cdt", {"return_indices": True}, "equally near"),
        ("cdt", {"metric": "taxicab", "return_indices": True}, "equally near"),
        ("bf", {"metric": "chessboard", "return_indices": True}, "equally near"),
    ],
)
def test_what_is_not_separable_is_refused(name, options, cause):
    with nothing_computed(), pytest.raises(NotImplementedError, match=cause):
        getattr(ndimage, f"distance_transform_{name}")(da.eye(4, chunks=2), **options)
