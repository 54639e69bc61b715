import numpy as np
import pytest

from tests import kinds
from tests.learning.image_checks import SPLINE_MODES, check_gradients, check_transposes, torch, tracked
from tests.oracle import noise
from whitecap import ndimage
from whitecap.ndimage._interpolation import resampling

pytestmark = kinds.on("torch", "torch_cuda")
every_mode = pytest.mark.parametrize("mode", SPLINE_MODES)
every_order = pytest.mark.parametrize("order", range(6))

MATRIX = np.array([[0.91, 0.23], [-0.37, 1.13]])
MAPS = {
    "affine": lambda x, **k: ndimage.affine_transform(x[0], MATRIX, (0.31, -0.77), (6, 3), **k),
    "diagonal": lambda x, **k: ndimage.affine_transform(x, [1, 0.7, -1.3], (0, 0.21, 3.1), **k),
    "shift": lambda x, **k: ndimage.shift(x, (0.3, 0, -7.6), **k),
    "zoom": lambda x, **k: ndimage.zoom(x, (1, 1.6, 0.7), **k),
    "rotate": lambda x, **k: ndimage.rotate(x, 33, (0, 2), **k),
    "geometric": lambda x, **k: ndimage.geometric_transform(
        x[1], lambda i: (i[0] * 1.3, 2.2 - i[0]), (7,), **k
    ),
}


@every_mode
@every_order
@pytest.mark.parametrize("prefilter", [True, False])
def test_image_and_coordinates(kind, order, mode, prefilter):
    def sampled(x, points):
        return ndimage.map_coordinates(x, points, order=order, mode=mode, cval=1.5, prefilter=prefilter)

    points = np.hstack([noise((2, 20), seed=1) + 1.5, noise((2, 20), seed=2) * 9])
    check_gradients(kind, sampled, noise((4, 5)), points)


@every_mode
@pytest.mark.parametrize("shape", [(5,), (1, 2), (3, 2, 4), (2, 3, 2, 2)])
def test_coordinates_in_other_ranks(kind, shape, mode):
    points = noise((len(shape), 4, 6), seed=1) * np.array([0.3, 1, 4, 0.1])[:, None] + 0.5
    check_gradients(kind, lambda x, p: ndimage.map_coordinates(x, p, mode=mode), noise(shape), points)


@pytest.mark.parametrize("mode", ["mirror", "reflect"])
def test_slopes_at_whole_coordinates_beyond_a_mirror(kind, mode):
    points = np.arange(-12, 13, 0.5)[None]
    check_gradients(kind, lambda x, p: ndimage.map_coordinates(x, p, mode=mode), noise(4), points)


@every_mode
@pytest.mark.parametrize("name", MAPS)
def test_maps_are_linear_in_the_image(kind, name, mode):
    order = (list(MAPS).index(name) + SPLINE_MODES.index(mode)) % 6
    check_gradients(
        kind, lambda x: MAPS[name](x, order=order, mode=mode, cval=1.5), noise((3, 4, 5)), twice=True
    )


@pytest.mark.parametrize("name", MAPS)
def test_complex_images(kind, name):
    check_gradients(kind, lambda x: MAPS[name](x, cval=1j), noise((3, 4, 5), "c16"), twice=True)


@every_mode
@pytest.mark.parametrize("order", range(2, 6))
def test_the_prefilter(kind, order, mode):
    check_gradients(kind, lambda x: ndimage.spline_filter(x, order, mode=mode), noise((2, 1, 70)), twice=True)
    check_gradients(kind, lambda x: ndimage.spline_filter1d(x, order, 0, "c16", mode), noise((5, 2), "c16"))


@every_mode
@pytest.mark.parametrize("order", [1, 3])
def test_matrices_offsets_shifts_and_angles(kind, order, mode):
    x, cube, offset = noise((4, 5)), noise((3, 4, 5)), np.array([0.313, -0.771])

    def check(function, *arrays):
        check_gradients(kind, lambda *each: function(*each, order=order, mode=mode, cval=1.5), *arrays)

    check(ndimage.affine_transform, x, MATRIX, offset)
    check(ndimage.affine_transform, x, np.diag(MATRIX), np.array(0.313))
    check(ndimage.affine_transform, x, np.column_stack([MATRIX, offset]))
    check(lambda x, offset, **k: ndimage.affine_transform(x, MATRIX[:, :1], offset, (7,), **k), x, offset)
    check(ndimage.shift, x, offset)
    check(lambda x, by, **k: ndimage.shift(x, [0, by, 0.5], **k), cube, np.array(0.313))
    check(lambda x, angle, **k: ndimage.rotate(x, angle, (0, 2), **k), cube, np.array(-123.0))
    check(lambda x, angle, **k: ndimage.rotate(x, angle, reshape=False, **k), cube, np.array(200.0))


