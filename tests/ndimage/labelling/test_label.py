import numpy as np
import pytest
import scipy.ndimage

from tests.cuda.compiling import assert_compiles
from tests.kinds import GPUS, LEAVES, on
from tests.ndimage.comparing import assert_matches, blobs
from whitecap import ndimage
from whitecap._backends.cpu import pool
from whitecap._backends.cuda import runs
from whitecap._core.neighbours import steps_across_faces

RESIDENT = (*LEAVES, "torch", "torch_cuda")
# Rows that end inside, at and beyond a word, a piece and a chunk; and axes of length one.
SHAPES = [
    (1,), (9000,), (1, 70), (70, 1), (1500, 3), (70, 32), (80, 55), (80, 56), (65, 129), (3, 4100),
    (9, 11, 47), (20, 1, 20), (30, 40, 2), (4, 5, 6, 7), (2, 3, 2, 3, 4),
]  # fmt: skip


def speckle(shape, density, seed=0):
    return np.random.default_rng(seed).random(shape) < density


def symmetric_structure(rank, seed):
    half = speckle((3,) * rank, 0.5 / rank, seed)
    return half | np.flip(half)


def check_label(kind, x, *args, **kwargs):
    wrapped = kind.wrap(x)
    labels, count = ndimage.label(wrapped, *args, **kwargs)
    expected, expected_count = scipy.ndimage.label(x, *args, **kwargs)
    assert (type(labels), type(count), count) == (type(wrapped), int, expected_count)
    assert_matches(kind.unwrap(labels), expected)


@on(*LEAVES)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_numbering_is_scipys_under_any_structure(kind, shape):
    rank = len(shape)
    for seed, density in enumerate((0.3, 0.6, 0.97)):
        for structure in (None, np.ones((3,) * rank), symmetric_structure(rank, seed + sum(shape))):
            check_label(kind, speckle(shape, density, seed), structure)


@on(*LEAVES)
def test_every_structure_of_the_plane(kind):
    for number in range(16):
        half = [number >> bit & 1 for bit in range(4)]
        check_label(kind, speckle((67, 67), 0.55, number), np.reshape([*half, 1, *half[::-1]], (3, 3)))


@on(*LEAVES)
def test_long_chains_and_the_most_runs_that_fit(kind):
    comb = np.zeros((301, 41), bool)
    comb[:, ::2] = comb[-1] = True
    snake = comb.copy()
    snake[-1, 1::4], snake[0, 1::4] = False, True
    for x in (comb, comb.T, snake, np.ones((90, 99)), np.zeros((90, 99)), np.tile([1, 0, 1], (3000, 1))):
        check_label(kind, x)
    check_label(kind, np.ones((70, 70), bool), np.zeros((3, 3)), np.int64)


@pytest.mark.parametrize("shape", [(200, 130), (40, 9, 33), (13, 2, 5, 70)], ids=str)
def test_objects_cross_the_seams_between_threads(shape, monkeypatch):
    monkeypatch.setattr(pool, "threads_for", lambda work: 3)
    x = speckle(shape, 0.45)
    for structure in (None, np.ones((3,) * len(shape))):
        assert_matches(ndimage.label(x, structure)[0], scipy.ndimage.label(x, structure)[0])
        assert_matches(
            ndimage.binary_fill_holes(~x, structure), scipy.ndimage.binary_fill_holes(~x, structure)
        )


@on(*RESIDENT)
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", ">f8", "i8"])
def test_any_nonzero_value_in_any_layout(kind, dtype):
    values = [0, -0.0, np.nan, 1e-40, -1] if "f" in dtype else [0, 0, 1, 128, np.iinfo(dtype).max]
    x = np.random.default_rng(0).choice(np.array(values, dtype), (100, 90))
    for view in (x, x.T, x[::-1, 1::2], x.reshape(-1)[1:]):
        labels, _ = ndimage.label(kind.wrap(view))
        assert_matches(kind.unwrap(labels), scipy.ndimage.label(np.ascontiguousarray(view != 0))[0])


@on(*RESIDENT)
def test_scalars_and_empty_arrays(kind):
    for x in (np.array(3), np.array(0.0), np.ones((0, 4))):
        check_label(kind, x)


@on(*RESIDENT)
def test_output_as_a_dtype_and_as_the_input(kind):
    x = blobs((60, 70), 0.5).astype(np.int32)
    for dtype in (np.uint8, np.int64, np.float32):
        check_label(kind, x, output=dtype)
    wrapped = kind.wrap(x.copy())
    expected, count = scipy.ndimage.label(x)
    assert ndimage.label(wrapped, output=wrapped) == count
    assert_matches(kind.unwrap(wrapped), expected)


@on(*RESIDENT)
def test_output_too_narrow_for_the_labels_is_left_alone(kind):
    x = np.arange(256) % 2
    check_label(kind, x[:-2], output=np.int8)
    output = kind.wrap(np.full(256, 7, np.int8))
    with pytest.raises(RuntimeError, match="128 objects"):
        ndimage.label(kind.wrap(x), output=output)
    assert (kind.unwrap(output) == 7).all()


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"structure": [1, 1, 1]}, RuntimeError, "1 axes"),
        ({"structure": np.ones((3, 5))}, ValueError, "3 samples"),
        ({"structure": np.triu(np.ones((3, 3)))}, AssertionError, "symmetric"),
        ({"output": np.zeros(3)}, ValueError, "shape"),
        ({"output": complex}, TypeError, "real"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        ndimage.label(np.ones((4, 4)), **arguments)


@on(*GPUS)
def test_nodes_of_64_bits(kind, monkeypatch):
    monkeypatch.setattr(runs, "_MOST_NARROW_NODES", 0)
    monkeypatch.setattr(runs, "plan_for", runs.plan_for.__wrapped__)
    check_label(kind, speckle((90, 101), 0.6))


@on("cupy")
def test_giant_objects_under_real_concurrency(kind):
    for shape, density in (((2000, 2001), 0.6), ((150, 160, 170), 0.33), ((200_000, 5), 0.95)):
        check_label(kind, speckle(shape, density))
        check_label(kind, speckle(shape, density / 2), np.ones((3,) * len(shape)))


@on("cupy")
def test_two_billion_voxels_with_the_first_and_last_set(kind):
    import cupy

    x = cupy.zeros((1291, 1291, 1291), bool)
    x[0, 0, 0] = x[-1, -1, -1] = True
    labels, count = ndimage.label(x, output=np.int32)
    assert (count, int(labels[0, 0, 0]), int(labels[-1, -1, -1])) == (2, 1, 2)
    assert sum(int(slab.sum()) for slab in cupy.array_split(labels, 16)) == 3
    del labels
    x[-3:, -3:, -3:], x[-2, -2, -2] = True, False
    filled = ndimage.binary_fill_holes(x)
    assert sum(int(slab.sum()) for slab in cupy.array_split(filled, 16)) == 28


def test_kernels_compile():
    instances = [runs.seed_packer(np.dtype("f8"))]
    for shape, painted in (((9, 9), "i4"), ((2**17, 2**17), "?")):
        plan = runs.plan_for(shape, np.dtype("u1"), np.dtype(painted), steps_across_faces(2))
        instances += [launch.instance for launch in (plan.link, plan.paint)]
    assert_compiles([*instances, plan.find.instance, plan.rank.instance, plan.total.instance], "runs.cu")
