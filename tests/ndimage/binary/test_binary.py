import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.ndimage.comparing import blobs, check
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.cpu import pool
from whitecap._backends.cuda import runtime

OPERATORS = ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"]
on_leaves = kinds.on(*kinds.LEAVES)
on_arrays = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


def random_window(rng, rank, most=4):
    extents = rng.integers(1, most + 1, rank)
    origin = [int(rng.integers(-(extent // 2), (extent - 1) // 2 + 1)) for extent in extents]
    return rng.random(extents) < rng.choice([0.4, 0.8, 1]), origin


@on_arrays
@pytest.mark.parametrize("name", OPERATORS)
def test_any_structure_origin_mask_and_border(kind, name):
    rng = np.random.default_rng(0)
    for case in range(30):
        shape = [(70,), (9, 64), (7, 33), (5, 6, 31), (3, 4, 2, 5)][case % 5]
        structure, origin = random_window(rng, len(shape))
        options = {"iterations": int(rng.integers(1, 5)), "border_value": case % 2, "origin": origin}
        if case % 3 == 0:
            options["mask"] = rng.random(shape) < 0.7
        x = rng.random(shape) < (0.9 if name in ("binary_erosion", "binary_opening") else 0.1)
        check(kind, name, x, structure, brute_force=True, **options)


@on_arrays
def test_hit_or_miss(kind):
    rng = np.random.default_rng(1)
    x = rng.random((40, 70)) < 0.5
    check(kind, "binary_hit_or_miss", x)
    check(kind, "binary_hit_or_miss", x, [1, 0, 1], axes=0)
    for _ in range(8):
        (hits, origin1), (misses, origin2) = random_window(rng, 2, 2), random_window(rng, 2, 3)
        check(kind, "binary_hit_or_miss", x, hits, misses, origin1=origin1, origin2=origin2)


@on_leaves
@pytest.mark.parametrize("iterations", [1, 10, 27])
def test_seams_between_tiles(kind, iterations):
    x = noise((230, 1925)) > -3.3
    check(kind, "binary_erosion", x, iterations=iterations, border_value=1)
    check(kind, "binary_dilation", ~x, [[1, 0, 0, 0, 1], [0, 1, 1, 0, 0]], iterations, noise(x.shape) < 1)


@on_leaves
@pytest.mark.parametrize("border_value", [0, 1])
def test_boxes_built_from_lines_keep_the_border(kind, border_value):
    x = noise((60, 150)) > -3.2
    for shape, origin, iterations in [((15, 22), (7, -4), 1), ((3, 2), 0, 25), ((1, 70), (0, -35), 1)]:
        options = {"origin": origin, "border_value": border_value, "brute_force": True}
        check(kind, "binary_erosion", x, np.ones(shape), iterations, **options)
        check(kind, "binary_dilation", ~x, np.ones(shape), iterations, **options)


@on_leaves
def test_a_structure_larger_than_the_image(kind):
    structure = noise((11, 90)) > 2.5
    for border_value in (0, 1):
        check(kind, "binary_erosion", noise((3, 40)) > -1, structure, border_value=border_value)
    check(kind, "binary_dilation", noise((3, 40)) > 2, structure)


@on_arrays
def test_colour_images_and_short_rows(kind):
    x = blobs((90, 71, 3), -0.5)
    check(kind, "binary_erosion", x, iterations=2, axes=(0, 1))
    check(kind, "binary_erosion", x, [1, 1, 0], axes=0)
    result = kind.call(ndimage.binary_closing, x, noise((2, 3, 3)) > 0, mask=~x[::-1])
    np.testing.assert_array_equal(
        result, scipy.ndimage.binary_closing(x, noise((2, 3, 3)) > 0, mask=~x[::-1])
    )
    assert result.flags.c_contiguous


@on_leaves
@pytest.mark.parametrize("iterations", [0, 10**9])
def test_until_nothing_changes_along_a_winding_path(kind, iterations):
    path = np.zeros((21, 100), bool)
    path[::2] = path[1::4, -1] = path[3::4, 0] = True
    path[-1, 50] = False
    seed = np.zeros_like(path)
    seed[0, 0] = True
    check(kind, "binary_dilation", seed, iterations=iterations, mask=path)


@on_leaves
def test_a_cycle_is_an_error_and_not_a_hang(kind):
    x = np.arange(8) == 3
    with pytest.raises(ValueError, match="never settles"):
        ndimage.binary_dilation(kind.wrap(x), [1, 0, 1], iterations=-1)
    check(kind, "binary_dilation", x, [1, 0, 1], iterations=1001)


def test_threads_share_steps_and_skip_still_blocks(monkeypatch):
    monkeypatch.setattr(pool, "threads_for", lambda work: 3 if work > 8000 else 1)
    mask, seed = blobs((300, 333), -0.3), noise((300, 333)) > 4
    for iterations in (5, -1):
        check(kinds.kind_named("numpy", monkeypatch), "binary_dilation", seed, None, iterations, mask)


@on_leaves
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", ">f8", "i8"])
def test_every_nonzero_value_is_true(kind, dtype):
    values = [0, -0.0, np.nan, 1e-40, -2] if "f" in dtype else [0, 0, 2, 128, 1 << 8 * int(dtype[1]) - 2]
    x = np.random.default_rng(2).choice(values, (9, 77)).astype(dtype)
    check(kind, "binary_erosion", x, [[1, 1]], mask=x[::-1])
    check(kind, "binary_erosion", x.ravel()[3:], [1, 1])
    check(kind, "binary_dilation", x.T[::-2], [[1], [1]])


@on_arrays
def test_empty_arrays_and_structures_without_members(kind):
    check(kind, "binary_erosion", np.zeros((0, 4)))
    assert kind.call(ndimage.binary_erosion, np.array(3.0)).tolist() is True
    for name in OPERATORS[:2]:
        result = kind.call(getattr(ndimage, name), np.eye(3), np.zeros((3, 3)))
        np.testing.assert_array_equal(result, name == "binary_erosion")


@on_arrays
@pytest.mark.parametrize("dtype", [bool, "f4"])
def test_output_may_be_the_input_or_the_mask(kind, dtype):
    x, mask = blobs((20, 50)).astype(dtype), blobs((20, 50), seed=1).astype(dtype)
    for which in range(2):
        arrays = kind.wrap(x.copy()), kind.wrap(mask.copy())
        assert ndimage.binary_dilation(arrays[0], None, 3, arrays[1], arrays[which]) is arrays[which]
        np.testing.assert_array_equal(
            kind.unwrap(arrays[which]), scipy.ndimage.binary_dilation(x, None, 3, mask)
        )


@pytest.mark.parametrize(
    ("error", "cause", "options"),
    [
        (RuntimeError, "structure has 1 axes", {"structure": [1, 1]}),
        (RuntimeError, "structure is empty", {"structure": np.ones((0, 3))}),
        (RuntimeError, "mask has the shape", {"mask": np.ones((4, 5))}),
        (ValueError, "origin 2", {"origin": 2}),
        (TypeError, "iterations", {"iterations": 1.5}),
    ],
)
def test_bad_arguments_leave_the_output_alone(error, cause, options):
    output = np.full((4, 4), 7)
    with pytest.raises(error, match=cause):
        ndimage.binary_opening(np.eye(4), output=output, **options)
    assert (output == 7).all()


@on_arrays
def test_structures(kind):
    for rank in range(4):
        for connectivity in range(5):
            expected = scipy.ndimage.generate_binary_structure(rank, connectivity)
            actual = ndimage.generate_binary_structure(rank, connectivity)
            np.testing.assert_array_equal(actual, expected, strict=True)
    for iterations in (1, 2, 4):
        check(kind, "iterate_structure", np.array([[1, 0, 2, 0], [0, 1, 1, 1], [0, 0, 1, 0]]), iterations)
    assert ndimage.iterate_structure(np.ones((3, 3)), 3, (1, -1))[1] == [3, -3]


@kinds.on("emulated")
def test_kernels_compile(kind, monkeypatch):
    instances = set()
    monkeypatch.setattr(runtime, "launch", lambda launch, job: instances.add(launch.instance))
    ndimage.binary_erosion(kind.wrap(np.eye(9)), iterations=3)
    ndimage.binary_erosion(kind.wrap(np.eye(9, dtype=bool)))
    assert len(instances) == 5
    assert_compiles(instances, "morph_bits.cu")


@kinds.on("cupy")
def test_two_billion_samples(kind):
    import cupy

    x = cupy.zeros((46400, 46401), bool)
    x[0, 0] = x[-1, -1] = True
    for iterations, count in ((1, 3), (3, 10)):
        result = ndimage.binary_dilation(x, iterations=iterations)
        assert int(result[:9, :9].sum()) == int(result[-9:, -9:].sum()) == count
        assert not result[9:-9].any()