def test_learned_maps_of_complex_and_integer_images(kind):
    check_gradients(kind, lambda x, m: ndimage.affine_transform(x, m, 0.313), noise((4, 5), "c16"), MATRIX)
    whole = kind.wrap(noise((4, 5), "u1"))
    check_gradients(kind, lambda m: ndimage.affine_transform(whole, m, 0.313, output="f8"), MATRIX)
    assert not ndimage.affine_transform(whole, *tracked(kind, MATRIX)).requires_grad


def test_numbers_in_lists_and_on_the_host(kind):
    x, points = noise((4, 5)), noise((2, 6)) + 2
    check_gradients(kind, lambda x, down, along: ndimage.map_coordinates(x, [down, along]), x, *points)
    check_gradients(kind, lambda x, s: ndimage.affine_transform(x, [[0.9, s], [0, 1.1]], 0.313), x, noise(()))
    matrix = torch.tensor([[0.9, 0.2, 0.3], [0.1, 0.8, 0.4], [0, 0, 1]], requires_grad=True)
    ndimage.affine_transform(kind.wrap(x), matrix).sum().backward()
    assert matrix.grad[:2].all()
    with pytest.raises(ValueError, match="homogeneous matrix must end in zeros and a 1"):
        ndimage.affine_transform(kind.wrap(x), 2 * matrix)
    with pytest.raises(TypeError, match="matrix requires a gradient, which a NumPy result cannot carry"):
        ndimage.affine_transform(x, matrix)


@pytest.mark.parametrize("angle", [0.0, 90.0, -90.0, 540.0])
def test_learned_right_angles_are_exact(kind, angle):
    x = kind.wrap(noise((4, 5)))
    assert torch.equal(ndimage.rotate(x, *tracked(kind, angle), order=1), ndimage.rotate(x, angle, order=1))


def test_a_changing_matrix_is_planned_once(kind):
    x, (matrix,) = kind.wrap(noise((4, 5))), tracked(kind, MATRIX)
    ndimage.affine_transform(x, matrix)
    plans = resampling._steps.cache_info().misses
    ndimage.affine_transform(x, 1.1 * matrix, 0.5).sum().backward()
    assert resampling._steps.cache_info().misses == plans


def test_second_gradients_with_learned_coordinates(kind):
    """That of the image can be differentiated again, by everything. That of the coordinates cannot."""
    x, points, weights = noise((4, 5)), noise((2, 6), seed=1) + 2, noise(6, seed=2)

    def for_image(points, weights):
        (image,) = tracked(kind, x)
        with torch.enable_grad():
            y = ndimage.map_coordinates(image, points, mode="grid-constant", cval=2)
            return torch.autograd.grad(y, image, weights, create_graph=True)[0]

    check_gradients(kind, for_image, points, weights)
    (points,) = tracked(kind, points)
    y = ndimage.map_coordinates(kind.wrap(x), points)
    (slopes,) = torch.autograd.grad(y.sum(), points, create_graph=True)
    with pytest.raises(NotImplementedError, match="cannot be differentiated again"):
        slopes.sum().backward()


def test_empty_images_and_results(kind):
    for shape, count in [((0, 3), 4), ((2, 3), 0)]:
        x, points = tracked(kind, noise(shape), noise((2, count)))
        ndimage.map_coordinates(x, points).sum().backward()
        assert (x.grad.shape, points.grad.shape) == (shape, (2, count))
        assert not x.grad.any()
        assert not points.grad.any()


@pytest.mark.parametrize("mode", ["constant", "nearest", "grid-wrap"])
def test_transposes_at_full_size(kind, mode):
    x, points = noise((260, 300), "f4"), kind.wrap(noise((2, 50_000), "f4") * 100 + 130)
    check_transposes(kind, lambda x: ndimage.rotate(x, 33, mode=mode), x)
    check_transposes(kind, lambda x: ndimage.zoom(x, (1.7, 0.6), mode=mode), x)
    check_transposes(kind, lambda x: ndimage.map_coordinates(x, points, order=1, mode=mode), x)


@pytest.mark.parametrize("shape", [(3, 100, 140), (100, 140, 3)])
def test_learned_maps_at_full_size(kind, shape):
    """Against the untracked call, whose central differences are good to the square of their step."""
    x, weights = kind.wrap(noise(shape)), kind.wrap(noise(shape, seed=1))
    axes = (1, 2) if shape[0] == 3 else (0, 1)
    for function in (
        lambda by: ndimage.rotate(x, by, axes, False, mode="mirror"),
        lambda by: ndimage.shift(x, [0, by, 0], mode="mirror"),
    ):
        (by,) = tracked(kind, 12.3)
        y = function(by)
        np.testing.assert_allclose(kind.unwrap(y), kind.unwrap(function(12.3)), rtol=0, atol=1e-12)
        slope = ((function(12.3 + 1e-5) - function(12.3 - 1e-5)) * weights).sum() / 2e-5
        assert torch.autograd.grad(y, by, weights)[0].item() == pytest.approx(slope.item(), rel=1e-6)
